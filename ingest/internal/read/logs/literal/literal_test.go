package literal

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestAllFindsWhatAPlainSearchFinds(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		word := func(length int) string {
			var text strings.Builder
			for range length {
				text.WriteString([]string{"a", "A", "b", "B", "@", "`", "á"}[random.IntN(7)]) // @ and ` differ as the cases do
			}
			return text.String()
		}
		var literals []string
		text := word(random.IntN(30))
		for range 5 {
			literals = append(literals, word(MinLength+random.IntN(6)))
			text += literals[random.IntN(len(literals))] + word(random.IntN(4))
		}
		var got, want [][2]int
		for i, position := range NewSet(literals).All(text) {
			got = append(got, [2]int{i, position})
		}
		for i, literal := range literals {
			for position := range len(text) {
				if strings.HasPrefix(strings.ToLower(text[position:]), strings.ToLower(literal)) {
					want = append(want, [2]int{i, position})
				}
			}
		}
		slices.SortFunc(got, func(a, b [2]int) int { return slices.Compare(a[:], b[:]) })
		if !slices.Equal(got, want) {
			t.Fatalf("%q in %q: got %v, want %v", literals, text, got, want)
		}
	}
}
