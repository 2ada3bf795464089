package cli

import (
	"io"
	"os"

	"golang.org/x/term"

	"github.com/lagmortem/lagmortem/report"
)

// terminalWidth is 0 for a pipe or a file.
func terminalWidth(w io.Writer) int {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return 0
	}
	if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

func isTerminal(w io.Writer) bool { return terminalWidth(w) > 0 }

// textOptions follow no-color.org.
func textOptions(w io.Writer) report.TextOptions {
	const widestReadable = 120
	color := isTerminal(w) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && enableEscapes(w)
	return report.TextOptions{Width: min(terminalWidth(w), widestReadable), Color: color}
}
