package rules

import (
	"fmt"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/charts"
	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

var _ = register(Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.TooFewPartitions,
		Title: "Idle consumers: more consumers than partitions",
		What: "A partition is read by one member at a time, so members beyond the number of partitions do nothing while " +
			"the group falls behind.",
		How: "The group has more members than partitions. The offsets view hides idle members; --members and the consumers' logs show them.",
		Do: "Add partitions, minding that keys then map differently, or handle one partition's records in parallel. " +
			"More consumers change nothing.",
		GivesWayTo: causes(diagnosis.UnderProvisioned),
	},
	Harm:    causal.FallsBehind,
	Brings:  effects(growsLag, agesBacklog),
	Shows:   effects(overloadsMember),
	Remedy:  tuning.NotThePollSettings("a partition has one reader at most. Add partitions, or make the handler faster.").ByCapacity(),
	Charts:  []charts.ID{charts.Members, charts.IdleMembers},
	Stopgap: Stopgap{Text: "Slow down the producers, or give the consumers that own partitions more CPU or worker threads."},
	Detect:  detectTooFewPartitions,
})

func detectTooFewPartitions(g *episode.Episode) Result {
	members, partitions := g.SteadyMemberCount(), g.PartitionCount()
	if !members.Known || partitions == 0 {
		return cannotTell(needMembers)
	}
	idle := members.Value - partitions
	if idle <= 0 {
		if needMembers.Met(g) {
			return ruledOut(fmt.Sprintf("The group has %s for %s.", human.Count(members.Value, "consumer"), human.Count(partitions, "partition")))
		}
		return cannotTell(needMembers)
	}
	if g.Incident == nil {
		return cannotTell()
	}
	f := &Finding{Step: fmt.Sprintf("%d of %d consumers have no partition", idle, members.Value)}
	f.timeAsStanding(g, g.Lagging)
	f.addPartitions(lag.Partitions(g.Lagging)...)
	oneView := !g.HasOffsetSeries() && len(g.Lagging) > 0 && g.Incident.Tentative
	// Idle consumers explain members that work flat out and fall behind, and no other trouble.
	outrun := (len(g.Losing) > 0 || oneView) && len(g.Evictions) == 0 && !g.Starved(g.Lagging)
	if !outrun {
		f.is(causal.Circumstance)
	}
	f.claim(provesIf(!outrun || len(g.TracksThat(lag.Growing)) > 0),
		fmt.Sprintf("%d of %d consumers %s idle: the group reads %s, and a partition goes to one consumer only.",
			idle, members.Value, human.Verb(idle, "is", "are"), human.Count(partitions, "partition")), idleQuotes(g)...)
	f.claimGrowth(showsImpact, g, g.Tracks)
	f.Summary = fmt.Sprintf("%d of %d consumers %s idle, as there %s only %s to share; more consumers or concurrency change nothing.",
		idle, members.Value, human.Verb(idle, "is", "are"), human.Verb(partitions, "is", "are"), human.Count(partitions, "partition"))
	if oneView {
		f.Unknown = "One sample does not show whether that is why the group is " + human.Count(g.TotalLag().Value, "record") + " behind."
		f.advise(diagnosis.Investigate, "Watch the offsets first: if they stand still, more partitions will not help.")
	}
	f.advise(diagnosis.Fix, fmt.Sprintf("Add partitions, at least %d in all, so that every consumer works. "+
		"That changes which partition a key goes to, and does not spread the present backlog.", members.Value))
	return found(f)
}

func idleQuotes(g *episode.Episode) []cite.Quote {
	var quotes []cite.Quote
	for _, sample := range slices.Backward(g.MemberSamples) {
		if idle := sample.Idle(); len(idle) > 0 && len(idle) >= len(quotes) {
			quotes = nil
			for _, member := range lists.First(idle, 3) {
				quotes = append(quotes, sample.MemberQuote(member))
			}
		}
	}
	for _, e := range g.History {
		if e.Is(evidence.IdleThread) || e.Is(evidence.AssignmentShare, evidence.Assigned) && len(e.Partitions) == 0 {
			return append(quotes, e.Quote())
		}
	}
	return quotes
}
