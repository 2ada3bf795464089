package cli

import (
	"context"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/pflag"

	"github.com/lagmortem/lagmortem/analyze"
	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/plaintext"
)

func explainCommand() command {
	return command{
		name: "explain", operands: "[CAUSE]",
		summary: "Describe a cause: what it is, how it is told from others, what to do",
		examples: []example{
			{"List the causes", "explain"},
			{"Describe one", "explain stuck-handler"},
		},
		define: func(*pflag.FlagSet) action { return runExplain },
	}
}

func runExplain(_ context.Context, streams Streams, operands []string) error {
	if len(operands) == 0 {
		return listCauses(streams.Out)
	}
	// "Slow processing" and SLOW_PROCESSING mean the same.
	typed := strings.NewReplacer("_", "-", " ", "-").Replace(strings.ToLower(strings.Join(operands, " ")))
	var names []string
	for _, explanation := range analyze.Causes() {
		if string(explanation.Cause) == typed {
			return printExplanation(streams.Out, explanation)
		}
		names = append(names, string(explanation.Cause))
	}
	return usagef("unknown cause %q.%s 'lagmortem explain' lists them.", strings.Join(operands, " "), didYouMean(typed, names))
}

func listCauses(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, explanation := range analyze.Causes() {
		fmt.Fprintf(table, "%s\t%s\n", explanation.Cause, explanation.Title)
	}
	fmt.Fprint(table, "\nRun 'lagmortem explain CAUSE' for one of them.\n")
	return table.Flush()
}

func printExplanation(out io.Writer, explanation diagnosis.Explanation) error {
	var general []string
	for _, cause := range explanation.GivesWayTo {
		general = append(general, string(cause))
	}
	width := helpWidth
	if isTerminal(out) {
		width = min(width, terminalWidth(out))
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s\n", explanation.Cause, explanation.Title)
	for _, section := range [][2]string{
		{"What it is", explanation.What},
		{"How it is told from its look-alikes", explanation.How},
		{"What to do", explanation.Do},
		{"With less evidence the verdict is", strings.Join(general, ", ")},
	} {
		if section[1] != "" {
			fmt.Fprintf(&text, "\n%s\n  %s\n", section[0], strings.Join(plaintext.Wrap(section[1], width-2), "\n  "))
		}
	}
	_, err := io.WriteString(out, text.String())
	return err
}
