package facts

import (
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
)

// Which evidence bears on the episode.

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

// underWay is the span in which a dump or a host's figures show the trouble itself.
func (g *Group) underWay() Span {
	if !g.Window().Known() {
		return Span{}
	}
	span := g.Worsening().With(g.Episode.From).With(g.lastSignWithin(g.Window())).Widen(ClockSkew, ClockSkew)
	for _, e := range g.Evictions {
		span = span.With(e.Restart) // until then it was away, whatever the lag did
	}
	if g.Episode.Status == diagnosis.Ongoing {
		span = span.With(g.scope().To)
	}
	// People often take dumps first. If the first table already shows a backlog, the trouble is older than it.
	if len(g.Lag) > 0 && g.Episode.From.Sub(g.Lag[0].At).Abs() <= ClockSkew && g.Lag[0].Lag > smallLag*int64(max(len(g.Tracks), 1)) {
		const beforeOneView, longest = 15 * time.Minute, 6 * time.Hour
		older := beforeOneView
		if age := g.Age(); age.Known && !age.Value.AtLeast {
			older = age.Value.Duration
		}
		span = span.Widen(min(older, longest), 0)
	}
	return span
}

func (g *Group) narrowToEpisode() {
	scope := g.scope()
	g.Events = Filter(g.History, func(e *Event) bool { return scope.Overlaps(e.Span()) })
	g.Evictions = Filter(g.evictions, func(e *Eviction) bool { return g.Window().Overlaps(e.Span()) })
	if len(g.Evictions) > 0 {
		g.Settings = g.settingsAt(g.Evictions[len(g.Evictions)-1].At)
	} else if g.Episode != nil {
		g.Settings = g.settingsAt(g.Worsening().To)
	}
}
