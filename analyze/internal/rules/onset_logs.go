package rules

import (
	"regexp"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/membership"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// When a fault began and ended, as logs show it.

const (
	// longestTimeout is how long a call may have hung before it is logged as timed out: a producer's default.
	longestTimeout = 2 * time.Minute
	// promptly is how soon errors that hold a consumer up show in its offsets.
	promptly = 10 * time.Second
)

var timedOut = regexp.MustCompile(`(?i)timed?[ -_]?out|deadline|expir`)

// errorTiming times a run of errors, which are in order.
func errorTiming(g *episode.Episode, errors []*clientlog.Event) causal.Timing {
	first := errors[0]
	var lead time.Duration
	if first.Reason == evidence.TimedOut || timedOut.MatchString(first.Detail+first.Text) {
		lead = longestTimeout
	}
	timing := loggedTiming(g, errors, lead)
	if !timing.Onset.Known() {
		return timing
	}
	// Errors that a group lives with are not what stops it, unless they have become far more frequent.
	if clientlog.Occurrences(errors) >= retries {
		timing.ActsWithin = max(promptly, 2*usualGap(errors))
		timing.Onset.Latest = timespan.Later(timing.Onset.Latest, lastRise(errors))
	}
	return timing
}

// loggedTiming is for lines that may be logged up to lead after what they tell of began.
func loggedTiming(g *episode.Episode, events []*clientlog.Event, lead time.Duration) causal.Timing {
	first, span := events[0], clientlog.SpanOf(events)
	if first.At.IsZero() {
		return causal.Timing{}
	}
	timing := causal.Timing{Onset: causal.Interval{Earliest: first.At.Add(-lead), Latest: first.At}, LastSeen: span.To}
	if first.Bystander() {
		timing.Onset.Earliest = first.At
	} else if worked := lastWorkBefore(g, first.Consumer, first.At); first.OnPollThread() && first.Client == "" {
		timing.Onset.Earliest = timespan.Later(timing.Onset.Earliest, worked) // the call began after that
	}
	// A log that begins with them says nothing of the time before.
	if first.At.Sub(g.LogStart(first.Stream)) <= max(2*usualGap(events), timespan.ClockSkew) {
		timing.Onset.Earliest = time.Time{}
	}
	if worked := firstWorkAfter(g, events[len(events)-1].Consumer, span.To); !worked.IsZero() {
		timing.Over = timespan.Later(worked, span.To.Add(2*longestGap(events)))
	}
	return timing
}

// evictionTiming begins within the first half of the first batch that overran: what came later is not why it did.
func evictionTiming(g *episode.Episode, evictions []*membership.Eviction) causal.Timing {
	first, last := evictions[0], evictions[len(evictions)-1]
	if first.At.IsZero() {
		return causal.Timing{}
	}
	onset := causal.Interval{Earliest: first.Batch().From, Latest: first.At.Add(-first.Limit / 2)}
	if g.Settings.PollInterval.Assumed() {
		onset.Latest = first.At // the true limit may be far shorter
	}
	timing := causal.Timing{Onset: onset, LastSeen: last.End()}
	if !slices.ContainsFunc(evictions, func(e *membership.Eviction) bool { return !e.CameBack() }) {
		// Its next batch may be on its way to overrun too.
		timing.Over = last.Batch().To.Add(max(last.Limit, 2*longestGap(evictionEvents(evictions))))
	}
	return timing
}

// gaps returns the times between events, taking folded repeats to be spread evenly.
func gaps(events []*clientlog.Event) []time.Duration {
	var all []time.Duration
	for i, e := range events {
		if e.Times() > 1 {
			all = append(all, e.Span().Duration()/time.Duration(e.Times()-1))
		}
		if i > 0 && e.At.After(events[i-1].End()) {
			all = append(all, e.At.Sub(events[i-1].End()))
		}
	}
	return all
}

func usualGap(events []*clientlog.Event) time.Duration { return lists.Median(gaps(events)) }

func longestGap(events []*clientlog.Event) time.Duration { return slices.Max(append(gaps(events), 0)) }

// lastRise is when errors last became far more frequent than they had been; zero if they never did.
func lastRise(errors []*clientlog.Event) time.Time {
	span, total := clientlog.SpanOf(errors), clientlog.Occurrences(errors)
	var rise time.Time
	before, steepest := 0, float64(clientlog.SamePace)
	for _, e := range errors {
		// The time after is padded, or any few errors at the very end would make a rise.
		paceBefore := float64(before) / max(e.At.Sub(span.From).Seconds(), 1)
		paceAfter := float64(total-before) / (span.To.Sub(e.At) + promptly).Seconds()
		if before > 0 && total-before >= retries && paceAfter > steepest*paceBefore {
			rise, steepest = e.At, paceAfter/paceBefore
		}
		before += e.Times()
	}
	return rise
}

// signsOfWork are what a consumer logs only when it gets on.
var signsOfWork = []evidence.EventKind{evidence.Assigned, evidence.Committed}

// lastWorkBefore is when a consumer was last seen to get on; zero if it never was. A nil consumer stands for any.
func lastWorkBefore(g *episode.Episode, c *clientlog.Consumer, t time.Time) time.Time {
	if t.Before(g.Span.From) {
		return time.Time{}
	}
	last := timespan.Earlier(g.WorkOf(c, timespan.Of(g.Span.From, t)).To, t)
	for _, e := range clientlog.OfKind(eventsOf(g, c), signsOfWork...) {
		if e.At.Before(t) {
			last = timespan.Later(last, e.At)
		}
	}
	return last
}

// firstWorkAfter is when a consumer was next seen to get on; zero if it never was. A nil consumer stands for any.
func firstWorkAfter(g *episode.Episode, c *clientlog.Consumer, t time.Time) time.Time {
	if !t.Before(g.Span.To) {
		return time.Time{}
	}
	var seen timespan.Span
	after := timespan.Of(t, g.Span.To)
	if work := g.WorkOf(c, after); work.To.After(t.Add(time.Second)) {
		seen = seen.With(timespan.Later(work.From, t))
	}
	for _, e := range clientlog.OfKind(eventsOf(g, c), signsOfWork...) {
		if e.At.After(t) {
			seen = seen.With(e.At)
		}
	}
	for _, track := range g.Tracks {
		points := track.During(after)
		for i := 1; i < len(points); i++ {
			member := points[i].Row().Member()
			mayBeIts := c == nil || len(c.Members) == 0 || slices.Contains(c.Members, member)
			if mayBeIts && points[i].Committed() != points[i-1].Committed() {
				seen = seen.With(points[i].At())
				break
			}
		}
	}
	return seen.From
}

func eventsOf(g *episode.Episode, c *clientlog.Consumer) []*clientlog.Event {
	if c == nil {
		return g.History
	}
	return c.Events
}
