package docblock

import (
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyTheNamedBlockIsReplaced(t *testing.T) {
	page := filepath.Join(t.TempDir(), "page.md")
	around := func(text string) string {
		return "before\n<!-- bench: start -->\n" + text + "<!-- bench: end -->\nafter\n"
	}
	if err := os.WriteFile(page, []byte(around("stale\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := Replace(page, "bench", "fresh\n"); err != nil {
		t.Fatal(err)
	}
	if err := Replace(page, "trials", "other\n"); err == nil {
		t.Error("a block that is not there was replaced")
	}
	if got, _ := os.ReadFile(page); string(got) != around("fresh\n") {
		t.Errorf("the page is now:\n%s", got)
	}
}
