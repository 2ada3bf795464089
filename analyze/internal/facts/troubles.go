package facts

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// weight says how much a sign of trouble proves by itself.
type weight int

const (
	harmless weight = iota
	tentative
	minor // happens in healthy groups too, now and then
	major
)

func (e *Event) weight() weight {
	if e.Is(evidence.DownstreamError) && e.Elsewhere() {
		return harmless
	}
	return weightOf(e.Kind)
}

func weightOf(kind evidence.EventKind) weight {
	switch kind {
	case evidence.PollTimeout, evidence.PollResumed, evidence.SessionExpired, evidence.MemberRejected, evidence.MissedRebalance,
		evidence.InstanceFenced, evidence.ConsumerDied, evidence.OutOfMemory, evidence.OutOfRange:
		return major
	case evidence.CommitFailed, evidence.BadRecord, evidence.HandlerFailed, evidence.DownstreamError, evidence.BrokerUnreachable,
		evidence.AccessDenied, evidence.Throttled, evidence.BackPressure, evidence.UnstableOffsets, evidence.CoordinatorLost:
		return minor
	}
	return harmless
}

// trouble is one or more signs that lie close together in time.
type trouble struct {
	Span
	weight    weight
	signs     int
	inLog     bool
	open      bool // a member went away and was not seen to come back
	lag       bool // offsets show it
	inHandler bool // a record failed
}

func (g *Group) logTroubles() []trouble {
	var troubles []trouble
	for _, e := range g.History {
		if w := e.weight(); w != harmless {
			open := e.Is(evidence.ConsumerDied, evidence.OutOfMemory) && !g.joinedAfter(e)
			signs := e.Times()
			if e.Is(evidence.BrokerUnreachable) && e.Client == evidence.Broker {
				signs *= missedCommits // the group tool gives up only after many tries of its own
			}
			inHandler := e.Is(evidence.HandlerFailed, evidence.BadRecord, evidence.DownstreamError)
			troubles = append(troubles, trouble{Span: e.Span(), weight: w, signs: signs, inLog: true, open: open, inHandler: inHandler})
		}
	}
	for _, e := range g.evictions {
		open := e.Return == nil && e.Restart.IsZero() && !g.replaced(e)
		troubles = append(troubles, trouble{Span: e.Batch().With(e.Restart), weight: major, signs: 1, inLog: true, open: open})
	}
	if seeks := SameOffsetAgain(ofKind(g.History, evidence.Sought)); Occurrences(seeks) >= missedCommits {
		troubles = append(troubles, trouble{Span: SpanOf(seeks), weight: minor, signs: 1, inLog: true})
	}
	if notices := g.HoldingUp(g.History); notices != nil && len(g.Tracks) == 0 {
		troubles = append(troubles, trouble{Span: SpanOf(notices), weight: minor, signs: 1, inLog: true})
	}
	return append(troubles, g.churnTroubles()...)
}

func (g *Group) joinedAfter(e *Event) bool {
	return slices.ContainsFunc(g.History, func(next *Event) bool {
		return next.Is(evidence.Joined, evidence.Assigned) && next.At.After(e.End()) && (next.Consumer == e.Consumer || e.Consumer == nil)
	})
}

// replaced reports whether the group is seen to go on long after an eviction whose end was not logged.
func (g *Group) replaced(e *Eviction) bool {
	after := e.At.Add(g.quietTime())
	return slices.ContainsFunc(g.History, func(next *Event) bool {
		return next.At.After(after) && next.Is(evidence.Subscribed, evidence.GroupStabilized)
	})
}

func (g *Group) lagTroubles() []trouble {
	var troubles []trouble
	for _, track := range g.coursed() {
		for _, spell := range track.Spells {
			t := trouble{Span: spell.Span(), weight: major, lag: true}
			switch spell.Course {
			case Paused:
				t.weight = tentative
			case Draining: // prolongs an episode, and is none by itself
				t.weight = harmless
			}
			troubles = append(troubles, t)
		}
		for _, jump := range track.Jumps {
			troubles = append(troubles, trouble{Span: Span{jump.Before.At, jump.After.At}, weight: major, signs: 1})
		}
		if track.Overshoots() {
			troubles = append(troubles, trouble{Span: Span{track.Last.At, track.Last.At}, weight: major, signs: 1})
		}
		if loss, lost := track.Loss(); lost {
			troubles = append(troubles, trouble{Span: Span{loss.At, loss.At}, weight: major, signs: 1})
		}
	}
	return troubles
}

// mergeTroubles joins signs that follow each other closely, and returns the
// weight of those without a time apart.
func (g *Group) mergeTroubles(signs []trouble) (merged []trouble, untimed weight) {
	slices.SortStableFunc(signs, func(a, b trouble) int { return a.From.Compare(b.From) })
	// Minor signs join an episode and never bridge two, or steady noise would make days into one.
	for _, sign := range signs {
		switch {
		case !sign.Known():
			untimed = max(untimed, sign.weight)
		case sign.weight != minor:
			merged = g.join(merged, sign)
		}
	}
	var noise []trouble
	minors := Filter(signs, func(t trouble) bool { return t.Known() && t.weight == minor })
	for i := range merged {
		// Errors that lead up to a backlog which was there at the first sample, or first seen as it drained, are where it began.
		if merged[i].weight == harmless {
			merged[i].From = g.startOfErrorsBefore(merged[i].From, minors)
		} else if i == 0 && merged[i].lag && merged[i].From.Equal(g.lagSpan().From) {
			merged[i].From = g.startOfErrorsBefore(merged[i].From, Filter(minors, func(t trouble) bool { return t.inHandler }))
		}
	}
	for _, sign := range minors {
		near := slices.IndexFunc(merged, func(t trouble) bool { return t.Widen(g.quietTime(), g.lead()).Overlaps(sign.Span) })
		if near < 0 {
			noise = g.join(noise, sign)
			continue
		}
		merged[near].weight, merged[near].inLog = max(merged[near].weight, minor), true
		merged[near].signs += sign.signs
	}
	merged = append(merged, noise...)
	slices.SortStableFunc(merged, func(a, b trouble) int { return a.From.Compare(b.From) })
	return merged, untimed
}

func (g *Group) startOfErrorsBefore(start time.Time, minors []trouble) time.Time {
	for _, sign := range slices.Backward(minors) {
		if sign.From.Before(start) && start.Sub(sign.To) <= g.quietTime() {
			start = sign.From
		}
	}
	return start
}

func (g *Group) join(merged []trouble, sign trouble) []trouble {
	if len(merged) == 0 {
		return append(merged, sign)
	}
	last := &merged[len(merged)-1]
	// A backlog found later belongs to a member that never came back, unless the group was seen well in between.
	lasts := last.open && sign.lag && !g.calmDuring(Span{last.To, sign.From})
	if sign.From.Sub(last.To) > g.quietTime() && !lasts {
		return append(merged, sign)
	}
	last.Span = last.With(sign.To)
	last.weight, last.signs = max(last.weight, sign.weight), last.signs+sign.signs
	last.inLog, last.open, last.lag = last.inLog || sign.inLog, last.open || sign.open, last.lag || sign.lag
	return merged
}
