package handling

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/config"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/membership"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// An Overrun is a batch that cost a member its session, in a client whose heartbeats wait for the handler.
// Such a client logs nothing until the batch is over and the broker turns it away.
type Overrun struct {
	*clientlog.Event // the broker's refusal
	Batch            timespan.Span
	// Timed is the application's own line about the batch's length, if it logs one.
	Timed *evidence.Activity
	// Work holds the record lines that ran through the batch, so that the process can't have been frozen.
	Work Work
}

// Worked reports whether records were logged all through the batch.
func (o Overrun) Worked() bool { return o.Work.Records > 0 }

// Quotes point to the lines that show the batch.
func (o Overrun) Quotes() []cite.Quote {
	switch {
	case o.Timed != nil:
		return []cite.Quote{ActivityQuote(o.Timed), o.Quote()}
	case o.Worked():
		return []cite.Quote{ActivityQuote(o.Work.Last), o.Quote()}
	}
	return []cite.Quote{o.Quote()}
}

const (
	// sameRefusal is how far apart the end of a batch, its failed commit and the failed heartbeat may be logged.
	sameRefusal = 2 * time.Second
	// longestRejoin is the usual limit on a rebalance in these clients.
	longestRejoin = time.Minute
)

// Overruns lists them in time order. One that only a silence shows could as well be a frozen process,
// so it counts only among several, of which the last may be under way.
func (m Meter) Overruns(log *clientlog.Excerpt) []Overrun {
	if !m.Settings.CanHoldUpHeartbeats() {
		return nil
	}
	refusals := lists.Filter(log.EventsOf(evidence.MemberRejected, evidence.SessionExpired), func(e *clientlog.Event) bool {
		return e.Consumer != nil && e.Client != evidence.Broker && !e.At.IsZero() && !e.Rough
	})
	var overruns []Overrun
	previous := map[*clientlog.Consumer]time.Time{}
	for _, e := range refusals {
		before := previous[e.Consumer]
		if previous[e.Consumer] = e.At; e.At.Sub(before) < sameRefusal {
			continue
		}
		if overrun, found := m.overrunEndingIn(e, before); found {
			overruns = append(overruns, overrun)
		}
	}
	if len(overruns) == 1 && !overruns[0].Worked() && !m.overrunsAgain(overruns[0]) {
		return nil
	}
	return overruns
}

// overrunsAgain reports whether the member rejoined and is out once more, while dump after dump shows its handler to block the event loop.
func (m Meter) overrunsAgain(o Overrun) bool {
	joins := lists.Filter(o.Consumer.Events, func(e *clientlog.Event) bool { return e.Is(evidence.Joined) && e.At.After(o.At) })
	if len(joins) == 0 {
		return false
	}
	rejoined := joins[0].At
	return slices.ContainsFunc(m.Stacks.Threads, func(t *stacks.Thread) bool {
		since := lists.Filter(t.Stacks, func(s stacks.Stack) bool { return s.Dump.At.After(rejoined) })
		if !t.MayBe(o.Consumer) || len(since) < 2 || len(lists.Filter(since, stacks.Stack.BlocksEventLoop)) < len(since) {
			return false
		}
		watched := timespan.Of(since[0].Dump.At, since[len(since)-1].Dump.At).Widen(0, config.ShortestSession)
		return slices.ContainsFunc(m.Members.MemberSamples, func(s membership.Sample) bool { return watched.Holds(s.At) && s.Empty() })
	})
}

func (m Meter) overrunEndingIn(refusal *clientlog.Event, previous time.Time) (o Overrun, found bool) {
	least := config.ShortestSession
	if !m.Settings.SessionTimeout.Assumed() {
		// The session began at the last heartbeat, which may have been a while before the batch.
		least = m.Settings.SessionTimeout.Duration() - m.Settings.Heartbeat.Duration()
	}
	o = Overrun{Event: refusal, Timed: m.timedUpTo(refusal, least)}
	if o.Timed != nil {
		o.Batch = timespan.Of(o.Timed.To.Add(-o.Timed.Stated.Max), o.Timed.To)
	} else if start := m.lastSignOfLife(refusal, previous); !start.IsZero() {
		o.Batch = timespan.Of(start, refusal.At)
	}
	if o.Batch.Duration() < least || hasOtherReason(refusal.Consumer, o.Batch) {
		return o, false
	}
	if work := m.Lines.WorkOf(refusal.Consumer, o.Batch); o.Timed == nil && work.runsThrough(o.Batch) {
		o.Work = work
	}
	// A member with nothing in hand learns of it from a heartbeat, and has nothing to commit.
	committed := slices.ContainsFunc(refusal.Consumer.Events, func(e *clientlog.Event) bool {
		return e.Is(evidence.CommitFailed) && e.At.Sub(refusal.At).Abs() < sameRefusal
	})
	return o, o.Timed != nil || o.Worked() || committed
}

