// Package docblock keeps the measured tables in the docs up to date.
package docblock

import (
	"fmt"
	"os"
	"strings"

	"github.com/lagmortem/lagmortem/internal/safefile"
)

// Replace puts text between the lines <!-- NAME: start --> and <!-- NAME: end --> of a Markdown page.
func Replace(page, name, text string) error {
	old, err := os.ReadFile(page)
	if err != nil {
		return err
	}
	start, end := "<!-- "+name+": start -->\n", "<!-- "+name+": end -->"
	before, rest, _ := strings.Cut(string(old), start)
	_, after, found := strings.Cut(rest, end)
	if !found {
		return fmt.Errorf("%s has no block between %q and %q", page, start, end)
	}
	return safefile.Write(safefile.Bytes(page, []byte(before+start+text+end+after)))
}
