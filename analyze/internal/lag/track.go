package lag

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// Track is a partition's samples with what they show.
type Track struct {
	*Series
	Phases []Phase
	Jumps  []Jump
	Now    Trend // at the end of the evidence
	Owner  Owner // the latest that was seen during the episode; set in a Backlog's tracks
	Delay  Delay // set for a retry topic whose lag is no more than that
}

// Owner is who reads a partition. Any part may be unknown.
type Owner struct {
	Member   string // in a ZooKeeper group, the thread's id
	Name     string // the member, for people
	Process  string
	Host     string
	Consumer *clientlog.Consumer // its side in the logs
}

// Trend is what a partition's lag does.
type Trend int

// The trends, from harmless to worst.
const (
	Unknown  Trend = iota // too few samples to tell
	CaughtUp              // no more than a commit interval behind
	Draining
	Paused   // no commit for a while, though not yet longer than some clients wait
	Standing // far behind, and neither gaining nor losing
	Rising   // lag is deep or grows, in a history that does not show commits
	Growing  // commits move, and slower than the producers
	Frozen   // no commit for several intervals while records wait
)

// Phase is a stretch of one trend.
type Phase struct {
	Trend       Trend
	First, Last Point
	// Since is when the offset of a Frozen or Paused phase was first seen, which may be before records waited.
	Since time.Time
}

// IsStill reports whether nothing was committed during the phase.
func (p Phase) IsStill() bool { return p.Trend == Frozen || p.Trend == Paused }

// Span is when the phase was seen.
func (p Phase) Span() timespan.Span { return timespan.Of(p.First.At, p.Last.At) }

// Phase returns the track's latest phase of one of the trends within a span.
func (t *Track) Phase(span timespan.Span, trends ...Trend) (Phase, bool) {
	for _, phase := range slices.Backward(t.Phases) {
		if slices.Contains(trends, phase.Trend) && span.Overlaps(phase.Span()) {
			return phase, true
		}
	}
	return Phase{}, false
}

// KeepsCommitting reports whether a partition was never seen to stand still, in its turn or out of it.
func (t *Track) KeepsCommitting() bool {
	movesOrIdles := t.Moved() || t.Last.Lag.Value <= SmallLag
	return movesOrIdles && !slices.ContainsFunc(t.Phases, Phase.IsStill)
}

// Names spells partitions out: "orders-0".
func Names(partitions []evidence.Partition) []string {
	var names []string
	for _, partition := range partitions {
		names = append(names, partition.String())
	}
	return names
}

// Partitions returns the tracks' partitions.
func Partitions(tracks []*Track) []evidence.Partition {
	partitions := make([]evidence.Partition, len(tracks))
	for i, track := range tracks {
		partitions[i] = track.Partition
	}
	return partitions
}

// Sum adds up the tracks' lag as last seen.
func Sum(tracks []*Track) evidence.Maybe[int64] {
	var sum evidence.Maybe[int64]
	for _, track := range tracks {
		sum.Value += track.Last.Lag.Value
		sum.Known = sum.Known || track.Last.Lag.Known
	}
	return sum
}
