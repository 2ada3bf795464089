package v2

import (
	"slices"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// rowsInPart is worth another core, and still fits into its cache when it is stored.
const rowsInPart = 300

// Parts cuts a set so that its parts, stored one after another, are the set stored.
// A cluster's tables would otherwise be held in their stored form all at once, which is many times their size.
func Parts(set *evidence.Set) []*evidence.Set {
	set = set.Unpacked()
	parts := []*evidence.Set{{Sources: set.Sources}}
	rows := 0
	for _, snapshot := range set.Snapshots {
		rows += 1 + len(snapshot.Rows) + len(snapshot.Members)
	}
	if rows <= rowsInPart {
		return []*evidence.Set{set}
	}
	for snapshots := range slices.Chunk(set.Snapshots, max(1, len(set.Snapshots)*rowsInPart/rows)) {
		parts = append(parts, &evidence.Set{Snapshots: snapshots})
	}
	rest := *set
	rest.Sources, rest.Snapshots = nil, nil
	return append(parts, &rest)
}
