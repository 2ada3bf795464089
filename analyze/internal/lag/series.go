// Package lag follows each partition's offsets, and judges whether its lag grows, drains or stands still.
//
// Read lines up the samples, Consumed leaves out the topics that the group has given up,
// Judge finds the trends, and Trends.During picks out the partitions that an episode concerns.
package lag

import (
	"iter"
	"slices"
	"sort"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// SmallLag is too few records to call a backlog, whatever their age.
const SmallLag = 10

// Series is one partition's samples.
type Series struct {
	evidence.Partition
	Samples []Sample // those with exact times, in order
	Last    Point    // the latest sample, however roughly timed
	// Owned holds the first and the last sample of each owner's time with the partition, in order.
	Owned []Point
	// Uncommitted means that a member owns it and has never committed. Its lag is
	// unknown, and its phases count only the records that came while it was watched.
	Uncommitted bool
	// EndsUntimed means that Last has no exact time, and is known to be later than the samples that have one.
	EndsUntimed bool

	positions []Sample // those that give both offsets
	// These spare most partitions a look at each of their rows, which lie far apart in memory.
	hasDetail, everOwnerless bool

	pace pace
}

// Detailed returns the samples, or none if no source knew more of the partition than its offsets.
func (s *Series) Detailed() []Sample {
	if !s.hasDetail {
		return nil
	}
	return s.Samples
}

// Moved reports whether the committed offset ever changed.
func (s *Series) Moved() bool {
	return slices.ContainsFunc(s.positions, func(p Sample) bool { return p.Committed() != s.positions[0].Committed() })
}

// During returns the samples within a span that give both offsets.
func (s *Series) During(span timespan.Span) []Sample { return within(s.positions, span, Sample.At) }

// within returns those of some items in time order that a span may hold.
func within[T any](items []T, span timespan.Span, at func(T) time.Time) []T {
	if !span.Known() {
		return items
	}
	from := sort.Search(len(items), func(i int) bool { return !at(items[i]).Before(span.From) })
	to := sort.Search(len(items), func(i int) bool { return at(items[i]).After(span.To) })
	return items[from:max(from, to)]
}

// PeakLag is the greatest lag within a span, or the last one seen.
func (s *Series) PeakLag(span timespan.Span) int64 {
	peak := s.Last.Lag.Value
	for _, sample := range within(s.Samples, span, Sample.At) {
		peak = max(peak, sample.Lag().Value)
	}
	return peak
}

func (s *Series) span() timespan.Span {
	if len(s.positions) == 0 {
		return timespan.Span{}
	}
	return timespan.Of(s.positions[0].At(), s.positions[len(s.positions)-1].At())
}

// LagAt is the lag in the last sample up to a time that gives both offsets; 0 if there is none.
func (s *Series) LagAt(t time.Time) int64 {
	after := sort.Search(len(s.positions), func(i int) bool { return s.positions[i].At().After(t) })
	if after == 0 {
		return 0
	}
	return s.positions[after-1].Lag().Value
}

// LastMember is the member that was last seen to own the partition.
func (s *Series) LastMember() (member string, owned bool) {
	if len(s.Owned) == 0 {
		return "", false
	}
	return s.Owned[len(s.Owned)-1].Row.Member(), true
}

// withLag returns the samples that give the lag.
func (s *Series) withLag() []Sample {
	return lists.Only(s.Samples, func(p Sample) bool { return p.Lag().Known })
}

// showsCommits reports whether there are two samples of the offsets to compare.
func (s *Series) showsCommits() bool { return len(s.positions) >= 2 }

// commitIndexes yields those of the samples that show a new committed offset.
func commitIndexes(points []Sample) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := 1; i < len(points); i++ {
			if points[i].Committed() != points[i-1].Committed() && !yield(i) {
				return
			}
		}
	}
}

// GroupIsEmpty reports whether a snapshot shows a group without members. A count of zero
// proves nothing in a rebalance, or from an exporter, which gives it for groups that it can't describe.
func GroupIsEmpty(s *evidence.Snapshot) bool {
	countsNone := s.MemberCount == evidence.Known(0) && s.State != evidence.StateRebalancing && !s.Sampled
	return s.State == evidence.StateEmpty || s.State == evidence.StateDead || countsNone
}
