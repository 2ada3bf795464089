package cli

import (
	"io"
	"os"

	"golang.org/x/sys/windows"
)

// enableEscapes reports whether the console will show colours rather than their codes.
func enableEscapes(w io.Writer) bool {
	file, ok := w.(*os.File)
	if !ok {
		return false
	}
	var mode uint32
	console := windows.Handle(file.Fd())
	return windows.GetConsoleMode(console, &mode) == nil &&
		windows.SetConsoleMode(console, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
