package cli

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/pflag"

	"github.com/lagmortem/lagmortem/ingest"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/plaintext"
)

func inspectCommand() command {
	return command{
		name: "inspect", operands: "BUNDLE",
		summary: "List what a bundle holds, what was removed, and the names that remain",
		about:   "Given a folder or a file instead, it lists what a bundle of that would hold.",
		examples: []example{
			{"Before it goes on a public issue", "inspect public.zip"},
		},
		define: func(*pflag.FlagSet) action { return runInspect },
	}
}

func runInspect(ctx context.Context, streams Streams, paths []string) error {
	if len(paths) != 1 {
		return usagef("give one BUNDLE")
	}
	status := startProgress(streams.Err)
	defer status.stop()
	collected, err := collect(ctx, status, ingest.Options{Stdin: streams.In}, paths)
	if err != nil {
		return err
	}
	status.step("Looking for names")
	contents, err := collected.Contents()
	if err != nil {
		return err
	}
	sources := evidence.Open(status.parse(collected)).Sources
	status.stop()
	table := tabwriter.NewWriter(streams.Out, 0, 0, 2, ' ', 0)
	printInside(table, sources)
	printRemoved(table, contents, sources)
	printNames(table, contents)
	path := plaintext.Line(shellescape.Quote(paths[0]))
	if contents.Anonymized {
		fmt.Fprintf(table, "\nTo remove more: lagmortem ingest %s --redact REGEX -o safer.zip\n", path)
	} else {
		fmt.Fprintf(table, "\nThe log text may hold other names. To leave it out, and replace these:\n"+
			"  lagmortem ingest %s --anonymize -o public.zip\n", path)
	}
	return table.Flush()
}

func printInside(out io.Writer, sources []evidence.Source) {
	fmt.Fprintln(out, "Inside:")
	for _, source := range sources {
		if !source.Failed {
			fmt.Fprintf(out, "  %s\t%s\t%s\n", plaintext.Line(source.File), source.Kind, plaintext.Line(source.Summary))
		}
	}
}

func printRemoved(out io.Writer, contents ingest.Contents, sources []evidence.Source) {
	var lines []string
	for _, kind := range slices.Sorted(maps.Keys(contents.Redacted)) {
		lines = append(lines, fmt.Sprintf("%s: %d masked", kind, contents.Redacted[kind]))
	}
	if len(lines) == 0 {
		lines = append(lines, "No secret was found to mask.")
	}
	lines = append(lines, contents.LeftOut...)
	for _, source := range sources {
		for _, warning := range source.Warnings {
			if source.Failed || strings.Contains(warning, "left out") {
				lines = append(lines, source.File+": "+warning)
			}
		}
	}
	fmt.Fprintln(out, "\nRemoved:")
	for _, line := range lines {
		fmt.Fprintln(out, " ", plaintext.Line(line))
	}
}

func printNames(out io.Writer, contents ingest.Contents) {
	const width = 90
	fmt.Fprintln(out, "\nNames that remain:")
	if len(contents.Names) == 0 {
		fmt.Fprintln(out, "  None was found.")
	}
	for _, kind := range slices.Sorted(maps.Keys(contents.Names)) {
		heading, line := kind, ""
		for _, name := range contents.Names[kind] {
			if line != "" && len(line)+len(name) > width {
				fmt.Fprintf(out, "  %s\t%s\n", heading, strings.TrimSuffix(line, " "))
				heading, line = "", ""
			}
			line += plaintext.Line(name) + ", "
		}
		fmt.Fprintf(out, "  %s\t%s\n", heading, strings.TrimSuffix(line, ", "))
	}
}
