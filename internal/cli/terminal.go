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

// sameFile reports whether two streams end up together: on one terminal, or after 2>&1.
func sameFile(a, b io.Writer) bool {
	first, second := statStream(a), statStream(b)
	return first != nil && second != nil && os.SameFile(first, second)
}

// statStream is nil for a stream that is no file.
func statStream(stream any) os.FileInfo {
	file, ok := stream.(*os.File)
	if !ok {
		return nil
	}
	info, _ := file.Stat()
	return info
}

// textOptions follow no-color.org.
func textOptions(w io.Writer) report.TextOptions {
	color := isTerminal(w) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && enableEscapes(w)
	return report.TextOptions{Width: terminalWidth(w), Color: color}
}
