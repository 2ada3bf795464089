package cli

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/lagmortem/lagmortem/analyze"
	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/ingest"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/plaintext"
	"github.com/lagmortem/lagmortem/internal/safefile"
	"github.com/lagmortem/lagmortem/report"
)

func reportCommand() command {
	return command{
		name: "report", operands: "PATH... [-o report.html|report.md] [flags]",
		summary: "Write the postmortem, as one HTML file or as Markdown",
		about:   aboutPaths,
		examples: []example{
			{"One page that can be sent as it is", "report INC-123.zip -o report.html"},
			{"Markdown for a ticket, with its pictures beside it", "report that-folder/ -o report.md"},
			{"With what only people know, in their time zone", "report INC-123.zip --notes notes.yaml --display-timezone Europe/Berlin"},
			{"From the cause to the recovery: did the fix work?", "report after.zip --baseline before.zip -o report.html"},
		},
		define: func(flags *pflag.FlagSet) action {
			var job reportJob
			flags.StringVarP(&job.output, "output", "o", "report.html", "the `FILE` to write: .html, .md, or - to print Markdown")
			flags.StringVar(&job.baseline, "baseline", "", "compare with this earlier `BUNDLE`, and say whether the fix worked")
			flags.StringVar(&job.notes, "notes", "", "add a title, a summary, events and action items from this YAML `FILE`, unredacted")
			addDisplayZoneFlag(flags, &job.displayZone)
			addGroupFlag(flags, &job.group)
			hints := addHintFlags(flags)
			job.anonymize = addAnonymizeFlags(flags)
			return func(ctx context.Context, streams Streams, paths []string) (err error) {
				if job.options, err = readingOptions(hints, streams, paths); err != nil {
					return err
				}
				if err := job.anonymize.settle(); err != nil {
					return err
				}
				job.paths = paths
				return job.run(ctx, streams)
			}
		},
	}
}

type reportJob struct {
	paths            []string
	options          ingest.Options
	anonymize        *anonymizer
	output, baseline string
	group            string

	notes       string
	displayZone displayZone
}

func (j reportJob) inputs() inputs {
	return inputs{append(slices.Clone(j.paths), j.baseline, j.notes, j.options.ConsumerConfig, j.anonymize.keyFile), j.options.Stdin}
}

func (j reportJob) run(ctx context.Context, streams Streams) error {
	if err := j.check(); err != nil {
		return err
	}
	complete, err := j.readNotes()
	if err != nil {
		return err
	}
	status := startProgress(streams.Err)
	defer status.stop()
	observed, found, err := j.diagnose(ctx, status)
	if err != nil {
		return err
	}
	if err := j.publish(streams, status, observed, complete(found)); err != nil || !j.anonymize.wanted {
		return err
	}
	if j.notes != "" {
		warn(streams.Err, "the text of --notes is in the report as you wrote it, with any real names")
	}
	printKeyNote(streams.Err, streams.Err, j.anonymize.keyFile, j.anonymize.keyError)
	return nil
}

func (j reportJob) diagnose(ctx context.Context, status *progress) (ingest.Evidence, *diagnosis.Diagnosis, error) {
	observed, group, err := j.anonymize.load(ctx, status, j.options, j.paths, j.group)
	if err == nil {
		err = pickGroup(observed, group)
	}
	if err != nil {
		return observed, nil, err
	}
	if j.baseline == "" {
		return observed, analyze.Run(observed), nil
	}
	// --since, --until, --record-time and --consumer-config describe the time after the fix, so the baseline does not get them.
	same := ingest.Options{
		Timezone: j.options.Timezone, Encoding: j.options.Encoding, LinkSpeed: j.options.LinkSpeed,
		Redact: j.options.Redact, Stdin: j.options.Stdin, MessageColumn: j.options.MessageColumn,
	}
	before, group, err := j.anonymize.load(ctx, status, same, []string{j.baseline}, j.group)
	if err == nil {
		err = pickGroupIfNamed(before, group)
	}
	if err != nil {
		return observed, nil, fmt.Errorf("--baseline: %w", err)
	}
	return observed, analyze.Compare(before, observed), nil
}

func isMarkdown(path string) bool { return hasExtension(path, ".md", ".markdown") }

func hasExtension(path string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(path)))
}

// check finds what would fail at the end, before the evidence has been read.
func (j reportJob) check() error {
	if j.output == standardOutput {
		return nil
	}
	if err := j.inputs().protect(j.output, isEarlierReport(j.output)); err != nil {
		return err
	}
	if !isMarkdown(j.output) && !hasExtension(j.output, ".html", ".htm") {
		return usagef("-o %s: the name must end in .html or .md; for JSON, use 'lagmortem analyze --json'", j.output)
	}
	return safefile.Check(j.output)
}

// publish writes the report, and prints the verdict unless the report takes its place.
func (j reportJob) publish(streams Streams, status *progress, observed ingest.Evidence, found *diagnosis.Diagnosis) error {
	if j.output == standardOutput {
		status.stop()
		printWarnings(streams.Err, observed)
		return report.Markdown(streams.Out, found)
	}
	status.step("Drawing the report")
	outputs, err := j.render(found)
	if err != nil {
		return err
	}
	if err := safefile.Write(outputs...); err != nil {
		return err
	}
	status.stop()
	if err := printVerdict(streams, observed, found); err != nil {
		return err
	}
	pictures := ""
	if n := len(outputs) - 1; n > 0 {
		pictures = ", with " + human.Count(n, "picture") + " beside it"
	}
	fmt.Fprintf(streams.Err, "\nWrote %s%s.\n", plaintext.Line(j.output), pictures)
	return nil
}

// render puts the report last, so that it never appears without its pictures.
func (j reportJob) render(found *diagnosis.Diagnosis) ([]safefile.Output, error) {
	if !isMarkdown(j.output) {
		return []safefile.Output{{Path: j.output, Content: func(w io.Writer) error { return report.HTML(w, found) }}}, nil
	}
	var text bytes.Buffer
	pictures, err := report.MarkdownWithPictures(&text, found, j.output)
	if err != nil {
		return nil, err
	}
	var outputs []safefile.Output
	rewritten := isEarlierReport(j.output) // if so, the pictures beside it are ours too
	for _, picture := range pictures {
		path := filepath.Join(filepath.Dir(j.output), picture.Name)
		if err := j.inputs().protect(path, rewritten); err != nil {
			return nil, err
		}
		outputs = append(outputs, safefile.Bytes(path, picture.PNG))
	}
	return append(outputs, safefile.Bytes(j.output, text.Bytes())), nil
}
