package rules

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/charts"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/analyze/internal/timespan"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

var _ = register(Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.ConsumerDied,
		Title: "The consumer stopped on an error",
		What: "The polling thread, Spring's container, a Streams thread or a Connect task stopped for good, " +
			"often while its process stays up and looks healthy.",
		How: "The log has the fatal error, and no later rejoin. " +
			"The clean close that follows looks like a deploy; the error before it is the difference.",
		Do: "Restart the consumer or task, fix the error, and make the health check fail when a consumer has stopped.",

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
	deaths := ownErrors(g, evidence.ConsumerDied)
	if len(deaths) == 0 {
		return silentLog(g, "consumer that stopped on an error")
	}
	detail, _ := commonDetail(deaths)
	f := &Finding{Step: "The consumer stops on an error", Place: Place{Frame: firstFrame(deaths)}}
	f.Timing = deathTiming(g, deaths)
	f.addEvents(deaths)
	f.claim(proves, "A consumer stopped on an error "+timesBetween(oneLineEach(deaths))+inBrackets(detail)+".", ends(deaths)...)
	if empty := emptySamples(g); len(empty) > 0 {
		f.claim(supports, "The group was left without members.", empty[len(empty)-1].Quote)
	}
	f.claimLag(g, g.Lagging)
	f.Summary = sentence(whose(f.Members)) + " stopped on an error" + prefixed(" in ", stacks.ShortFrame(f.Frame)) + inBrackets(detail) +
		". Its process may still be up and look healthy."
	if restart, special := g.Settings.Restart(g.Name); special {
		f.adviseCommand(diagnosis.Mitigate, restart.Text, restart.Command)
	} else {
		f.advise(diagnosis.Mitigate, "Restart the process"+prefixed(" on ", human.List(f.Hosts))+".")
	}
	f.advise(diagnosis.Fix, "Fix the error"+prefixed(" in ", stacks.ShortFrame(f.Frame))+", or the restart may meet it again.")
	f.advise(diagnosis.Prevent, "Make the health check fail when a consumer has stopped.")
	return found(f)
}

// oneLineEach keeps the first of the lines that a consumer, its framework and its process log about one death.
func oneLineEach(deaths []*clientlog.Event) []*clientlog.Event {
	const together = 5 * time.Second
	var kept []*clientlog.Event
	for _, e := range deaths {
		told := slices.ContainsFunc(kept, func(first *clientlog.Event) bool {
			same := first.Consumer == e.Consumer || first.Consumer == nil || e.Consumer == nil
			return same && first.Stream == e.Stream && e.At.Sub(first.At) <= together
		})
		if !told {
			kept = append(kept, e)
		}
	}
	return kept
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
