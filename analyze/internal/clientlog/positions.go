package clientlog

import (
	"fmt"

	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Reset is an offset that was out of range, and where the client went instead.
type Reset struct {
	Partition evidence.Partition
	From, To  *Event
}

// Distance is how far ahead the client went. It is negative if it went back.
func (r Reset) Distance() int64 { return r.To.Offset.Value - r.From.Offset.Value }

// Resets pairs each offset that was out of range with the next new position on its partition.
func Resets(events []*Event) []Reset {
	var resets []Reset
	pending := map[evidence.Partition]*Event{}
	for _, e := range lists.Filter(OfKind(events, evidence.OutOfRange, evidence.PositionReset), (*Event).NamesRecord) {
		partition := e.Partitions[0]
		if e.Is(evidence.OutOfRange) {
			pending[partition] = e
		} else if from := pending[partition]; from != nil {
			resets, pending[partition] = append(resets, Reset{partition, from, e}), nil
		}
	}
	return resets
}

// NamesRecord reports whether the event gives a partition and an offset.
func (e *Event) NamesRecord() bool { return e.Offset.Known && len(e.Partitions) > 0 }

// fewestAdvances is more than one batch, which moves the position once however long it takes.
const fewestAdvances = 2

// UncommittedRuns returns, for each client and partition, its last Position events if they
// show the position to advance again and again from one commit.
func UncommittedRuns(events []*Event) [][]*Event {
	positions := lists.Filter(OfKind(events, evidence.Position), (*Event).NamesRecord)
	whose := func(e *Event) string { return fmt.Sprint(e.Partitions[0], " ", e.Stream, " ", e.ClientID) }
	var runs [][]*Event
	for _, series := range lists.Series(positions, whose, InOrder) {
		from, advances := len(series)-1, 0
		for from > 0 && continues(series[from-1], series[from]) {
			if from--; series[from].Offset != series[from+1].Offset {
				advances++
			}
		}
		if advances >= fewestAdvances {
			runs = append(runs, series[from:])
		}
	}
	return runs
}

// continues is false after a commit, and where the position went back, as in a restart or a retry.
func continues(before, after *Event) bool {
	return before.Commit == after.Commit && before.Offset.Value <= after.Offset.Value
}
