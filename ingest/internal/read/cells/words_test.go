package cells

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestAppendWordsIsFields(t *testing.T) {
	random, pieces := rand.New(rand.NewPCG(1, 2)), []string{" ", " ", " ", "a", "7", "~", "\t", "\x01", "é", "\u2003"}
	for range 2000 {
		var line strings.Builder
		for range random.IntN(12) {
			line.WriteString(pieces[random.IntN(len(pieces))])
		}
		if got, want := AppendWords(nil, line.String()), strings.Fields(line.String()); !slices.Equal(got, want) {
			t.Fatalf("%q: got %q, want %q", line.String(), got, want)
		}
	}
}
