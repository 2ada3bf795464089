package anonymize

import (
	"slices"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// A cluster's tables are most of the work, and say the same names over and over.

// withoutRepeats keeps, of the rows and tables that differ only in their numbers, the first. It has all of the set's names.
func withoutRepeats(set *evidence.Set) *evidence.Set {
	type heading struct {
		evidence.Subject
		text, group, assignor string
	}
	headings, places := map[heading]bool{}, map[evidence.RowPlace]bool{}
	distinct := *set
	distinct.Snapshots = nil
	for _, snapshot := range set.Snapshots {
		var rows []evidence.Row
		for _, row := range snapshot.Rows {
			if !places[row.Place()] {
				rows, places[row.Place()] = append(rows, row), true
			}
		}
		key := heading{snapshot.Subject, snapshot.Text, snapshot.Group, snapshot.Assignor}
		if snapshot.Rows = rows; !headings[key] || len(rows)+len(snapshot.Members) > 0 {
			distinct.Snapshots, headings[key] = append(distinct.Snapshots, snapshot), true
		}
	}
	return &distinct
}

// rowsInPart is enough work to be worth another core.
const rowsInPart = 2000

// partsOf cuts a set so that its parts, stored one after another, are the set stored.
func partsOf(set *evidence.Set) []*evidence.Set {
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
