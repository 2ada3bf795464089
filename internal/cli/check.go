package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/lagmortem/lagmortem/analyze"
	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/ingest"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/plaintext"
)

func checkCommand() command {
	return command{
		name: "check", operands: "CONFIG... [EVIDENCE...] [flags]",
		summary: "Check a consumer's settings in CI, before any incident",
		about: "A CONFIG is a properties, YAML, JSON or environment file. EVIDENCE is a bundle, a folder or a log that shows " +
			"the client and how long a record takes.\n" +
			"The exit code is 1 if a batch would take over half of its limit, a key never takes effect, " +
			"or the client would refuse the settings.",
		examples: []example{
			{"Keys, and settings that don't go together", "check application.yml"},
			{"The batch too, for a handler that takes 700 ms", "check application.yml --record-time 700ms"},
			{"With the record times of a past incident", "check application.yml application-prod.yml INC-123.zip"},
			{"A file that does not show its client", "check consumer.properties --client librdkafka"},
		},
		define: func(flags *pflag.FlagSet) action {
			var job checkJob
			flags.DurationVar(&job.options.RecordTime, "record-time", 0, "the `TIME` that the handler takes for one record: 700ms")
			margin := flags.String("margin", "50%", "the `SHARE` of its limit that a batch may take: 80% or 0.8")
			flags.StringVar(&job.options.Client, "client", "", "the `NAME[:VERSION]` of the library or framework, such as librdkafka or java:2.8")
			flags.StringVar(&job.group, "group", "", "take record times from this `GROUP` of the evidence (default the CONFIG's)")
			return func(ctx context.Context, streams Streams, paths []string) (err error) {
				if job.options.Margin, err = parseMargin(*margin); err != nil {
					return err
				}
				if flags.Changed("record-time") && job.options.RecordTime <= 0 {
					return usagef("--record-time must be more than 0")
				}
				if _, known := clients.Named(job.options.Client); !known && job.options.Client != "" {
					return usagef("--client %s is not NAME or NAME:VERSION, with a NAME of %s.%s", job.options.Client,
						strings.Join(clients.Names(), ", "), didYouMean(job.options.Client, clients.Names()))
				}
				return job.run(ctx, streams, paths)
			}
		},
	}
}

func parseMargin(text string) (float64, error) {
	number, isPercent := strings.CutSuffix(strings.TrimSpace(text), "%")
	share, err := strconv.ParseFloat(number, 64)
	if isPercent {
		share /= 100
	}
	if err == nil && share > 0 && share < 1 {
		return share, nil
	}
	return 0, usagef("--margin %q is not a share of the limit above 0 and below 100%%, such as 80%% or 0.8", text)
}

type checkJob struct {
	options analyze.CheckOptions
	group   string
}

// configFile is a CONFIG as it was read.
type configFile struct {
	path string
	*evidence.Set
}

func (j checkJob) run(ctx context.Context, streams Streams, paths []string) error {
	if len(paths) == 0 {
		return usagef("give at least one CONFIG: a consumer's settings file")
	}
	configs, others, err := sortOut(ctx, streams.In, paths)
	if err != nil {
		return err
	}
	observed, err := j.loadEvidence(ctx, streams, others)
	if err != nil {
		return err
	}
	failed, unchecked, usedEvidence := 0, 0, false
	for _, config := range configs {
		settings, notes := config.overBase(configs)
		review, err := analyze.Check(settings, observed, j.options)
		if err != nil {
			return err
		}
		review.Notes = slices.Concat(review.Notes, notes, config.warnings())
		printReview(streams.Out, config.path, review)
		usedEvidence = usedEvidence || review.UsedEvidence
		if len(review.Problems) > 0 {
			failed++
		} else if !review.BatchChecked {
			unchecked++
		}
	}
	switch {
	case failed > 0:
		return fmt.Errorf("%s of %s failed", human.Number(failed), human.Count(len(configs), "file"))
	case len(others) > 0 && !usedEvidence:
		return errors.New("the evidence is of no CONFIG's group; --group says which of its groups to use")
	case unchecked > 0:
		_, err = fmt.Fprintf(streams.Out, "%s passed, %s without a check of the batch.\n", human.Count(len(configs), "file"), human.Number(unchecked))
	default:
		_, err = fmt.Fprintf(streams.Out, "%s passed.\n", human.Count(len(configs), "file"))
	}
	return err
}

