package facts

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Episode is one stretch of trouble. Its span is unknown if the evidence has no times.
type Episode struct {
	Span
	Status diagnosis.Status
	// Tentative means that only a pause in commits suggests it, which some clients make by habit.
	Tentative bool
	// Earlier lists the significant episodes before this one.
	Earlier []Span
}

// weight says how much a sign of trouble proves by itself.
type weight int

const (
	harmless weight = iota
	tentative
	minor // happens in healthy groups too, now and then
	major
)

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
	weight weight
	signs  int
	inLog  bool
	open   bool // a member went away and was not seen to come back
	lag    bool // offsets show it
}

const (
	// briefest is the shortest past backlog that is worth a postmortem when no log tells of a fault.
	briefest = 20 * time.Second
	// deployTime is how long a rolling restart may hold up a group without being an incident.
	deployTime = 5 * time.Minute
	// persistent is the number of minor signs that are no longer chance.
	persistent = 10
)

// Window is the span that rules look at: the episode's, or all of time.
func (g *Group) Window() Span {
	if g.Episode == nil {
		return Span{}
	}
	return g.Episode.Span
}

// quietTime is the calm that separates two episodes. A member that is evicted
// again and again is quiet for an interval or two in between.
func (g *Group) quietTime() time.Duration {
	return min(max(3*g.Settings.PollInterval.Duration(), 2*time.Minute), time.Hour)
}

func (g *Group) findEpisode() {
	timed, untimed := g.mergeTroubles(append(g.logTroubles(), g.lagTroubles()...))
	significant := Filter(timed, g.isSignificant)
	if len(significant) == 0 && g.Now() != CaughtUp {
		significant = Filter(timed, func(t trouble) bool { return t.weight == tentative || t.inLog && !g.calmDuring(t.Span) })
	}
	if len(significant) == 0 {
		// Offsets can't vouch for what came after them.
		significant = Filter(timed, func(t trouble) bool {
			return t.weight == tentative || t.signs >= missedCommits && len(g.Lag) > 0 && t.From.After(g.Lag[len(g.Lag)-1].At)
		})
	}
	switch {
	case len(significant) > 0:
		latest := significant[len(significant)-1]
		g.Episode = &Episode{Span: latest.Span, Status: g.statusOf(latest), Tentative: latest.weight == tentative}
		for _, before := range significant[:len(significant)-1] {
			g.Episode.Earlier = append(g.Episode.Earlier, before.Span)
		}
		if g.Episode.Status != diagnosis.Resolved {
			g.Episode.Span = g.Episode.With(g.Span.To)
		}
	case untimed == major, untimed == minor && g.Now() != CaughtUp, g.Now() == Unsure && len(g.Lagging()) > 0:
		g.Episode = &Episode{Status: diagnosis.Ongoing, Tentative: untimed == harmless}
		if untimed == harmless && len(g.Lag) > 0 {
			g.Episode.Span = Span{g.Lag[0].At, g.Span.To}
		}
	}
}

