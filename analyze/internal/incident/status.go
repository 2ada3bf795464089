package incident

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/membership"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

const (
	// settleTime is how long the evidence must go on without a fault for the trouble to be past.
	settleTime = 20 * time.Second
	// longestCycle caps the wait for another eviction, as some set the poll interval to hours.
	longestCycle = 20 * time.Minute
)

func (ev Evidence) statusOf(t trouble) diagnosis.Status {
	if t.lasts {
		return diagnosis.Ongoing
	}
	if t.open && ev.memberStillHeld(t.Span) {
		return diagnosis.Ongoing // the others may have taken over its partitions, but the fault is still there
	}
	if status, told := ev.statusByOffsets(t); told {
		return status
	}
	cycle := max(min(2*ev.Settings.PollInterval.Duration(), longestCycle), settleTime)
	if ev.watchedUntil(t).Sub(t.To) > cycle && !t.open && len(ev.Trends.Unseen()) == 0 {
		return diagnosis.Resolved
	}
	return diagnosis.Ongoing
}

func (ev Evidence) statusByOffsets(t trouble) (status diagnosis.Status, told bool) {
	trends := ev.Trends
	now := trends.Now()
	// Offsets that were calm before the trouble say nothing about its end.
	outdated := len(trends.Lag) > 0 && now <= lag.Draining && trends.LagSpan().To.Before(t.To.Add(-timespan.ClockSkew))
	if len(trends.Tracks)+len(trends.Lag) == 0 || outdated {
		return "", false
	}
	switch {
	case now == lag.CaughtUp && ev.isPast(t) && !ev.isDueAgain(t.Span):
		return diagnosis.Resolved, true
	case now == lag.Draining && ev.isPast(t):
		return diagnosis.Recovering, true
	}
	return diagnosis.Ongoing, now != lag.Unknown || len(trends.StandingOut()) > 0
}

// isPast reports whether the evidence goes on for a while after the last fault that a log tells of.
func (ev Evidence) isPast(t trouble) bool {
	last := ev.Log.LastFaultWithin(timespan.Span{})
	if t.severity == clientlog.Minor {
		last = timespan.Later(last, t.To)
	}
	return timespan.Later(ev.watchedUntil(t), ev.Trends.LagSpan().To).Sub(last) >= settleTime
}

// watchedUntil is the end of the evidence that would have shown the trouble if it had gone on: the log that told of
// it last, or that of a consumer which was started since. That some other source goes on says nothing.
func (ev Evidence) watchedUntil(t trouble) time.Time {
	signs := lists.Filter(ev.Log.History, func(e *clientlog.Event) bool {
		return e.Severity() != clientlog.Harmless && t.Overlaps(e.Span())
	})
	if len(signs) == 0 {
		if t.inOffsets {
			return ev.Trends.LagSpan().To
		}
		return ev.Span.To
	}
	last := signs[len(signs)-1]
	until := ev.Log.End(last.File)
	for _, consumer := range ev.Log.Consumers {
		if consumer == last.Consumer || !consumer.StartAfter(last.At).IsZero() {
			until = timespan.Later(until, consumer.LogEnd)
		}
	}
	return until
}

// memberStillHeld reports whether a member that was evicted within a span is last seen in its handler.
func (ev Evidence) memberStillHeld(span timespan.Span) bool {
	return slices.ContainsFunc(ev.Members.AllEvictions, func(e *membership.Eviction) bool {
		return span.Holds(e.At) && e.IsAway() && e.Consumer != nil && stacks.StillInHandler(ev.Dumps, e.Consumer, e.At)
	})
}

// isDueAgain reports whether trouble came at intervals, and the evidence ends before the next one would have.
func (ev Evidence) isDueAgain(span timespan.Span) bool {
	var gaps []time.Duration
	var last time.Time
	faults := lists.Filter(ev.Log.History, func(e *clientlog.Event) bool {
		return e.Severity() == clientlog.Major && span.Holds(e.At)
	})
	for _, e := range faults {
		if gap := e.At.Sub(last); !last.IsZero() && gap > max(lag.ShortestStall, ev.Settings.SessionTimeout.Duration()) {
			gaps = append(gaps, gap)
		}
		last = timespan.Later(last, e.End())
	}
	restarted := slices.ContainsFunc(ev.Log.Consumers, func(c *clientlog.Consumer) bool {
		return !c.StartAfter(last).IsZero()
	})
	return len(gaps) >= 2 && !restarted && ev.Span.To.Sub(last) < lists.Median(gaps)
}
