package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/lagmortem/lagmortem/analyze"
	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/ingest"
	"github.com/lagmortem/lagmortem/internal/clients"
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
			flags.StringVar(&job.options.Client, "client", "",
				"the `NAME[:VERSION]` of the library or framework, such as librdkafka or java:2.8")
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

func (j checkJob) run(ctx context.Context, streams Streams, paths []string) error {
	if len(paths) == 0 {
		return usagef("give at least one CONFIG: a consumer's settings file")
	}
	configs, others, err := splitConfigs(ctx, streams.In, paths)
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
		_, err = fmt.Fprintf(streams.Out, "%s passed, %s without a check of the batch.\n",
			human.Count(len(configs), "file"), human.Number(unchecked))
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
