package facts

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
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
			afterOffsets := len(g.Lag) > 0 && t.From.After(g.lagSpan().To)
			return t.weight == tentative || afterOffsets && t.signs >= missedCommits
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
	case untimed == major, untimed == minor && g.Now() != CaughtUp, g.Now() == Unsure && len(g.lagging()) > 0:
		g.Episode = &Episode{Status: diagnosis.Ongoing, Tentative: untimed == harmless}
		if untimed == harmless && len(g.Lag) > 0 {
			g.Episode.Span = Span{g.Lag[0].At, g.Span.To}
		}
	}
}

func (g *Group) isSignificant(t trouble) bool {
	switch {
	case t.weight == minor:
		pausesCommits := t.lag && t.signs >= missedCommits && g.Now() == Paused
		persists := t.signs >= persistent && (t.lag || !g.calmDuring(t.Span))
		return pausesCommits || persists
	case t.weight != major:
		return false
	case t.signs > 0 || g.statusOf(t) == diagnosis.Ongoing:
		return true
	}
	worsening := g.worseningIn(t.Span)
	// A capture that begins before the consumers do shows a start, not an outage.
	starting := len(g.Censuses) > 0 && g.Censuses[0].Empty() && worsening.From.Sub(g.Censuses[0].At) <= shortestStall
	excused := worsening.Duration() <= deployTime && (starting || g.Redeployed())
	return worsening.Duration() >= briefest && !excused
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
	watched := g.TotalsIn(span.Widen(ClockSkew, ClockSkew))
	if all := g.lagSpan(); all.From.Before(span.From) && all.To.After(span.To) && !g.worseningIn(span).Known() {
		return true
	}
	return len(watched) > 2 && !g.worseningIn(Span{watched[1].At, watched[len(watched)-2].At}).Known()
}

func (g *Group) statusOf(t trouble) diagnosis.Status {
	if t.open && slices.ContainsFunc(g.evictions, func(e *Eviction) bool { return t.Holds(e.At) && g.stillHeld(e) }) {
		return diagnosis.Ongoing // the others may have taken over its partitions, but the fault is still there
	}
	calm := g.Span.To.Sub(t.To)
	cycle := max(2*min(g.Settings.PollInterval.Duration(), 10*time.Minute), 20*time.Second)
	// Offsets that were calm before the trouble say nothing about its end.
	outdated := len(g.Lag) > 0 && g.Now() <= Draining && g.lagSpan().To.Before(t.To.Add(-ClockSkew))
	if len(g.Tracks)+len(g.Lag) > 0 && !outdated {
		troubleIsPast := g.Span.To.Sub(g.lastSignWithin(Span{})) >= 20*time.Second && (t.weight != minor || calm >= 20*time.Second)
		switch now := g.Now(); {
		case now == CaughtUp && troubleIsPast && !g.isDueAgain(t.Span):
			return diagnosis.Resolved
		case now == Draining && troubleIsPast:
			return diagnosis.Recovering
		case now != Unsure || len(g.lagging()) > 0:
			return diagnosis.Ongoing
		}
	}
	if calm > cycle && !t.open {
		return diagnosis.Resolved
	}
	return diagnosis.Ongoing
}

// isDueAgain reports whether trouble came at intervals, and the evidence ends before the next one would have.
func (g *Group) isDueAgain(span Span) bool {
	var gaps []time.Duration
	var last time.Time
	for _, e := range Filter(g.History, func(e *Event) bool { return e.weight() == major && span.Holds(e.At) }) {
		if gap := e.At.Sub(last); !last.IsZero() && gap > max(shortestStall, g.Settings.SessionTimeout.Duration()) {
			gaps = append(gaps, gap)
		}
		last = later(last, e.End())
	}
	restarted := slices.ContainsFunc(g.Consumers, func(c *Consumer) bool { return !c.startAfter(last).IsZero() })
	return len(gaps) >= 2 && !restarted && g.Span.To.Sub(last) < Median(gaps)
}

// lastSignWithin is when a log last told of serious trouble.
func (g *Group) lastSignWithin(span Span) time.Time {
	for _, e := range slices.Backward(g.History) {
		if weightOf(e.Kind) == major && span.Holds(e.At) {
			return e.End()
		}
	}
	return time.Time{}
}
