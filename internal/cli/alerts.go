package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/lagmortem/lagmortem/analyze"
	"github.com/lagmortem/lagmortem/ingest"
	"github.com/lagmortem/lagmortem/internal/alerting"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/exporters"
	"github.com/lagmortem/lagmortem/internal/plaintext"
	"github.com/lagmortem/lagmortem/internal/safefile"
)

func alertsCommand() command {
	return command{
		name: "alerts", operands: "PATH... [-o DIR] [flags]",
		summary: "Write Prometheus alerts that suit the cause, and prove them on the incident",
		about: aboutPaths + "\nIt says when each rule would have fired, and writes a test for 'promtool test rules' " +
			"with the incident's own series. Without -o it prints the rules.",
		examples: []example{
			{"Rules and their test", "alerts INC-123.zip -o alerts/"},
			{"For another exporter, and less eager", "alerts INC-123.zip -o alerts/ --exporter kminion --wait 5m"},
			{"The incident's series, to backfill and try your own alerts on", "alerts INC-123.zip -o alerts/ --series INC-123.om"},
		},
		define: func(flags *pflag.FlagSet) action {
			var job alertsJob
			flags.StringVarP(&job.folder, "output", "o", "", "the `DIR` to write the rules and their test in")
			flags.StringVar(&job.exporter, "exporter", "", "the `NAME` of your exporter: "+strings.Join(exporters.List(), ", ")+
				" (default the one in the evidence, else the first)")
			flags.DurationVar(&job.wait, "wait", 0,
				"the `TIME` that records may wait before a rule fires: 2m (default from the group's settings)")
			flags.StringVar(&job.series, "series", "", "also write the incident's series to this `FILE`, as OpenMetrics")
			addGroupFlag(flags, &job.group)
			hints := addHintFlags(flags)
			return func(ctx context.Context, streams Streams, paths []string) (err error) {
				if job.options, err = readingOptions(hints, streams, paths); err != nil {
					return err
				}
				if flags.Changed("wait") && (job.wait <= 0 || job.wait%time.Second != 0) {
					return usagef("--wait must be whole seconds, and more than 0")
				}
				return job.run(ctx, streams, paths)
			}
		},
	}
}

type alertsJob struct {
	options                         ingest.Options
	folder, exporter, series, group string
	wait                            time.Duration
}

func (j alertsJob) run(ctx context.Context, streams Streams, paths []string) error {
	if _, known := exporters.Named(j.exporter); !known && j.exporter != "" {
		return usagef("--exporter %s is not one of %s.%s", j.exporter, strings.Join(exporters.List(), ", "),
			didYouMean(j.exporter, exporters.List()))
	}
	if j.series == standardOutput {
		return usagef("--series takes a file, as promtool can't read it from a pipe")
	}
	if j.folder == standardOutput {
		j.folder = ""
	}
	status := startProgress(streams.Err)
	defer status.stop()
	observed, err := load(ctx, status, j.options, paths)
	if err != nil {
		return err
	}
	if err := pickGroup(observed, j.group); err != nil {
		return err
	}
	incidents := analyze.Alerts(observed)
	names, exporterNote := j.chooseExporter(observed)
	if j.series != "" && !alerting.HasSeries(incidents, names) {
		return errors.New("--series: the evidence has no timed samples of offsets or lag")
	}
	var plans []*alerting.Plan
	allHealthy := !slices.ContainsFunc(incidents, func(i alerting.Incident) bool { return !i.Healthy })
	for _, incident := range incidents {
		if !incident.Healthy || allHealthy { // a healthy group gets rules only if no other is in trouble
			plans = append(plans, alerting.New(incident, names, j.wait))
		}
	}
	status.stop()
	printWarnings(streams.Err, observed)
	outputs := j.ruleFiles(plans)
	if j.series != "" {
		series := func(w io.Writer) error { return alerting.WriteSeries(w, incidents, names) }
		outputs = append(outputs, safefile.Output{Path: j.series, Content: series})
	}
	if err := j.write(inputs{append(slices.Clone(paths), j.options.ConsumerConfig), streams.In}, outputs, plans); err != nil {
		return err
	}
	if j.folder == "" {
		j.printAccount(streams.Err, plans, exporterNote)
		return alerting.WriteRules(streams.Out, plans...)
	}
	j.printAccount(streams.Out, plans, exporterNote)
	return nil
}

