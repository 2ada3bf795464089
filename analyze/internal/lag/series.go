// Package lag follows each partition's offsets, and judges whether its lag grows, drains or stands still.
//
// Read lines up the samples, Consumed leaves out the topics that the group has given up,
// Judge finds the trends, and Trends.During picks out the partitions that an episode concerns.
package lag

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/timespan"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

const (
	// MarkerLag is what transaction markers, or committing the last offset
	// instead of the next, leave on a partition that is fully read.
	MarkerLag = 2
	// SmallLag is too few records to call a backlog, whatever their age.
	SmallLag = 10
)

// Series is one partition's samples.
type Series struct {
	evidence.Partition
	Points []Point // those with exact times, in order
	Last   Point   // the latest sample, however roughly timed
	// Owned holds the first and the last sample of each owner's time with the partition, in order.
	Owned []Point
	// Uncommitted means that a member owns it and has never committed. Its lag is
	// unknown, and its phases count only the records that came while it was watched.
	Uncommitted bool
	// EndsUntimed means that Last has no exact time, and is known to be later than the samples that have one.
	EndsUntimed bool

	positions []Point // the points that give both offsets
	// These spare most partitions a look at each of their rows, which lie far apart in memory.
	hasDetail, everOwnerless bool
}

// Point is one sample of a partition.
type Point struct {
	At                            time.Time
	Committed, HighWatermark, Lag evidence.Maybe[int64]
	Snapshot                      *evidence.Snapshot
	Row                           *evidence.Row
}

// Detail is what the source knew beyond the two offsets.
func (p Point) Detail() evidence.OffsetsDetail {
	if p.Row == nil || p.Row.Detail() == nil {
		return evidence.OffsetsDetail{}
	}
	return *p.Row.Detail()
}

// Quote points to the row and phases its numbers out, as a row comes without its header.
func (p Point) Quote() cite.Quote {
	var numbers []string
	labels := []string{"committed", "high watermark", "lag", "log start", "last stable offset"}
	values := []evidence.Maybe[int64]{
		p.Row.Committed(), p.Row.HighWatermark(), p.Row.Lag(), p.Detail().LogStart, p.Detail().LastStable,
	}
	for i, value := range values {
		if value.Known {
			numbers = append(numbers, fmt.Sprintf("%s %d", labels[i], value.Value))
		}
	}
	text := p.Row.Partition().String()
	if p.Snapshot.Exact() {
		text += " at " + human.Clock(p.At)
	} else if earliest := p.Snapshot.NotBefore; !earliest.IsZero() {
		text += " at " + human.Clock(earliest) + " or later"
	}
	if status := p.Detail().Status; status != "" {
		numbers = append(numbers, "Burrow's status "+string(status))
	}
	text += ": " + strings.Join(numbers, ", ")
	if p.Row.Text() != "" {
		text = p.Row.Text() + "\n(" + text + ")"
	}
	line := cmp.Or(p.Row.Line(), p.Snapshot.Line)
	return cite.Quote{File: p.Snapshot.File, Line: line, Text: text, Kind: evidence.KindGroupTable}
}

// complete derives the third of a point's numbers from the other two. A commit
// can be read after the high watermark and lie beyond it, which is no lag.
func (p *Point) complete() {
	switch {
	case p.Committed.Known && p.HighWatermark.Known:
		p.Lag = evidence.Known(p.HighWatermark.Value - p.Committed.Value)
	case p.Lag.Known && p.HighWatermark.Known:
		p.Committed = evidence.Known(p.HighWatermark.Value - p.Lag.Value)
	case p.Lag.Known && p.Committed.Known:
		p.HighWatermark = evidence.Known(p.Committed.Value + p.Lag.Value)
	}
	p.Lag.Value = max(p.Lag.Value, 0)
}

// Detailed returns the points, or none if no source knew more of the partition than its offsets.
func (s *Series) Detailed() []Point {
	if !s.hasDetail {
		return nil
	}
	return s.Points
}

// Moved reports whether the committed offset ever changed.
func (s *Series) Moved() bool {
	return slices.ContainsFunc(s.positions, func(p Point) bool { return p.Committed != s.positions[0].Committed })
}

// During returns the points within a span that give both offsets.
func (s *Series) During(span timespan.Span) []Point {
	if !span.Known() {
		return s.positions
	}
	from := sort.Search(len(s.positions), func(i int) bool { return !s.positions[i].At.Before(span.From) })
	to := sort.Search(len(s.positions), func(i int) bool { return s.positions[i].At.After(span.To) })
	return s.positions[from:max(from, to)]
}

// PeakLag is the greatest lag within a span, or the last one seen.
func (s *Series) PeakLag(span timespan.Span) int64 {
	peak := s.Last.Lag.Value
	for _, point := range s.Points {
		if span.Holds(point.At) {
			peak = max(peak, point.Lag.Value)
		}
	}
	return peak
}

func (s *Series) span() timespan.Span {
	if len(s.positions) == 0 {
		return timespan.Span{}
	}
	return timespan.Of(s.positions[0].At, s.positions[len(s.positions)-1].At)
}

// LagAt is the lag in the last sample up to a time that gives both offsets; 0 if there is none.
func (s *Series) LagAt(t time.Time) int64 {
	after := sort.Search(len(s.positions), func(i int) bool { return s.positions[i].At.After(t) })
	if after == 0 {
		return 0
	}
	return s.positions[after-1].Lag.Value
}

// LastMember is the member that was last seen to own the partition.
func (s *Series) LastMember() (member string, owned bool) {
	if len(s.Owned) == 0 {
		return "", false
	}
	return s.Owned[len(s.Owned)-1].Row.Member(), true
}

// spacing is the usual time between samples of the lag; 0 if there are not two.
func (s *Series) spacing() time.Duration {
	points := s.withLag()
	gaps := make([]time.Duration, 0, len(points))
	for i := 1; i < len(points); i++ {
		gaps = append(gaps, points[i].At.Sub(points[i-1].At))
	}
	return lists.Median(gaps)
}

// withLag returns the points that give the lag. They usually all do, and then are not copied.
func (s *Series) withLag() []Point {
	if !slices.ContainsFunc(s.Points, func(p Point) bool { return !p.Lag.Known }) {
		return s.Points
	}
	return lists.Filter(s.Points, func(p Point) bool { return p.Lag.Known })
}

// showsCommits reports whether there are two samples of the offsets to compare.
func (s *Series) showsCommits() bool { return len(s.positions) >= 2 }

// commitIndexes lists the points that show a new committed offset.
func commitIndexes(points []Point) []int {
	moves := make([]int, 0, len(points))
	for i := 1; i < len(points); i++ {
		if points[i].Committed != points[i-1].Committed {
			moves = append(moves, i)
		}
	}
	return moves
}

// GroupIsEmpty reports whether a snapshot shows a group without members. A count of zero
// proves nothing in a rebalance, or from an exporter, which gives it for groups that it can't describe.
func GroupIsEmpty(s *evidence.Snapshot) bool {
	countsNone := s.MemberCount == evidence.Known(0) && s.State != evidence.StateRebalancing && !s.Sampled
	return s.State == evidence.StateEmpty || s.State == evidence.StateDead || countsNone
}
