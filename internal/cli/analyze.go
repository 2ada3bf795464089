package cli

import (
	"context"

	"github.com/spf13/pflag"

	"github.com/lagmortem/lagmortem/analyze"
	"github.com/lagmortem/lagmortem/ingest"
	"github.com/lagmortem/lagmortem/report"
)

func analyzeCommand() command {
	return command{
		name: "analyze", operands: "PATH... [flags]",
		summary: "Say why the group fell behind, how we know, and what to do",
		about:   aboutPaths + "\nThe exit code is 0 whatever the verdict.",
		examples: []example{
			{"A bundle from 'lagmortem ingest'", "analyze INC-123.zip"},
			{"Loose files whose logs are in local time", "analyze logs/ describe.txt app-1=threads.txt --timezone Asia/Shanghai"},
			{"One group of many", "analyze INC-123.zip --group billing"},
			{"For the incident's chat channel", "analyze INC-123.zip --brief --display-timezone America/New_York"},
			{"A log on standard input, for a script", "analyze - --json < app.log"},
		},
		define: func(flags *pflag.FlagSet) action {
			var form analyzeForm
			flags.BoolVar(&form.json, "json", false, "print the whole diagnosis as JSON")
			flags.BoolVar(&form.brief, "brief", false, "print five lines for a chat channel")
			addDisplayZoneFlag(flags, &form.displayZone)
			var group string
			addGroupFlag(flags, &group)
			hints := addHintFlags(flags)
			return func(ctx context.Context, streams Streams, paths []string) error {
				if form.json && (form.brief || form.displayZone != "") {
					return usagef("--json is the whole diagnosis, in UTC, and takes neither --brief nor --display-timezone")
				}
				options, err := readingOptions(hints, streams, paths)
				if err != nil {
					return err
				}
				return runAnalyze(ctx, streams, options, paths, group, form)
			}
		},
	}
}

// analyzeForm is how the diagnosis is printed.
type analyzeForm struct {
	json, brief bool
	displayZone displayZone
}

func runAnalyze(ctx context.Context, streams Streams, options ingest.Options, paths []string, group string, form analyzeForm) error {
	status := startProgress(streams.Err)
	defer status.stop()
	observed, err := load(ctx, status, options, paths)
	if err != nil {
		return err
	}
	if err := pickGroup(observed, group); err != nil {
		return err
	}
	found := analyze.Run(observed)
	found.DisplayZone = string(form.displayZone)
	status.stop()
	switch {
	case form.json:
		printWarnings(streams.Err, observed)
		return report.JSON(streams.Out, found)
	case form.brief:
		printWarnings(streams.Err, observed)
		return report.Text(streams.Out, found, report.TextOptions{Brief: true})
	}
	return printVerdict(streams, observed, found)
}
