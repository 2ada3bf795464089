package lists

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestIndexNumbersKeysInAnyOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var index Index[int]
	var seen []int
	for step := range 500 {
		key := step % 7
		if random.IntN(3) == 0 {
			key = random.IntN(30)
		}
		wantNew := !slices.Contains(seen, key)
		if wantNew {
			seen = append(seen, key)
		}
		if number, isNew := index.Of(key); number != slices.Index(seen, key) || isNew != wantNew {
			t.Fatalf("step %d: key %d has number %d, new: %t; seen %v", step, key, number, isNew, seen)
		}
	}
}

func TestFilterAsksOnceOfEachItem(t *testing.T) {
	items := []int{0, 1, 2, 3}
	for mask := range 1 << len(items) {
		var asked []int
		got := Filter(items, func(i int) bool {
			asked = append(asked, i)
			return mask>>i&1 == 1
		})
		want := slices.DeleteFunc(slices.Clone(items), func(i int) bool { return mask>>i&1 == 0 })
		if !slices.Equal(got, want) || !slices.Equal(asked, items) || (got == nil) != (mask == 0) {
			t.Errorf("mask %04b: kept %v, asked of %v", mask, got, asked)
		}
	}
}
