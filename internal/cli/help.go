package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/pflag"

	"github.com/lagmortem/lagmortem/internal/plaintext"
)

const helpWidth = 100

// switchValues is what pflag prints after a flag that needs no value.
const switchValues = "[=true|false]"

const aboutPaths = "A PATH is a file, a folder, an archive, a bundle, or - for standard input. " +
	"Each file's kind is recognised by its content. HOST=PATH says which machine it is from."

func printOverview(w io.Writer) {
	fmt.Fprint(w, "lagmortem explains why a Kafka consumer group fell behind.\n\nUsage:\n  lagmortem COMMAND [flags]\n\nCommands:\n")
	for _, c := range commands() {
		fmt.Fprintf(w, "  %-9s%s\n", c.name, c.summary)
	}
	printExamples(w, []example{
		{"See it work on a recorded incident", "demo"},
		{"Capture a live incident before anyone restarts the consumer",
			"ingest --bootstrap-server kafka:9092 --group orders --pid 4242 /var/log/app -o INC-123.zip"},
		{"Write the postmortem from a bundle, or from a folder of logs and pasted output", "report INC-123.zip -o report.html"},
	})
	fmt.Fprint(w, "\nRun 'lagmortem COMMAND --help' for a command's flags.\n")
}

func (c command) printHelp(w io.Writer, flags *pflag.FlagSet) {
	fmt.Fprintf(w, "%s.\n\nUsage:\n  %s\n", c.summary, strings.TrimSpace("lagmortem "+c.name+" "+c.operands))
	for paragraph := range strings.SplitSeq(c.about, "\n") {
		if paragraph != "" {
			fmt.Fprintf(w, "\n%s\n", strings.Join(plaintext.Wrap(paragraph, helpWidth), "\n"))
		}
	}
	printExamples(w, c.examples)
	if flags.HasFlags() {
		blank := strings.Repeat(" ", len(switchValues))
		fmt.Fprintf(w, "\nFlags:\n%s", strings.ReplaceAll(flags.FlagUsagesWrapped(helpWidth), switchValues, blank))
	}
}

func printExamples(w io.Writer, examples []example) {
	fmt.Fprint(w, "\nExamples:\n")
	for _, e := range examples {
		fmt.Fprintf(w, "  # %s\n  lagmortem %s\n", e.purpose, e.line)
	}
}
