package rules

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

var consumerDied = Rule{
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
	Explains: haltsAnd(diagnosis.PollTimeout, diagnosis.SessionTimeout, diagnosis.StuckHandler),
	Judge:    judgeConsumerDied,
}

func judgeConsumerDied(g *episode.Episode) Outcome {
	deaths := g.EventsOf(evidence.ConsumerDied)
	if len(deaths) == 0 {
		return silentLog(g, "consumer that stopped on an error")
	}
	detail, _ := commonDetail(deaths)
	f := Finding{Confidence: diagnosis.Likely, Step: "The consumer stops on an error", Place: Place{Frame: firstFrame(deaths)}}
	f.addEvents(deaths)
	f.claim("A consumer stopped on an error "+timesBetween(oneLineEach(deaths))+inBrackets(detail)+".", ends(deaths)...)
	if empty := emptyCensuses(g); len(empty) > 0 {
		f.claim("The group was left without members.", empty[len(empty)-1].Quote)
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
	return f.corroborated()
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
