package cli

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"al.essio.dev/pkg/shellescape"
	"github.com/dustin/go-humanize"

	"github.com/lagmortem/lagmortem/ingest"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/plaintext"
)

// summarize says what was gathered, what was not, and what to run next.
func (j ingestJob) summarize(streams Streams, observed ingest.Evidence, written ingest.Written) {
	out, name := streams.Out, j.output
	if j.output == standardOutput {
		out, name = streams.Err, "the bundle"
	}
	printSources(out, evidence.Open(observed).Sources)
	printWarnings(streams.Err, observed)
	size, limit := humanize.Bytes(uint64(written.Size)), humanize.Bytes(uint64(j.write.MaxSize))
	if j.write.MaxSize > 0 && written.Size > j.write.MaxSize {
		warn(streams.Err, fmt.Sprintf("the bundle is %s, over the --max-size of %s, and nothing more can be thinned", size, limit))
	} else if written.Thinned {
		warn(streams.Err, fmt.Sprintf("repeats were thinned to meet the --max-size of %s; the manifest says which", limit))
	}
	fmt.Fprintf(out, "\nWrote %s (%s, %s removed).\n", plaintext.Line(name), size, human.Count(written.Redacted, "secret"))
	if j.write.KeyFile != "" {
		printKeyNote(out, streams.Err, j.write.KeyFile, written.KeyError)
	}
	if j.output == standardOutput {
		name = "BUNDLE.zip"
	}
	fmt.Fprintf(out, "Next: lagmortem report %s -o report.html\n", plaintext.Line(shellescape.Quote(name)))
}

func printSources(out io.Writer, sources []evidence.Source) {
	const mostSources = 20
	read := slices.DeleteFunc(slices.Clone(sources), func(source evidence.Source) bool { return source.Failed })
	fmt.Fprintln(out, "Gathered:")
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, source := range read[:min(len(read), mostSources)] {
		summary := source.Summary
		if source.BadLines > 0 {
			summary += "; " + human.Count(source.BadLines, "line") + " not understood"
		}
		fmt.Fprintf(table, "  %s\t%s\t%s\n", plaintext.Line(source.File), source.Kind, plaintext.Line(summary))
	}
	table.Flush()
	if len(read) > mostSources {
		fmt.Fprintf(out, "  and %s\n", human.Count(len(read)-mostSources, "more source"))
	}
}