// timedUpTo finds a timing line of at least some length that ends as the refusal comes.
func (m Meter) timedUpTo(refusal *clientlog.Event, least time.Duration) *evidence.Activity {
	around := timespan.At(refusal.At).Widen(config.ShortestSession, config.ShortestSession)
	for _, a := range m.Lines.linesOf(m.Lines.timed, refusal.Consumer, around) {
		if a.Stated.Max >= least && timespan.Of(a.From, a.To).Widen(sameRefusal, sameRefusal).Holds(refusal.At) {
			return a
		}
	}
	return nil
}

// lastSignOfLife is when a member last joined or committed before it was refused. It is zero if commits
// may have gone on unseen: they are not logged, so it takes samples of its offsets, or a refusal just before.
func (m Meter) lastSignOfLife(refusal *clientlog.Event, previous time.Time) time.Time {
	last := previous
	for _, e := range clientlog.OfKind(refusal.Consumer.Events, evidence.Assigned, evidence.Committed) {
		if e.At.Before(refusal.At) {
			last = timespan.Later(last, timespan.Earlier(e.End(), refusal.At))
		}
	}
	if since, sampled := m.uncommittedSince(refusal.Consumer, timespan.Of(last, refusal.At)); sampled {
		return since
	}
	const fewBatches = 10 * time.Minute // any longer, and it must have worked well for a while
	if !previous.IsZero() && last.Sub(previous) < longestRejoin && refusal.At.Sub(last) < fewBatches {
		return last
	}
	return time.Time{}
}

// uncommittedSince is the first sample that shows the member's last commit, or the span's start if it made none.
// Where its log begins after it joined, it may be any member that no other log names, so the last commit of all those counts.
func (m Meter) uncommittedSince(c *clientlog.Consumer, span timespan.Span) (since time.Time, sampled bool) {
	since = span.From
	joined := slices.ContainsFunc(c.Events, func(e *clientlog.Event) bool { return e.Member != "" && e.At.Before(span.To) })
	mayBe := func(member string) bool {
		names := func(other *clientlog.Consumer) bool { return slices.Contains(other.Members, member) }
		return names(c) || !joined && member != "" && !slices.ContainsFunc(m.Lines.consumers, names)
	}
	for _, track := range m.Backlog.Tracks {
		points := track.During(timespan.Span{})
		for i, p := range points {
			if p.At().Before(span.From) || p.At().After(span.To) || p.Row() == nil || !mayBe(p.Row().Member()) {
				continue
			}
			sampled = true
			if i == 0 || p.Committed() != points[i-1].Committed() && !points[i-1].At().Before(span.From) {
				since = timespan.Later(since, p.At())
			}
		}
	}
	return since, sampled && !since.IsZero()
}

// hasOtherReason reports whether the member was cut off meanwhile, or had left for not polling.
func hasOtherReason(c *clientlog.Consumer, batch timespan.Span) bool {
	during := timespan.Of(batch.From, batch.To.Add(-sameRefusal))
	return slices.ContainsFunc(c.Events, func(e *clientlog.Event) bool {
		return e.Is(evidence.BrokerUnreachable, evidence.CoordinatorLost, evidence.PollTimeout) && e.Span().Overlaps(during)
	})
}

// runsThrough reports whether the lines cover most of a span, with no pause that could itself have cost the session.
func (w Work) runsThrough(span timespan.Span) bool {
	const fewest = 3
	return w.Records >= fewest && 2*w.Duration() > span.Duration() && w.Gaps.Max < max(span.Duration()/3, config.ShortestSession)
}

// LongestOverrun is the length of the longest of them, or 0.
func LongestOverrun(overruns []Overrun) time.Duration {
	var longest time.Duration
	for _, o := range overruns {
		longest = max(longest, o.Batch.Duration())
	}
	return longest
}
