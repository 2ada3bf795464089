package anonymize

import "github.com/lagmortem/lagmortem/internal/evidence"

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
