// Package nearest finds what a mistyped name was meant to be.
package nearest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Name returns the nearest of the names, if it is near enough to be worth suggesting.
func Name(typed string, names []string) (string, bool) {
	if len(names) == 0 {
		return "", false
	}
	best := Ranked(typed, names)[0]
	slips := min(max(len(plain(typed))/3, 2), 3) // Two swapped letters are 2 edits, and a long name may have one more.
	if distance(typed, best) > slips {
		return "", false
	}
	return best, true
}

// Ranked returns the names, nearest first. Those that are equally near keep their order.
func Ranked(typed string, names []string) []string {
	return slices.SortedStableFunc(slices.Values(names), func(a, b string) int {
		return cmp.Compare(distance(typed, a), distance(typed, b))
	})
}

// distance counts edits. Part of a name, or a name under a framework's prefix, counts as one small slip.
func distance(typed, name string) int {
	typed, name = plain(typed), plain(name)
	edits := levenshtein.ComputeDistance(typed, name)
	if len(typed) > 2 && strings.Contains(name, typed) || strings.HasSuffix(typed, "."+name) {
		return min(edits, 2)
	}
	return edits
}

var separators = strings.NewReplacer("-", ".", "_", ".")

// plain drops what people vary freely: case, the kind of separator, and a flag's dashes.
func plain(name string) string {
	return separators.Replace(strings.ToLower(strings.TrimLeft(name, "-")))
}
