// Package lists holds the slice helpers that the standard library lacks.
package lists

import (
	"cmp"
	"maps"
	"slices"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Median is the middle value, or the upper of the two; zero for no values.
func Median[T cmp.Ordered](values []T) T {
	var none T
	if len(values) == 0 {
		return none
	}
	if !slices.IsSorted(values) { // the steps of a steady pace are, and need no copy
		values = slices.Clone(values)
		slices.Sort(values)
	}
	return values[len(values)/2]
}

// MedianOf is the median of the values that are known.
func MedianOf[T any](items []T, value func(T) evidence.Maybe[float64]) evidence.Maybe[float64] {
	var known []float64
	for _, item := range items {
		if v := value(item); v.Known {
			known = append(known, v.Value)
		}
	}
	return evidence.Maybe[float64]{Value: Median(known), Known: len(known) > 0}
}

// Filter returns the items that pass, in a new slice.
func Filter[T any](items []T, keep func(T) bool) []T {
	// Often all pass, and are then copied in one step.
	passed := 0
	for passed < len(items) && keep(items[passed]) {
		passed++
	}
	kept := append([]T(nil), items[:passed]...)
	for _, item := range items[min(passed+1, len(items)):] {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Only is Filter for a caller that does not change the result: where all items pass, they are not copied.
func Only[T any](items []T, keep func(T) bool) []T {
	for _, item := range items {
		if !keep(item) {
			return Filter(items, keep)
		}
	}
	return slices.Clip(items)
}

// Distinct returns the sorted, non-empty names of the items, each once.
func Distinct[T any](items []T, name func(T) string) []string {
	names := map[string]bool{}
	for _, item := range items {
		names[name(item)] = true
	}
	delete(names, "")
	return SortedKeys(names)
}

// SortedKeys returns a map's keys in order.
func SortedKeys[K cmp.Ordered, V any](m map[K]V) []K { return slices.Sorted(maps.Keys(m)) }

// Series splits readings by the process or interface that they are of, and sorts each by time.
func Series[T any](readings []T, key func(T) string, compare func(a, b T) int) [][]T {
	byKey := map[string][]T{}
	for _, reading := range readings {
		byKey[key(reading)] = append(byKey[key(reading)], reading)
	}
	var all [][]T
	for _, k := range SortedKeys(byKey) {
		slices.SortStableFunc(byKey[k], compare)
		all = append(all, byKey[k])
	}
	return all
}

// WithName adds a name to a sorted list, unless it is there.
func WithName(names []string, name string) []string {
	if i, found := slices.BinarySearch(names, name); !found {
		return slices.Insert(names, i, name)
	}
	return names
}

// First returns up to n items from the start.
func First[T any](items []T, n int) []T { return items[:min(len(items), n)] }

// Most returns the item with the greatest value, and of several such the first. There must be one.
func Most[T any, V cmp.Ordered](items []T, value func(T) V) T {
	best, greatest := items[0], value(items[0])
	for _, item := range items[1:] {
		if v := value(item); cmp.Less(greatest, v) {
			best, greatest = item, v
		}
	}
	return best
}

// Pointers returns a pointer to each item, so that large items can be sorted and filtered without copies.
func Pointers[T any](items []T) []*T {
	pointers := make([]*T, len(items))
	for i := range items {
		pointers[i] = &items[i]
	}
	return pointers
}
