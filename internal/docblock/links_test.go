package docblock

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	link        = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	punctuation = regexp.MustCompile(`[^\w -]`)
)

func TestEveryLinkInTheManualLeadsSomewhere(t *testing.T) {
	manual, _ := filepath.Glob("../../docs/*.md")
	forContributors, _ := filepath.Glob("../../docs/dev/*.md")
	for _, page := range append(append(manual, forContributors...), "../../README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, found := range link.FindAllStringSubmatch(string(text), -1) {
			target := page
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(page), found[1])
			}
			if _, err := os.Stat(target); err != nil || found[2] != "" && !hasSection(target, found[2]) {
				t.Errorf("%s: %s leads nowhere", page, found[0])
			}
		}
	}
}

func hasSection(page, anchor string) bool {
	text, _ := os.ReadFile(page)
	for _, found := range heading.FindAllStringSubmatch(string(text), -1) {
		if strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(found[1]), ""), " ", "-") == anchor {
			return true
		}
	}
	return false
}