func (g *Group) logTroubles() []trouble {
	var troubles []trouble
	for _, e := range g.History {
		if w := weightOf(e.Kind); w != harmless {
			open := e.Is(evidence.ConsumerDied, evidence.OutOfMemory) && !g.joinedAfter(e)
			signs := max(e.Count, 1)
			if e.Is(evidence.BrokerUnreachable) && e.Client == evidence.Broker {
				signs *= missedCommits // the group tool gives up only after many tries of its own
			}
			troubles = append(troubles, trouble{Span: Span{e.At, e.End()}, weight: w, signs: signs, inLog: true, open: open})
		}
	}
	for _, e := range g.evictions {
		open := e.Return == nil && e.Restart.IsZero() && !g.replaced(e)
		troubles = append(troubles, trouble{Span: e.Batch().With(e.Restart), weight: major, signs: 1, inLog: true, open: open})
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
	for _, sign := range Filter(signs, func(t trouble) bool { return t.Known() && t.weight == minor }) {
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

func (g *Group) isSignificant(t trouble) bool {
	switch {
	case t.weight == minor:
		return t.lag && t.signs >= missedCommits && g.Now() == Paused || t.signs >= persistent && (t.lag || !g.calmDuring(t.Span))
	case t.weight != major:
		return false
	case t.signs > 0 || g.statusOf(t) == diagnosis.Ongoing:
		return true
	}
	worsening := g.worseningIn(t.Span)
	// A capture that begins before the consumers do shows a start, not an outage.
	starting := len(g.Censuses) > 0 && g.Censuses[0].Empty() && worsening.From.Sub(g.Censuses[0].At) <= shortestStall
	return worsening.Duration() >= briefest && (worsening.Duration() > deployTime || !g.Redeployed() && !starting)
}

// Worsening is the part of the episode in which partitions stood still or lost ground.
func (g *Group) Worsening() Span {
	if span := g.worseningIn(g.Window()); span.Known() {
		return span
	}
	return g.Window()
}

func (g *Group) worseningIn(window Span) Span {
	var span Span
	for _, track := range g.coursed() {
		for _, spell := range track.Spells {
			if spell.Course != Draining && window.Overlaps(spell.Span()) {
				span = span.With(spell.First.At).With(spell.Last.At)
			}
		}
	}
	return span
}

// calmDuring reports whether offsets were watched within a span and showed no trouble.
func (g *Group) calmDuring(span Span) bool {
	watched := Filter(g.Lag, func(t Total) bool { return span.Widen(ClockSkew, ClockSkew).Holds(t.At) })
	inside := len(g.Lag) > 1 && g.Lag[0].At.Before(span.From) && g.Lag[len(g.Lag)-1].At.After(span.To)
	return inside && !g.worseningIn(span).Known() || len(watched) > 2 && !g.worseningIn(Span{watched[1].At, watched[len(watched)-2].At}).Known()
}

func (g *Group) statusOf(t trouble) diagnosis.Status {
	calm := g.Span.To.Sub(t.To)
	cycle := max(2*min(g.Settings.PollInterval.Duration(), 10*time.Minute), 20*time.Second)
	// Offsets that were calm before the trouble say nothing about its end.
	if len(g.Tracks)+len(g.Lag) > 0 && (len(g.Lag) == 0 || g.Now() > Draining || !g.Lag[len(g.Lag)-1].At.Before(t.To.Add(-ClockSkew))) {
		troubleIsPast := g.Span.To.Sub(g.lastSign()) >= 20*time.Second && (t.weight != minor || calm >= 20*time.Second)
		switch now := g.Now(); {
		case now == CaughtUp && troubleIsPast:
			return diagnosis.Resolved
		case now == Draining && troubleIsPast:
			return diagnosis.Recovering
		case now != Unsure || len(g.Lagging()) > 0:
			return diagnosis.Ongoing
		}
	}
	if calm > cycle && !t.open {
		return diagnosis.Resolved
	}
	return diagnosis.Ongoing
}

// lastSign is when a log last told of serious trouble.
func (g *Group) lastSign() time.Time {
	for _, e := range slices.Backward(g.History) {
		if weightOf(e.Kind) == major {
			return e.End()
		}
	}
	return time.Time{}
}

// lead is how long before its first sign an episode's cause may be logged, or after its last one its end.
func (g *Group) lead() time.Duration {
	return min(max(g.Settings.PollInterval.Duration(), 30*time.Second), 10*time.Minute)
}

// scope is the span in which evidence bears on the episode.
func (g *Group) scope() Span {
	if g.Episode != nil && g.Episode.Status == diagnosis.Ongoing {
		// Dumps and host figures are often taken a while after the last table.
		return g.Window().Widen(g.quietTime(), time.Hour)
	}
	return g.Window().Widen(g.quietTime(), g.lead())
}

func (g *Group) narrowToEpisode() {
	scope := g.scope()
	g.Events = Filter(g.History, func(e *Event) bool { return scope.Overlaps(Span{e.At, e.End()}) })
	g.Evictions = Filter(g.evictions, func(e *Eviction) bool { return g.Window().Overlaps(Span{e.At, e.End()}) })
	if len(g.Evictions) > 0 {
		g.Settings = g.settingsAt(g.Evictions[len(g.Evictions)-1].At)
	} else if g.Episode != nil {
		g.Settings = g.settingsAt(g.Worsening().To)
	}
}
