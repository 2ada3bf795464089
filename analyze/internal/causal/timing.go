package causal

import (
	"time"

	"github.com/lagmortem/lagmortem/internal/timespan"
)

// recovery is how long trouble may outlast its cause: a rebalance, and the next commit.
const recovery = 15 * time.Second

// Interval holds the moment at which something began. A zero Earliest means "at or before
// Latest", as when a source begins after the trouble did. The zero Interval is unknown.
type Interval struct{ Earliest, Latest time.Time }

// Known reports whether the evidence places the moment in time at all.
func (i Interval) Known() bool { return !i.Latest.IsZero() }

// Timing says when a finding was at work. An unknown time passes every test, as missing evidence rules nothing out.
type Timing struct {
	Onset Interval
	// LastSeen is the last time at which it was seen.
	LastSeen time.Time
	// Over is a time by which it had ended. It is zero if it goes on, or may.
	Over time.Time
	// ActsWithin is how soon after its onset its effects begin. It is 0 for what can be there for long and do no harm.
	ActsWithin time.Duration
}

// surelyAfter reports whether one time is later than another by more than the clocks' error.
func surelyAfter(a, b time.Time) bool {
	return !a.IsZero() && !b.IsZero() && a.Sub(b) > timespan.ClockSkew
}

// precedes reports whether t had begun before the other can have.
func (t Timing) precedes(other Timing) bool { return surelyAfter(other.Onset.Earliest, t.Onset.Latest) }

// starts reports whether the cause was new, and at work, as the effect began.
func (t Timing) starts(effect Timing) bool {
	wasOver := surelyAfter(effect.Onset.Earliest, t.Over)
	wasHarmless := t.ActsWithin > 0 && t.Onset.Known() &&
		surelyAfter(effect.Onset.Earliest, t.Onset.Latest.Add(t.ActsWithin))
	return !effect.precedes(t) && !wasOver && !wasHarmless
}

// sustains reports whether the cause started the effect, and lasted about as long.
func (t Timing) sustains(effect Timing) bool {
	outlasted := !t.Over.IsZero() && surelyAfter(effect.LastSeen, t.Over.Add(recovery))
	return t.starts(effect) && !outlasted
}

// watched is how long the finding is sure to have been at work.
func (t Timing) watched() time.Duration {
	if !t.Onset.Known() || t.LastSeen.IsZero() {
		return 0
	}
	return t.LastSeen.Sub(t.Onset.Latest)
}
