package rules

import (
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/charts"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

var _ = register(Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.Throttled,
		Title: "A broker quota limits the fetches",
		What:  "The broker delays the consumer's fetches to hold it to a byte-rate or request quota, which is below what the producers write.",
		How: "The client logs the throttle time. Java clients do so only at DEBUG or in their fetch-throttle-time metrics, " +
			"so a silent log does not rule it out.",
		Do:         "Raise the quota of this client or user. More consumers with the same client id share the same quota.",
		GivesWayTo: causes(diagnosis.FetchStarved),
	},
	Brings: effects(capsTraffic, stopsCommits),
	Remedy: tuning.NotThePollSettings("the broker holds fetches back to a quota. Raise the quota."),
	Charts: []charts.ID{charts.Network, charts.Threads},
	Detect: withMetrics(detectThrottled, throttledInMetrics),
})

func detectThrottled(g *episode.Episode) Result {
	events := g.EventsOf(evidence.Throttled)
	if len(events) == 0 || g.Incident == nil {
		return cannotTell(needQuotas)
	}
	longest := lists.Most(events, func(e *clientlog.Event) time.Duration { return e.Duration })
	f := &Finding{Step: "The broker throttles the fetches", Timing: loggedTiming(g, events, 0)}
	if keptBusy(g) {
		f.is(causal.Circumstance) // the handler would be behind without the quota too
	}
	f.addEvents(events)
	f.addPartitions(lag.Partitions(laggingOf(g, events))...)
	text := "The broker throttled the client " + timesBetween(events)
	if longest.Duration > 0 {
		text += ", for up to " + human.Duration(longest.Duration)
	}
	f.claim(provesIf(clientlog.Occurrences(events) >= retries), text+".", longest.Quote())
	if g.Starved(g.Lagging) {
		words, idle := waitingInPoll(g.ThreadsOf(g.Lagging))
		f.claim(supports, words, idle)
	}
	f.claimLag(g, laggingOf(g, events))
	f.Summary = "A broker quota holds " + whose(f.Members) + " to less than the producers write. The poll settings are not the problem."
	f.adviseOnQuota(g)
	return found(f)
}

func (f *Finding) adviseOnQuota(g *episode.Episode) {
	f.adviseCommand(diagnosis.Mitigate, "Look up the quota (consumer_byte_rate) of this client or its user, and raise it.", quotaCommand(g))
}
