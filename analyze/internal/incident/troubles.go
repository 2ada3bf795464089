package incident

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/membership"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// trouble is one or more signs that lie close together in time.
type trouble struct {
	timespan.Span
	severity  clientlog.Severity
	signs     int
	inLog     bool
	inOffsets bool
	inHandler bool // a record failed
	open      bool // a member went away and was not seen to come back
	lasts     bool // it goes on, though the lag does not show it
}

func (ev Evidence) logTroubles() []trouble {
	var troubles []trouble
	history := lag.WithoutMarkerResets(ev.Log.History)
	signs := lists.Filter(history, func(e *clientlog.Event) bool { return e.Severity() != clientlog.Harmless })
	for _, e := range signs {
		t := trouble{Span: e.Span(), severity: e.Severity(), signs: e.Times(), inLog: true}
		t.open = e.Is(evidence.ConsumerDied, evidence.OutOfMemory) && !ev.Log.JoinedAfter(e.Consumer, e.End())
		t.inHandler = e.Is(evidence.HandlerFailed, evidence.BadRecord, evidence.DownstreamError)
		if e.Is(evidence.BrokerUnreachable) && e.Client == evidence.Broker {
			t.signs *= repeated // the group tool gives up only after many tries of its own
		}
		troubles = append(troubles, t)
	}
	for _, e := range ev.Members.AllEvictions {
		open := e.IsAway() && !ev.wasReplaced(e)
		away := e.Batch().With(e.Restart)
		troubles = append(troubles, trouble{Span: away, severity: clientlog.Major, signs: 1, inLog: true, open: open})
	}
	seeks := clientlog.SameOffsetAgain(clientlog.OfKind(ev.Log.History, evidence.Sought))
	if clientlog.Occurrences(seeks) >= repeated {
		troubles = append(troubles, trouble{Span: clientlog.SpanOf(seeks), severity: clientlog.Minor, signs: 1, inLog: true})
	}
	for _, run := range lists.Filter(clientlog.UncommittedRuns(ev.Log.History), lag.OutlastsAnyCommit) {
		troubles = append(troubles, trouble{Span: clientlog.SpanOf(run), severity: clientlog.Minor, signs: 1, inLog: true})
	}
	if notices := ev.Members.HoldingUp(ev.Log.History); notices != nil && len(ev.Trends.Tracks) == 0 {
		troubles = append(troubles, trouble{Span: clientlog.SpanOf(notices), severity: clientlog.Minor, signs: 1, inLog: true})
	}
	return troubles
}

// wasReplaced reports whether the group is seen to go on long after an eviction whose end was not logged.
func (ev Evidence) wasReplaced(e *membership.Eviction) bool {
	after := e.At.Add(quietTime(ev.Settings))
	return slices.ContainsFunc(ev.Log.History, func(next *clientlog.Event) bool {
		return next.At.After(after) && next.Is(evidence.Subscribed, evidence.GroupStabilized)
	})
}

func (ev Evidence) churnTroubles() []trouble {
	var troubles []trouble
	for _, consumer := range ev.Log.Consumers {
		if starts := consumer.RestartLoop(); starts != nil {
			span := timespan.Of(starts[1], starts[len(starts)-1])
			troubles = append(troubles, trouble{Span: span, severity: clientlog.Major, signs: len(starts), inLog: true})
		}
	}
	if ev.Members.ReplacedOften() {
		span := ev.Members.OwnerChanges()
		costly := ev.Trends.WorseningIn(span).Known() || ev.Members.Rejoins() > 2*ev.Members.UsualSize()
		if costly && span.Duration() <= time.Duration(ev.Members.Rejoins())*clientlog.RestartGap {
			troubles = append(troubles, trouble{Span: span, severity: clientlog.Major, signs: ev.Members.Rejoins()})
		}
	}
	joins := clientlog.OfKind(ev.Log.History, evidence.Joined, evidence.GroupStabilized)
	for from, to := 0, 1; from < len(joins); from, to = to, to+1 {
		for to < len(joins) && joins[to].At.Sub(joins[to-1].End()) <= quietTime(ev.Settings) {
			to++
		}
		if run := joins[from:to]; ev.Members.RebalancesOften(run) {
			count := membership.CountRebalances(run)
			troubles = append(troubles, trouble{Span: clientlog.SpanOf(run), severity: clientlog.Minor, signs: count, inLog: true})
		}
	}
	return troubles
}

func (ev Evidence) lagTroubles() []trouble {
	var troubles []trouble
	for _, track := range ev.Trends.WithWholeGroup() {
		for _, phase := range track.Phases {
			t := trouble{Span: phase.Span(), severity: clientlog.Major, inOffsets: true}
			switch phase.Trend {
			case lag.Paused:
				t.severity = clientlog.Tentative
			case lag.Draining: // prolongs an episode, and is none by itself
				t.severity = clientlog.Harmless
			}
			troubles = append(troubles, t)
		}
		for _, jump := range track.Jumps {
			span := timespan.Of(jump.Before.At, jump.After.At)
			troubles = append(troubles, trouble{Span: span, severity: clientlog.Major, signs: 1})
		}
		if track.Overshoots() {
			troubles = append(troubles, trouble{Span: timespan.At(track.Last.At), severity: clientlog.Major, signs: 1})
		}
		if loss, lost := track.Loss(); lost {
			troubles = append(troubles, trouble{Span: timespan.At(loss.At), severity: clientlog.Major, signs: 1})
		}
	}
	return troubles
}

// coverageTroubles leave records unread in ways that the group's lag does not count.
func (ev Evidence) coverageTroubles() []trouble {
	var troubles []trouble
	add := func(span timespan.Span, lasts bool) {
		troubles = append(troubles, trouble{Span: span, severity: clientlog.Major, signs: 1, lasts: lasts})
	}
	for _, outage := range ev.Outages {
		add(outage.Span, outage.Lasts)
	}
	for _, addition := range ev.Additions {
		add(addition.Span, true)
	}
	if strangers := ev.Members.Strangers(); strangers.Settled() {
		add(strangers.Span, true)
	}
	return troubles
}
