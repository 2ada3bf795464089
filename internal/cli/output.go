package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/lagmortem/lagmortem/internal/userfile"
)

// standardOutput is the value of -o that prints instead.
const standardOutput = "-"

// refuseInput fails if writing output would replace an input, or a file that
// is read as part of one. A report that an earlier run left there may be replaced.
func refuseInput(output string, inputs []string) error {
	existing, err := os.Stat(output)
	if err != nil || !existing.Mode().IsRegular() {
		return nil //nolint:nilerr // there is nothing to overwrite
	}
	for _, input := range inputs {
		_, path := userfile.SplitHost(input)
		info, err := os.Stat(path)
		if path == "-" {
			info, err = os.Stdin.Stat()
		}
		switch {
		case err != nil:
		case os.SameFile(info, existing):
			return fmt.Errorf("%s is an input, and is never overwritten; choose another name with -o", output)
		case info.IsDir() && isInside(output, info) && !isEarlierReport(output):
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

func isEarlierReport(path string) bool {
	const wholeMarkdownReport = 256 << 10
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, wholeMarkdownReport))
	return userfile.IsReport(string(head)) || hasExtension(path, ".png")
}
