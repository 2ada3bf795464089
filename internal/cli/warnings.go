package cli

import (
	"fmt"
	"io"

	"github.com/lagmortem/lagmortem/ingest"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/plaintext"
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