func (j checkJob) loadEvidence(ctx context.Context, streams Streams, paths []string) (ingest.Evidence, error) {
	if len(paths) == 0 {
		if j.group != "" {
			return ingest.Evidence{}, usagef("--group picks a group of the EVIDENCE, and none was given")
		}
		return ingest.Evidence{}, nil
	}
	status := startProgress(streams.Err)
	defer status.stop()
	observed, err := load(ctx, status, ingest.Options{Stdin: streams.In}, paths)
	if err != nil {
		return observed, err
	}
	status.stop()
	printWarnings(streams.Err, observed)
	return observed, pickGroup(observed, j.group)
}

// sortOut tells the CONFIGs from the EVIDENCE. If no path looks like settings, the first is read as such.
func sortOut(ctx context.Context, stdin io.Reader, paths []string) (configs []configFile, others []string, err error) {
	others = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return holdsOnlySettings(ctx, path) })
	if len(others) == len(paths) {
		others = others[1:]
	}
	for _, path := range paths {
		if slices.Contains(others, path) {
			continue
		}
		collected, err := ingest.Collect(ctx, ingest.Options{ConsumerConfig: path, Stdin: stdin})
		if err != nil {
			return nil, nil, err
		}
		configs = append(configs, configFile{path, evidence.Open(collected.Evidence())})
	}
	return configs, others, nil
}

func holdsOnlySettings(ctx context.Context, path string) bool {
	const largest = 1 << 20 // anything larger is evidence, and not worth reading twice
	extension := strings.ToLower(filepath.Ext(path))
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > largest || extension == ".zip" {
		return false
	}
	collected, err := ingest.Collect(ctx, ingest.Options{}, path)
	if err != nil { // one that sets nothing of Kafka's leaves the defaults, which have to be checked too
		return slices.Contains([]string{".yml", ".yaml", ".properties", ".env"}, extension)
	}
	isOther := func(s evidence.Source) bool { return s.Kind != evidence.KindSettings }
	return !slices.ContainsFunc(evidence.Open(collected.Evidence()).Sources, isOther)
}

var springProfileFile = regexp.MustCompile(`^application-.+\.(?:ya?ml|properties)$`)

// overBase lays a Spring profile's file over the application's own, as Spring does, if that was given too.
func (c configFile) overBase(all []configFile) (settings ingest.Evidence, notes []string) {
	var layers []evidence.Settings
	for _, base := range all {
		name := filepath.Base(base.path)
		isBase := strings.TrimSuffix(name, filepath.Ext(name)) == "application" && filepath.Dir(base.path) == filepath.Dir(c.path)
		if !isBase || !springProfileFile.MatchString(filepath.Base(c.path)) {
			continue
		}
		for _, layer := range base.Settings {
			// Its slips are told under its own name, and its line numbers mean nothing here.
			layer.Values, layer.Ignored = maps.Clone(layer.Values), nil
			for key, setting := range layer.Values {
				setting.Line = 0
				layer.Values[key] = setting
			}
			layers = append(layers, layer)
		}
		notes = append(notes, "What this file does not set comes from "+base.path+".")
	}
	return evidence.Seal(&evidence.Set{Settings: append(layers, c.Settings...)}), notes
}

// warnings leaves out those on lines that are problems.
func (c configFile) warnings() (warnings []string) {
	var told []string
	for _, settings := range c.Settings {
		for _, setting := range settings.Ignored {
			told = append(told, fmt.Sprintf("line %d:", setting.Line))
		}
	}
	for _, source := range c.Sources {
		for _, warning := range source.Warnings {
			if !slices.ContainsFunc(told, func(line string) bool { return strings.HasPrefix(warning, line) }) {
				warnings = append(warnings, human.Capital(warning)+".")
			}
		}
	}
	return warnings
}

func printReview(out io.Writer, path string, review diagnosis.Review) {
	const indent = "        "
	word := "ok"
	if len(review.Problems) > 0 {
		word = "FAIL"
	}
	fmt.Fprintf(out, "%-5s %s\n", word, plaintext.Line(path))
	for _, problem := range review.Problems {
		place := path
		if problem.Line > 0 {
			place += ":" + strconv.Itoa(problem.Line)
		}
		fmt.Fprintf(out, "      %s: %s\n", plaintext.Line(place), plaintext.Line(problem.Text))
	}
	if review.Summary != "" {
		fmt.Fprintf(out, "      %s\n", plaintext.Line(review.Summary))
	}
	for _, line := range slices.Concat(review.Arithmetic, review.Notes) {
		printWrapped(out, indent, line)
	}
}
