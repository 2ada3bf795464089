package rules

import (
	"fmt"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/charts"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/membership"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

var _ = register(Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.PollTimeout,
		Title: "A member did not poll in time",
		What: "A member left its group because poll was not called within max.poll.interval.ms. " +
			"Whether its handler is slow or stuck is not shown, and those need opposite cures.",
		How: "The client says so in its log, or a dump shows its heartbeat thread switched off while the handler runs. " +
			"CommitFailedException alone is no proof: its text blames the poll interval whatever happened.",
		Do:         "Watch for three intervals and take several thread dumps. A member that comes back is slow; one that never does is stuck.",
		GivesWayTo: causes(diagnosis.Stalled, diagnosis.NoConsumers),
	},
	Nature:  causal.General,
	Harm:    causal.MembersDrop,
	Brings:  effects(stopsPolling),
	Shows:   effects(stopsPolling),
	Remedy:  tuning.Remedy{Change: tuning.SizeBatchIfSlow},
	Charts:  []charts.ID{charts.SlowBatches, charts.Members, charts.Threads},
	Applies: clients.Profile.HasPollLimit,
	Stopgap: Stopgap{Text: "Restart any consumer that has not rejoined, which frees a handler that hangs.", AfterDumps: true},
	Detect:  withMetrics(detectPollTimeout, pollTimeoutInMetrics),
})

func detectPollTimeout(g *episode.Episode) Result {
	f := &Finding{Step: "The member is evicted, and its partitions move"}
	missed := g.EventsOf(evidence.MissedRebalance, evidence.PollResumed)
	switch {
	case len(g.Evictions) > 0:
		f.Timing = evictionTiming(g, g.Evictions)
		f.addEvictions(g.Evictions)
		events, limit := evictionEvents(g.Evictions), g.Evictions[len(g.Evictions)-1].Limit
		f.claim(proves, fmt.Sprintf("%s for not polling within %s (%s), %s.",
			evictedWords(f.Members), limitName(g), g.Settings.LimitWords(limit), timesBetween(events)), ends(events)...)
		if !slices.ContainsFunc(g.Evictions, func(e *membership.Eviction) bool { return !e.Frozen }) {
			f.Shows = effects(dropsMembers)
			f.claim(contradicts, "Its heartbeats stopped too, which no handler can cause.")
		}
	case len(missed) > 0:
		f.Timing = loggedTiming(g, missed, max(missed[0].Duration, 0)+g.Settings.PollInterval.Duration())
		f.addEvents(missed)
		f.claim(provesIf(missed[0].Is(evidence.PollResumed)), "A member was away from poll for too long, "+timesBetween(missed)+".", ends(missed)...)
	case g.Incident != nil && len(g.Tracks) == 0 && g.HoldingUp(g.Events) != nil:
		return holdsUpRebalance(g.HoldingUp(g.Events))
	case !f.claimHeartbeatOff(g):
		if g.Settings.Version.Before(2, 4) || g.Logged(evidence.CommitFailed) {
			return cannotTell(needDumps, needLog) // old clients leave without a word
		}
		return silentLog(g, "poll timeout")
	}
	f.claimHotFrame(supports, evictedThreads(g, g.Evictions))
	f.claimLag(g, g.Lagging)
	f.Summary = sentence(whose(f.Members)) + " did not poll within " + limitName(g) + " and left the group."
	f.Unknown = "Whether the handler is slow or stuck is not shown."
	return found(f)
}

func (f *Finding) claimHeartbeatOff(g *episode.Episode) bool {
	if len(emptySamples(g)) == 0 && len(g.Tracks) > 0 {
		return false
	}
	for _, thread := range g.Threads {
		last := thread.Stacks[len(thread.Stacks)-1]
		if heartbeat, off := g.LeftGroup(thread); off && last.Doing == stacks.InHandler {
			f.Timing = seenAt(last.Dump.At)
			f.claim(provesIf(len(g.Tracks) > 0 && !thread.Guessed),
				"A heartbeat thread is switched off while thread "+thread.Name+" is in its handler, so that client has left its group.",
				heartbeat.Quote(), last.Quote())
			return true
		}
	}
	return false
}

func holdsUpRebalance(notices []*clientlog.Event) Result {
	f := &Finding{Step: "A member stays away from poll, and the group waits for it"}
	f.addEvents(notices)
	f.Timing = seenAt(notices[0].At)
	f.claim(supports, "Its heartbeat was told of the rebalance "+timesBetween(notices)+", and it did not rejoin in between.", ends(notices)...)
	f.Summary = sentence(whose(f.Members)) + " is alive and does not call poll, so it holds up its group's rebalance until " +
		"max.poll.interval.ms runs out."
	f.Unknown = "Whether the handler is slow or stuck is not shown."
	return found(f)
}
