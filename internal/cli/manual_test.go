package cli

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestTheManualsCommandsHaveTheirFlags(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	var manual strings.Builder
	for _, page := range append(pages, "../../README.md") {
		manual.WriteString(strings.ReplaceAll(readFile(t, page), "\\\n", ""))
	}
	longFlag, checked := regexp.MustCompile(` --([a-z-]+)`), 0
	for _, c := range commands() {
		flags, _ := c.flagSet()
		for _, line := range regexp.MustCompile("lagmortem "+c.name+" [^`|#\n]*").FindAllString(manual.String(), -1) {
			for _, match := range longFlag.FindAllStringSubmatch(line, -1) {
				checked++
				if flags.Lookup(match[1]) == nil {
					t.Errorf("%s: there is no --%s", line, match[1])
				}
			}
		}
	}
	if checked == 0 {
		t.Error("no flag was found in the manual")
	}
}
