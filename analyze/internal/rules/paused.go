package rules

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/charts"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/incident"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

var _ = register(Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.Paused,
		Title: "The consumer is paused, and was not resumed",
		What: "The application paused its partitions, most often for back-pressure, and never resumed them. The member " +
			"polls and stays in the group, and gets no records.",
		How: "The log tells of a pause and of no resume, or of a resume that failed, the commits stopped with it, and " +
			"dumps show no worker at work. If the workers hang, the pause is only a symptom of stuck-handler. Kafka's own " +
			"clients log a pause only at DEBUG.",
		Do:         "Resume the consumer, or restart it. Then find the path on which the resume is missed.",
		GivesWayTo: causes(diagnosis.Stalled),
	},
	Harm:   causal.Standstill,
	Brings: effects(stopsCommits, growsLag, agesBacklog),
	Shows:  effects(blocksPartition),
	Remedy: tuning.NotThePollSettings("a paused consumer gets no records. Resume it.").AtAnySpeed(),
	Charts: []charts.ID{charts.Threads},
	Detect: detectPaused,
})

const resumeIt = "Resume the consumer if the application has a way to, or restart it: a pause does not outlast a restart."

func detectPaused(g *episode.Episode) Result {
	pauses := lastingPauses(g)
	lagging := laggingWhere(g, pauses, "")
	pollers := g.ThreadsOf(lists.Filter(lagging, g.StoodStill))
	evicted := slices.ContainsFunc(evictionEvents(g.Evictions), func(e *clientlog.Event) bool {
		return e.Consumer == nil || slices.ContainsFunc(pauses, func(pause *clientlog.Event) bool { return pause.Stream == e.Stream })
	})
	switch {
	case commitsMove(g):
		return ruledOut(offsetsMove)
	case len(handlerStacksOf(g, lagging)) > len(stacks.Idle(stacks.Of(pollers)))/2:
		return ruledOut("The handler is running in the thread dumps.")
	case len(pauses) == 0 && len(g.Evictions) == 0 && len(failedResumes(g)) > 0:
		return detectFailedResume(g, failedResumes(g))
	case len(pauses) == 0 || evicted:
		return cannotTell(needDumps, needLog)
	}
	still := lists.Filter(lagging, func(t *lag.Track) bool { return g.StoodStill(t) && isPausedBy(t, pauses) })
	if len(still) == 0 {
		return cannotTell(needOffsets)
	}
	last := pauses[len(pauses)-1]
	f := &Finding{Step: "The consumer pauses, and is not resumed"}
	f.timeByOffsets(g, still)
	// Records in flight are still committed after a pause, so only a pause that came far too late is not the cause.
	if !last.At.IsZero() {
		f.Onset, f.timings = causal.Interval{Earliest: pauses[0].End().Add(-incident.Lead(g.Settings)), Latest: pauses[0].End()}, nil
	}
	f.addTracks(still)
	f.addEvents(pauses)
	f.preferHostNames()
	idle := stacks.WaitsInPoll(pollers)
	f.claim(provesIf(idle || last.At.IsZero()), "The consumer was paused"+at(last.End())+", and no resume follows.", last.Quote())
	f.Summary = "The consumer was paused" + at(last.End()) + " and never resumed, so it polls and gets no records from " + trackNames(still) + "."
	if idle {
		f.Settled = true
		_, quote := waitingInPoll(pollers)
		f.claim(supports, "It still polls, and no worker is running that it could be waiting for.", quote)
	} else if !last.At.IsZero() {
		f.Unknown = "Whether its workers are done or hang is not shown."
		f.is(causal.General)
	}
	f.claimStill(showsImpact, g, still)
	f.advise(diagnosis.Mitigate, resumeIt+" A paused connector does, and is resumed through Connect's API.")
	f.advise(diagnosis.Fix, "Find the path on which the resume is missed, such as a count of records in flight that a failure does not lower.")
	return found(f, needDumps)
}

// detectFailedResume is for a pause that was not logged, and shows in the error of the call that should have ended it.
func detectFailedResume(g *episode.Episode, failures []*clientlog.Event) Result {
	last := failures[len(failures)-1]
	still := lists.Filter(laggingWhere(g, failures, ""), func(t *lag.Track) bool {
		return g.StoodStill(t) && longestStill(g, t).Span().Widen(promptly, 0).Holds(last.End())
	})
	if len(still) == 0 {
		return cannotTell(needOffsets)
	}
	f := &Finding{Step: "The call that resumes the consumer fails", Title: "The consumer is paused, and resuming it failed"}
	f.Frame, f.Shows = firstFrame(failures), []causal.Effect{} // whatever the pause was for, the application took it to be over
	f.timeByOffsets(g, still)
	f.addTracks(still)
	f.addEvents(failures)
	f.preferHostNames()
	pollers := g.ThreadsOf(still)
	idle := stacks.WaitsInPoll(pollers)
	f.claim(provesIf(idle), "Resuming the consumer failed"+at(last.End())+", and no resume follows.", last.Quote())
	if idle {
		_, quote := waitingInPoll(pollers)
		f.claim(showsImpact, "It still polls, and gets no records.", quote)
	}
	f.claimStill(showsImpact, g, still)
	f.Summary = "Resuming the consumer failed" + f.inFrame() + at(last.End()) +
		", and it gets no records from " + trackNames(still) + ". The pause itself is not logged."
	f.advise(diagnosis.Mitigate, resumeIt)
	f.advise(diagnosis.Fix, "Fix the error"+f.inFrame()+", and try a failed resume again.")
	return found(f, needDumps)
}

func failedResumes(g *episode.Episode) []*clientlog.Event {
	return notResumed(g, lists.Filter(g.Events, func(e *clientlog.Event) bool { return e.Reason == evidence.ResumeFailed }))
}

func lastingPauses(g *episode.Episode) []*clientlog.Event {
	return notResumed(g, clientlog.OfKind(g.History, evidence.Paused))
}

// notResumed keeps the events that no resume or restart follows. It goes by the last repeats, as folded lines have lost their order.
func notResumed(g *episode.Episode, events []*clientlog.Event) []*clientlog.Event {
	resumed := map[string]time.Time{}
	for _, e := range clientlog.OfKind(g.History, evidence.Unpaused, evidence.Subscribed) {
		resumed[e.Stream] = timespan.Later(resumed[e.Stream], e.End())
	}
	return lists.Filter(events, func(e *clientlog.Event) bool { return !e.End().Before(resumed[e.Stream]) })
}

func isPausedBy(t *lag.Track, pauses []*clientlog.Event) bool {
	return slices.ContainsFunc(pauses, func(e *clientlog.Event) bool {
		return len(e.Partitions) == 0 || slices.Contains(e.Partitions, t.Partition)
	})
}
