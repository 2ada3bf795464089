package lag

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// Jump is a committed offset that was moved rather than consumed up to.
type Jump struct {
	Before, After Point
	// Inferred means that only its size tells it from consumption.
	Inferred bool
}

// findJumps finds commits that went back, and backlogs that vanished while the group had no members to consume them.
func findJumps(s *Series, consumers Consumers) []Jump {
	var jumps []Jump
	moves := slices.AppendSeq(make([]int, 0, len(s.positions)), commitIndexes(s.positions))
	unowned := lists.Filter(moves, func(i int) bool {
		return GroupIsEmpty(s.positions[i-1].Snapshot()) && GroupIsEmpty(s.positions[i].Snapshot())
	})
	for k, i := range moves {
		before, after := s.positions[i-1], s.positions[i]
		step := after.Committed().Value - before.Committed().Value
		// Once only, as a group that is empty at every look may still work in between.
		byNobody := consumers.Join && slices.Equal(unowned, []int{i}) &&
			!consumers.Log.JoinedWithin(timespan.Of(before.At(), after.At()))
		switch {
		case step < -SmallLag, step > SmallLag && byNobody:
			jumps = append(jumps, Jump{Before: before.Point(), After: after.Point()})
		case s.leaps(moves, k):
			jumps = append(jumps, Jump{Before: before.Point(), After: after.Point(), Inferred: true})
		}
	}
	return jumps
}

// leaps reports whether move k is far faster than those on both sides of it,
// all made with a backlog by one member. A cure would keep the new pace.
func (s *Series) leaps(moves []int, k int) bool {
	const neighbours, factor = 3, 20
	if k <= neighbours || k+neighbours >= len(moves) {
		return false
	}
	rate := func(k int) float64 { return commitRateBetween(s.positions[moves[k-1]], s.positions[moves[k]]) }
	for other := k - neighbours; other <= k+neighbours; other++ {
		farSlower := s.behindAt(moves[other]) && factor*rate(other) <= rate(k) &&
			s.positions[moves[other]].Row().Member() == s.positions[moves[k]].Row().Member()
		if other != k && !farSlower {
			return false
		}
	}
	return true
}

// Loss returns the last sample in which records had been deleted before they were committed. The last
// offset or two of a partition that was fully read are never committed, and expire like any other.
func (s *Series) Loss() (Point, bool) {
	lost := func(p Point) bool {
		return p.Committed.Known && p.Detail().LogStart.Known && p.Detail().LogStart.Value-p.Committed.Value > evidence.MarkerLag
	}
	for _, sample := range slices.Backward(s.Detailed()) {
		if point := sample.Point(); lost(point) {
			return point, true
		}
	}
	return s.Last, lost(s.Last)
}

// Overshoots reports whether the committed offset lies far past the end of the
// log. A little is only the two being read at different moments.
func (s *Series) Overshoots() bool {
	const beyondDoubt = 1000
	committed, end := s.Last.Committed, s.Last.HighWatermark.Value
	if !s.Last.Lag.Known || s.Last.Snapshot.Sampled || committed.Value-end <= min(beyondDoubt, max(end, SmallLag)) {
		return false
	}
	samples := s.positions
	return len(samples) < 2 || samples[0].Committed().Value > end || samples[len(samples)-2].Committed() == committed
}

// UntilLogStartPasses is how soon the start of the log will reach the committed offset, if it is seen to close in.
func (s *Series) UntilLogStartPasses() evidence.Maybe[time.Duration] {
	points := lists.Filter(s.positions, func(p Sample) bool { return s.hasDetail && p.Detail().LogStart.Known })
	if len(points) < 2 {
		return evidence.Maybe[time.Duration]{}
	}
	margin := func(p Sample) float64 { return float64(p.Committed().Value - p.Detail().LogStart.Value) }
	first, last := points[0], points[len(points)-1]
	closed := margin(first) - margin(last)
	if closed <= 0 || last.Detail().LogStart == first.Detail().LogStart {
		return evidence.Maybe[time.Duration]{}
	}
	return evidence.Known(human.Seconds(max(margin(last), 0) / closed * last.At().Sub(first.At()).Seconds()))
}
