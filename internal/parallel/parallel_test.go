package parallel

import (
	"slices"
	"sync/atomic"
	"testing"
)

func TestEachItemIsConvertedOnceAndKeepsItsPlace(t *testing.T) {
	for count := range 40 {
		for _, size := range []int{1, 3, 16} {
			var items, want []int
			for i := range count {
				items, want = append(items, i), append(want, i*i)
			}
			var calls atomic.Int64
			got := MapBatches(items, size, func(i int) int {
				calls.Add(1)
				return i * i
			})
			if !slices.Equal(got, want) || calls.Load() != int64(count) {
				t.Errorf("%d items in batches of %d: %v after %d calls", count, size, got, calls.Load())
			}
		}
	}
}
