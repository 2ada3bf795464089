package facts

import (
	"slices"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Jump is a committed offset that was moved rather than consumed up to.
type Jump struct {
	Before, After Point
	// Inferred means that only its size tells it from consumption.
	Inferred bool
}

// findJumps notes commits that went back, and backlogs that vanished while the
// group had no members to consume them.
func (g *Group) findJumps() {
	// Users of assign() commit from an empty group all the time.
	joins := g.HadMembers()
	for _, track := range g.Tracks {
		moves := commitIndexes(track.positions)
		unowned := Filter(moves, func(i int) bool {
			return isEmpty(track.positions[i-1].Snapshot) && isEmpty(track.positions[i].Snapshot)
		})
		for k, i := range moves {
			before, after := track.positions[i-1], track.positions[i]
			step := after.Committed.Value - before.Committed.Value
			// Once only, as a group that is empty at every look may still work in between.
			byNobody := joins && slices.Equal(unowned, []int{i}) && !g.joinedWithin(Span{before.At, after.At})
			if step < -smallLag || step > smallLag && byNobody {
				track.Jumps = append(track.Jumps, Jump{Before: before, After: after})
			} else if track.leaps(moves, k) {
				track.Jumps = append(track.Jumps, Jump{Before: before, After: after, Inferred: true})
			}
		}
	}
}

// leaps reports whether move k is far faster than those on both sides of it,
// all made with a backlog by one member. A cure would keep the new pace.
func (t *Track) leaps(moves []int, k int) bool {
	const neighbours, factor = 3, 20
	if k <= neighbours || k+neighbours >= len(moves) {
		return false
	}
	pace := func(k int) float64 {
		a, b := t.positions[moves[k-1]], t.positions[moves[k]]
		return float64(b.Committed.Value-a.Committed.Value) / b.At.Sub(a.At).Seconds()
	}
	for other := k - neighbours; other <= k+neighbours; other++ {
		sameOwner := t.positions[moves[other]].Row.Member == t.positions[moves[k]].Row.Member
		if other != k && (factor*pace(other) > pace(k) || !sameOwner || !t.behindAt(moves[other])) {
			return false
		}
	}
	return true
}

func (g *Group) joinedWithin(span Span) bool {
	return slices.ContainsFunc(g.History, func(e *Event) bool { return e.Is(evidence.Joined) && span.Holds(e.At) })
}

// Loss returns the last view in which records had been deleted before they were committed.
func (t *Track) Loss() (Point, bool) {
	lost := func(p Point) bool {
		return p.Committed.Known && p.Detail().LogStart.Known && p.Detail().LogStart.Value > p.Committed.Value
	}
	for _, point := range slices.Backward(t.Points) {
		if lost(point) {
			return point, true
		}
	}
	return t.Last, lost(t.Last)
}

// Overshoots reports whether the committed offset lies far past the end of the
// log. A little is only the two being read at different moments.
func (t *Track) Overshoots() bool {
	const beyondDoubt = 1000
	committed, end := t.Last.Committed, t.Last.HighWatermark.Value
	if !t.Last.Lag.Known || t.Last.Snapshot.Sampled || committed.Value-end <= min(beyondDoubt, max(end, smallLag)) {
		return false
	}
	views := t.positions
	return len(views) < 2 || views[0].Committed.Value > end || views[len(views)-2].Committed == committed
}