// chooseExporter also returns a sentence on the choice.
func (j alertsJob) chooseExporter(observed ingest.Evidence) (exporters.Names, string) {
	if names, given := exporters.Named(j.exporter); given {
		return names, fmt.Sprintf("The metrics are those of %s.", names.Exporter)
	}
	for _, source := range evidence.Open(observed).Sources {
		if names, seen := exporters.Named(string(source.Exporter)); seen {
			return names, fmt.Sprintf("The metrics are those of %s, as in %s.", names.Exporter, source.File)
		}
	}
	names := exporters.All[0]
	return names, fmt.Sprintf("The evidence shows no exporter, so %s was assumed; --exporter names another.", names.Exporter)
}

func (j alertsJob) ruleFiles(plans []*alerting.Plan) (outputs []safefile.Output) {
	if j.folder == "" {
		return nil
	}
	for _, plan := range plans {
		rules := func(w io.Writer) error { return alerting.WriteRules(w, plan) }
		outputs = append(outputs, safefile.Output{Path: filepath.Join(j.folder, plan.RulesName()), Content: rules})
		if plan.HasTest() {
			outputs = append(outputs, safefile.Output{Path: filepath.Join(j.folder, plan.TestName()), Content: plan.WriteTest})
		}
	}
	return outputs
}

func (j alertsJob) write(read inputs, outputs []safefile.Output, plans []*alerting.Plan) error {
	for _, output := range outputs {
		if err := read.protect(output.Path, isEarlierAlerts(output.Path)); err != nil {
			return err
		}
	}
	if j.folder == "" {
		return safefile.Write(outputs...)
	}
	if err := os.MkdirAll(j.folder, 0o777); err != nil {
		return err
	}
	if err := safefile.Write(outputs...); err != nil {
		return err
	}
	for _, plan := range plans {
		// An earlier run's test would fail on the rules that have replaced its own.
		if test := filepath.Join(j.folder, plan.TestName()); !plan.HasTest() && isEarlierAlerts(test) {
			if err := os.Remove(test); err != nil {
				return err
			}
		}
	}
	return nil
}

func (j alertsJob) printAccount(out io.Writer, plans []*alerting.Plan, exporterNote string) {
	for _, plan := range plans {
		account := plan.Account()
		printWrapped(out, "", account.Heading)
		for _, alert := range account.Alerts {
			fmt.Fprintf(out, "\n  %s\n", alert.Name)
			printWrapped(out, "    ", alert.Outcome)
			printWrapped(out, "    ", alert.Means)
		}
		fmt.Fprintln(out)
		for _, note := range append(account.Notes, exporterNote) {
			printWrapped(out, "  ", note)
		}
		fmt.Fprintln(out)
		if j.folder != "" {
			fmt.Fprintln(out, "Wrote", plaintext.Line(filepath.Join(j.folder, plan.RulesName())))
		}
		switch {
		case !plan.HasTest():
			printWrapped(out, "", account.NoTest)
		case j.folder == "":
			fmt.Fprintln(out, "Give -o DIR to get a test of these rules too.")
		default:
			printCommand(out, "Wrote its test. Run:", "promtool", "test", "rules", filepath.Join(j.folder, plan.TestName()))
		}
		if plan != plans[len(plans)-1] {
			fmt.Fprintln(out)
		}
	}
	if j.series != "" {
		printCommand(out, "Wrote the series. Backfill them with:", "promtool", "tsdb", "create-blocks-from", "openmetrics", j.series)
	}
}
