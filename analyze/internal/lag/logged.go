package lag

import (
	"slices"

	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// What the offsets in a client's own log amount to.

// OutlastsAnyCommit reports whether a run of positions went without a commit for longer than any client does by habit.
// A client that never committed may keep its offsets elsewhere.
func OutlastsAnyCommit(run []*clientlog.Event) bool {
	return run[0].Commit.Known && clientlog.SpanOf(run).Duration() > 2*LongestCommitInterval
}

// WithoutMarkerResets leaves out the offsets that were out of range by no more than a transaction marker, which is no record.
func WithoutMarkerResets(events []*clientlog.Event) []*clientlog.Event {
	harmless := lists.Filter(clientlog.Resets(events), func(r clientlog.Reset) bool {
		return r.Distance() > 0 && r.Distance() <= evidence.MarkerLag
	})
	if len(harmless) == 0 {
		return events
	}
	return lists.Filter(events, func(e *clientlog.Event) bool {
		return !e.Is(evidence.OutOfRange) || !slices.ContainsFunc(harmless, func(r clientlog.Reset) bool {
			return e.NamesRecord() && e.Partitions[0] == r.Partition && e.Offset == r.From.Offset
		})
	})
}
