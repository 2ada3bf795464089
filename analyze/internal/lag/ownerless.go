package lag

import (
	"slices"

	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// Ownerless is a run of samples in which a partition has no owner and no commit, while others have owners.
type Ownerless struct {
	*Track
	First, Last Point
	// Owned is its last sample with an owner before that. Its Row is nil if there was none.
	Owned Point
}

// Span is when the run was seen.
func (o Ownerless) Span() timespan.Span { return timespan.Of(o.First.At, o.Last.At) }

// Ownerless returns, for each partition, its latest run within a span that outlasts a rebalance while records wait.
func (t *Trends) Ownerless(span timespan.Span) []Ownerless {
	var all []Ownerless
	for _, track := range t.TracksWhere(func(t *Track) bool { return t.everOwnerless }) {
		var run, latest Ownerless
		for _, sample := range track.positions {
			switch p := sample.Point(); {
			case hasOwner(*p.Row):
				run = Ownerless{Owned: p}
			case !showsOwners(p.Snapshot):
			case run.Track == nil || p.Committed != run.First.Committed:
				run.Track, run.First, run.Last = track, p, p
			default:
				run.Last = p
				if run.Span().Duration() >= ShortestStall && p.Lag.Value > evidence.MarkerLag && span.Overlaps(run.Span()) {
					latest = run
				}
			}
		}
		if latest.Track != nil {
			all = append(all, latest)
		}
	}
	return all
}

func hasOwner(row evidence.Row) bool { return row.Member() != "" || row.ClientID() != "" }

// showsOwners reports whether a row without an owner has none, in a group that has members and is not rebalancing.
func showsOwners(s *evidence.Snapshot) bool {
	settled := s.State != evidence.StateRebalancing && s.Protocol != evidence.ProtocolZooKeeper
	return settled && slices.ContainsFunc(s.Rows, hasOwner)
}
