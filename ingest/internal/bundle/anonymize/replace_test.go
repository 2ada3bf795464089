package anonymize

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestKnowingATablesCellsChangesNoRow(t *testing.T) {
	key := open(t, filepath.Join(t.TempDir(), "key"))
	for _, group := range []string{"ledger", "ledger eu 2", "2 ledger"} {
		found := names{group: groupKind, "ledger": topicKind, "192.0.2.7": addressKind, "7": clientKind}
		row := group + "   ledger 7 120 125 5 consumer-" + group + "-1 /192.0.2.7 7"
		byWord, byCell := newReplacer(key, found), newReplacer(key, found)
		byWord.spaced = true
		byCell.learnFields([]string{group, "ledger", "consumer-" + group + "-1", "/192.0.2.7", "7"})
		got, want := byCell.text(row), byWord.text(row)
		if got != want || strings.Contains(got, "ledger") || strings.Contains(got, " eu ") {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
