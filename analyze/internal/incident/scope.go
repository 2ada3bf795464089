package incident

import (
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/config"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/membership"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// Which evidence bears on an incident. The methods take a nil Incident for none, and then cover all of time.

// quietTime is the calm that separates two episodes. A member that is evicted
// again and again is quiet for an interval or two in between.
func quietTime(s config.Settings) time.Duration {
	return min(max(3*s.PollInterval.Duration(), 2*time.Minute), time.Hour)
}

// Lead is how long before its first sign an episode's cause may be logged, or after its last one its end.
func Lead(s config.Settings) time.Duration {
	return min(max(s.PollInterval.Duration(), 30*time.Second), 10*time.Minute)
}

// Window is the incident's span. It is unknown if there is no incident.
func (i *Incident) Window() evidence.Maybe[timespan.Span] {
	if i == nil {
		return evidence.Maybe[timespan.Span]{}
	}
	return evidence.Known(i.Span)
}

// Worsening is the part of the incident in which partitions stood still or lost ground, or else all of it.
func (i *Incident) Worsening(trends *lag.Trends) timespan.Span {
	if span := trends.WorseningIn(i.Window().Value); span.Known() {
		return span
	}
	return i.Window().Value
}

// Scope is the span in which evidence bears on the incident.
func (i *Incident) Scope(s config.Settings) timespan.Span {
	if i != nil && i.Status == diagnosis.Ongoing {
		// Dumps and host figures are often taken a while after the last table.
		return i.Widen(quietTime(s), time.Hour)
	}
	return i.Window().Value.Widen(quietTime(s), Lead(s))
}

// UnderWay is the span in which a dump or a host's figures show the trouble itself.
func (i *Incident) UnderWay(
	log *clientlog.Log, trends *lag.Trends, evictions []*membership.Eviction, s config.Settings,
) timespan.Span {
	if i == nil || !i.Known() {
		return timespan.Span{}
	}
	span := i.Worsening(trends).With(i.From).With(log.LastFaultWithin(i.Span)).Widen(timespan.ClockSkew, timespan.ClockSkew)
	for _, e := range evictions {
		span = span.With(e.Restart) // until then it was away, whatever the lag did
	}
	if i.Status == diagnosis.Ongoing {
		span = span.With(i.Scope(s).To)
	}
	return span.Widen(i.timeBeforeOffsets(trends), 0)
}

// timeBeforeOffsets is how much older the trouble is than a first table that already shows a backlog.
// People often take dumps first.
func (i *Incident) timeBeforeOffsets(trends *lag.Trends) time.Duration {
	const (
		usual   = 15 * time.Minute // to take dumps and then a table
		longest = 6 * time.Hour    // an older dump is of another day's trouble
	)
	if len(trends.Lag) == 0 {
		return 0
	}
	first := trends.Lag[0]
	if i.From.Sub(first.At).Abs() > timespan.ClockSkew || first.Lag <= lag.SmallLag*int64(max(len(trends.Tracks), 1)) {
		return 0
	}
	if age := trends.Age(); age.Known && !age.Value.AtLeast {
		return min(age.Value.Duration, longest)
	}
	return usual
}
