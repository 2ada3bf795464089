package rules

import (
	"cmp"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/charts"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

var _ = register(Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.ConsumerDied,
		Title: "The consumer stopped on an error",
		What: "The polling thread, Spring's container, a Streams thread, a Flux or a Connect task stopped on an error, " +
			"often while its process stays up and looks healthy. Or an error that nothing caught ended the process.",
		How: "The log has the fatal error, or an error right before a failed exit or a close that the process outlives. " +
			"The clean close that follows looks like a deploy; the error before it is the difference.",
		Do:         "Restart the consumer or task, fix the error, and make the health check fail when a consumer has stopped.",
		GivesWayTo: causes(diagnosis.NoConsumers, diagnosis.Stalled),
	},
	Harm:   causal.MemberStops,
	Brings: effects(stopsPolling),
	Shows:  effects(stopsConsumer),
	Remedy: tuning.WontFix("the consumer stopped on an error. Fix the error, and restart it.").AtAnySpeed(),
	Charts: []charts.ID{charts.Members},
	Detect: detectConsumerDied,
})

func detectConsumerDied(g *episode.Episode) Result {
	deaths := deathsOf(g)
	if len(deaths) == 0 {
		return silentLog(g, "consumer that stopped on an error")
	}
	detail, same := commonDetail(deaths)
	last := deaths[len(deaths)-1]
	f := &Finding{Step: "The consumer stops on an error", Place: Place{Frame: firstFrame(same), WaitsOn: same[0].WaitsOn}}
	f.Timing = deathTiming(g, deaths)
	f.addEvents(deaths)
	f.events = append(f.events, ownErrors(g, evidence.ConsumerDied)...)
	f.claim(proves, "A consumer stopped on an error "+timesBetween(deaths)+inBrackets(detail)+frameWords(same[0])+".",
		ends(same)...)
	if last.Ending != nil {
		f.claim(supports, endingWords[last.Ending.Kind], last.Ending.Quote())
	}
	f.claimExits(g)
	if empty := emptySamples(g); len(empty) > 0 {
		f.claim(supports, "The group was left without members.", empty[len(empty)-1].Quote)
	}
	f.claimLag(g, g.Lagging)
	if alsoLoggedAs(g, same, lostMembership...) {
		f.Brings, f.Shows = effects(rebalances), effects(stopsConsumer, dropsMembers)
	}
	f.Settled = blamesDependency(same[0]) // neither a record nor the memory is behind such an error
	who, thrown := sentence(whose(f.Members)), thrownWords(f.Frame, detail)
	switch {
	case clientlog.IsCrashLoop(deaths):
		f.is(causal.General) // something makes it meet the error every time
		f.Step = "The consumer crashes after every restart"
		f.Summary = who + " crashed " + human.Times(clientlog.Occurrences(deaths)) + thrown + ". Restarts do not help."
	case cameBack(g, last):
		f.Summary = who + " stopped on an error" + thrown + ", and was started again."
	case tookItsProcess(g, last):
		f.Summary = who + " stopped on an error" + thrown + ", which ended its process."
		f.adviseRestart(g)
	default:
		f.Summary = who + " stopped on an error" + thrown + ". Its process may still be up and look healthy."
		f.adviseRestart(g)
	}
	f.advise(diagnosis.Fix, fixOfDeath(same[0], stacks.ShortFrame(f.Frame)))
	f.advise(diagnosis.Prevent, "Make the health check fail when a consumer has stopped.")
	return found(f)
}

// deathsOf returns one line for each death. An untimed status adds none to those that a log tells of.
func deathsOf(g *episode.Episode) []*clientlog.Event {
	lines := ownErrors(g, evidence.ConsumerDied)
	if timed := lists.Filter(lines, func(e *clientlog.Event) bool { return !e.At.IsZero() }); len(timed) > 0 {
		lines = timed
	}
	return clientlog.OnePerDeath(lines)
}

// lostMembership is what some clients throw at a member that was already out of its group.
var lostMembership = []evidence.EventKind{
	evidence.CommitFailed, evidence.PollTimeout, evidence.MemberRejected, evidence.SessionExpired,
}

// alsoLoggedAs reports whether the log record of one of the errors has a meaning of one of the kinds too.
func alsoLoggedAs(g *episode.Episode, errors []*clientlog.Event, kinds ...evidence.EventKind) bool {
	records := map[clientlog.Record]bool{}
	for _, e := range errors {
		records[e.Record()] = true
	}
	return slices.ContainsFunc(g.EventsOf(kinds...), func(e *clientlog.Event) bool { return records[e.Record()] })
}

var endingWords = map[evidence.EventKind]string{
	evidence.Closed:         "The consumer was closed right after the error, and its process went on without it.",
	evidence.ProcessExited:  "The process exited with a failure right after the error.",
	evidence.ProcessStarted: "Each time, the process was restarted after the error.",
	evidence.ClientStarted:  "Each time, the consumer was restarted after the error.",
	evidence.Subscribed:     "Each time, the consumer was restarted after the error.",
}

// frameWords is ", at orders.py:36", where the error says so.
func frameWords(e *clientlog.Event) string { return prefixed(", at ", e.Location) }

func cameBack(g *episode.Episode, death *clientlog.Event) bool {
	if death.Consumer == nil || death.At.IsZero() {
		return false
	}
	restarted := !death.Consumer.StartAfter(death.End()).IsZero()
	return restarted || death.Consumer.IsOneClient() && g.JoinedAfter(death.Consumer, death.End())
}

func tookItsProcess(g *episode.Episode, death *clientlog.Event) bool {
	exited := death.Ending != nil && death.Ending.Is(evidence.ProcessExited)
	return exited || slices.ContainsFunc(g.EventsOf(evidence.ConsumerDied), func(e *clientlog.Event) bool {
		return e.EndedProcess && e.Stream == death.Stream && !e.At.Before(death.At)
	})
}

func (f *Finding) adviseRestart(g *episode.Episode) {
	if restart, special := g.Settings.Restart(g.Name, g.TroubledProcess().Host); special {
		f.adviseCommand(diagnosis.Mitigate, restart.Text, restart.Command)
	} else {
		f.adviseRestartOf(g, f.Hosts, "", ".")
	}
}

func fixOfDeath(death *clientlog.Event, frame string) string {
	switch {
	case death.Reason == evidence.NoResetPolicy:
		return "Give the group an offset to start from, or set auto.offset.reset: a restart alone fails in the same way."
	case blamesDependency(death):
		return "See that " + cmp.Or(death.WaitsOn.Name, "the service") + " works again, and make " +
			cmp.Or(frame, "the handler") + " retry a failed call, so that one failure does not stop the consumer."
	}
	return "Fix the error" + prefixed(" in ", frame) + ", or the restart may meet it again."
}

// deathTiming reaches back to the consumer's last work, as it may have retried for long before it gave up.
func deathTiming(g *episode.Episode, deaths []*clientlog.Event) causal.Timing {
	timing, first := loggedTiming(g, deaths, 0), deaths[0]
	if !timing.Onset.Earliest.IsZero() {
		worked := lastWorkBefore(g, first.Consumer, first.At)
		timing.Onset.Earliest = timespan.Later(worked, first.At.Add(-longestTimeout))
	}
	return timing
}
