package cli

import (
	"fmt"
	"io"

	"al.essio.dev/pkg/shellescape"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/ingest"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/plaintext"
	"github.com/lagmortem/lagmortem/report"
)

// mostWarnings keeps a folder of stray files from filling the screen.
const mostWarnings = 12

// printWarnings tells what was not read or had to be assumed, the gravest first.
func printWarnings(stderr io.Writer, observed ingest.Evidence) {
	set := evidence.Open(observed)
	var failed, others []string
	for _, source := range set.Sources {
		list := &others
		if source.Failed {
			list = &failed
		}
		for _, warning := range source.Warnings {
			*list = append(*list, source.File+": "+warning)
		}
	}
	shown := max(0, mostWarnings-len(set.Warnings))
	all := append(failed, others...)
	if len(all) > shown+1 {
		all = append(all[:shown], human.Count(len(all)-shown, "more warning")+"; 'lagmortem analyze --json' lists all")
	}
	for _, warning := range append(all, set.Warnings...) {
		warn(stderr, warning)
	}
}

func warn(stderr io.Writer, text string) { fmt.Fprintln(stderr, "warning:", plaintext.Line(text)) }

// printVerdict does not warn twice in one place: the verdict ends with the warnings.
func printVerdict(streams Streams, observed ingest.Evidence, found *diagnosis.Diagnosis) error {
	if !sameFile(streams.Out, streams.Err) {
		printWarnings(streams.Err, observed)
	}
	return report.Text(streams.Out, found, textOptions(streams.Out))
}

func printCommand(out io.Writer, purpose string, words ...string) {
	fmt.Fprintf(out, "%s\n  %s\n", purpose, plaintext.Block(shellescape.QuoteCommand(words)))
}

func printWrapped(out io.Writer, indent, text string) {
	for _, line := range plaintext.Wrap(plaintext.Line(text), helpWidth-len(indent)) {
		fmt.Fprintln(out, indent+line)
	}
}
