package userfile

import "testing"

func TestIsNotes(t *testing.T) {
	const notes = "Title: Lag\nevents:\n  - at: 2026-03-14 03:00\n    text: Paged\n"
	for head, want := range map[string]bool{
		notes:                            true,
		"```yaml\n" + notes + "```\n":    true,
		"```\n03:00 WARN evicted\n```\n": false,
		"events: []\nkind: List\n":       false,
	} {
		if got := IsNotes(head); got != want {
			t.Errorf("%q: %v", head, got)
		}
	}
}
