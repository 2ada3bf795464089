package laghistory

import (
	"maps"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
)

// warnIncomplete passes on a server's word that its answer is not whole.
func (h *history) warnIncomplete(server, says string) {
	h.result.Warn("series or points may be missing, so the lag may be higher than shown; " + server + " said: " + format.Excerpt(says))
}

// leaveOut notes a series for the one warning that names all with that reason.
func (h *history) leaveOut(name, reason string) {
	if names := h.unused[reason]; len(names) == 0 || names[len(names)-1] != name {
		h.unused[reason] = append(names, name)
	}
}

func (h *history) warnUnused() {
	for _, reason := range slices.Sorted(maps.Keys(h.unused)) {
		names := slices.Compact(slices.Sorted(slices.Values(h.unused[reason])))
		which, shown := "the", abridge(names)
		if len(shown) < len(names) {
			which = "some" // others of the same prefix may have been
		}
		h.result.Warn(which + " series of " + strings.Join(shown, ", ") + " were not used: " + reason)
	}
}

// abridge cuts sorted names to ever shorter shared prefixes, until they are few enough to read.
func abridge(names []string) []string {
	const readable, most, longestPrefix = 12, 40, 3
	shown := names
	for words := longestPrefix; words > 0 && len(shown) > readable; words-- {
		shown = byPrefix(names, words)
	}
	for i, name := range shown {
		shown[i] = format.Excerpt(name)
	}
	if len(shown) > most {
		return append(shown[:most], "and more")
	}
	return shown
}

func byPrefix(names []string, words int) (shown []string) {
	families := map[string][]string{}
	for _, name := range names {
		parts := strings.SplitAfter(name, "_")
		prefix := strings.Join(parts[:min(words, len(parts))], "")
		families[prefix] = append(families[prefix], name)
	}
	for _, prefix := range slices.Sorted(maps.Keys(families)) {
		if family := families[prefix]; len(family) == 1 {
			shown = append(shown, family[0])
		} else {
			shown = append(shown, prefix+"*")
		}
	}
	return shown
}
