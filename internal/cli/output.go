package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/lagmortem/lagmortem/internal/alerting"
	"github.com/lagmortem/lagmortem/internal/userfile"
)

// standardOutput is the value of -o that prints instead.
const standardOutput = "-"

// inputs are what a command reads.
type inputs struct {
	paths []string
	stdin io.Reader // what the path "-" reads
}

// protect fails if writing output would replace an input, or a file in an input folder that is not ours from an earlier run.
func (in inputs) protect(output string, ours bool) error {
	existing, err := os.Stat(output)
	if err != nil || !existing.Mode().IsRegular() {
		return nil //nolint:nilerr // there is nothing to overwrite
	}
	for _, input := range in.paths {
		_, path := userfile.SplitHost(input)
		info, _ := os.Stat(path)
		if path == "-" {
			info = statStream(in.stdin)
		}
		switch {
		case info == nil:
		case os.SameFile(info, existing):
			return fmt.Errorf("%s is an input, and is never overwritten; choose another name with -o", output)
		case info.IsDir() && !ours && isInside(output, info):
			return fmt.Errorf("%s is an input, as it is in %s, and is never overwritten; choose another name with -o", output, path)
		}
	}
	return nil
}

func isInside(path string, folder os.FileInfo) bool {
	path, _ = filepath.EvalSymlinks(path)
	path, _ = filepath.Abs(path)
	for parent := filepath.Dir(path); parent != path; path, parent = parent, filepath.Dir(parent) {
		if info, err := os.Stat(parent); err == nil && os.SameFile(info, folder) {
			return true
		}
	}
	return false
}

func isEarlierReport(path string) bool { return userfile.IsReport(headOf(path)) }

func isEarlierAlerts(path string) bool { return strings.HasPrefix(headOf(path), alerting.Mark) }

// headOf is the start of a file, or "" if it can't be read.
func headOf(path string) string {
	const size = 256 << 10 // holds any Markdown report, whose mark is at its end
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return "" // opening a named pipe would wait for a writer
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, size))
	return string(head)
}
