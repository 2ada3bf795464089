package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/lagmortem/lagmortem/analyze"
	"github.com/lagmortem/lagmortem/fixtures"
)

const defaultDemo = "slow-database"

func demoCommand() command {
	return command{
		name: "demo", operands: "[NAME] [-o report.html|report.md]",
		summary: "Analyze a recorded incident; needs no network, Java or Kafka",
		about:   "NAME is one of: " + strings.Join(fixtures.Names(), ", ") + ". The default is " + defaultDemo + ".",
		examples: []example{
			{"Print the verdict", "demo"},
			{"Write the report of another incident", "demo endless-loop -o report.html"},
		},
		define: func(flags *pflag.FlagSet) action {
			output := flags.StringP("output", "o", "", "also write the report to `FILE`: .html, .md, or - to print Markdown")
			return func(_ context.Context, streams Streams, operands []string) error {
				switch len(operands) {
				case 0:
					return runDemo(streams, defaultDemo, *output)
				case 1:
					return runDemo(streams, operands[0], *output)
				}
				return usagef("give one NAME at most")
			}
		},
	}
}

func runDemo(streams Streams, name, output string) error {
	names := fixtures.Names()
	if !slices.Contains(names, name) {
		return usagef("there is no demo %q.%s The demos are: %s.", name, didYouMean(name, names), strings.Join(names, ", "))
	}
	job := reportJob{output: output, anonymize: &anonymizer{}}
	if output != "" {
		if err := job.check(); err != nil {
			return err
		}
	}
	status := startProgress(streams.Err)
	defer status.stop()
	status.step("Analyzing")
	observed, err := fixtures.Load(name)
	if err != nil {
		return err
	}
	found := analyze.Run(observed)
	if output != "" {
		return job.publish(streams, status, observed, found)
	}
	status.stop()
	if err := printVerdict(streams, observed, found); err != nil {
		return err
	}
	fmt.Fprintln(streams.Err, "Add -o report.html for this demo's report. 'lagmortem demo --help' lists the other demos.")
	return nil
}
