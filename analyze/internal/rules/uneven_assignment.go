package rules

import (
	"fmt"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/charts"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/human"
)

var _ = register(Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.UnevenAssignment,
		Title: "Some members own too many partitions",
		What: "The assignor gives a few members far more partitions than the rest. " +
			"The range assignor does so with many small topics: the first members get the extra partition of each.",
		How: "Every member that falls behind owns clearly more partitions than those that keep up, and an even split is possible. " +
			"With a hot partition the counts are even and the traffic is not.",
		Do:         "Use the cooperative-sticky or round-robin assignor, or the uniform one of the new protocol.",
		GivesWayTo: causes(diagnosis.UnderProvisioned),
	},
	Harm:   causal.FallsBehind,
	Brings: effects(growsLag, agesBacklog),
	Shows:  effects(overloadsMember),
	Remedy: tuning.NotThePollSettings("some members own more than others. Use an assignor that evens out all " +
		"topics together.").ByCapacity(),
	Charts: []charts.ID{charts.EachPartition, charts.ByMember},
	Detect: detectUnevenAssignment,
})

func detectUnevenAssignment(g *episode.Episode) Result {
	shares := g.Shares()
	if len(shares) == 0 || !g.SteadyMemberCount().Known {
		return cannotTell(needOffsets, needMembers)
	}
	var counts, heavy, light []int
	var behind []*lag.Track
	for _, share := range shares {
		counts = append(counts, len(share.Tracks))
		if len(share.Lagging) > 0 {
			heavy, behind = append(heavy, len(share.Tracks)), append(behind, share.Lagging...)
		} else {
			light = append(light, len(share.Tracks))
		}
	}
	for range g.IdleMembers(len(shares), g.Worsening()) {
		counts, light = append(counts, 0), append(light, 0)
	}
	if slices.Max(counts)-slices.Min(counts) <= 1 {
		if !needMembers.Met(g) && (len(shares) == 1 || len(shares) < g.SteadyMemberCount().Value) {
			return cannotTell(needMembers)
		}
		return ruledOut("No member owns more than one partition over any other.")
	}
	if len(heavy) == 0 || len(light) == 0 || slices.Min(heavy) < slices.Min(light)+2 || 2*slices.Min(heavy) < 3*lists.Median(light) {
		return cannotTell(needOffsets)
	}
	// Too much work slows a member and does not stop it, and a group that is losing members is uneven only in passing.
	losingMembers := g.Rejoins() > 0 && !ownersSettled(g) || len(g.Evictions) > 0 || len(emptySamples(g)) > 0
	if losingMembers || g.HasOffsetSeries() && len(g.Losing) == 0 {
		return cannotTell()
	}
	f := &Finding{Step: "The assignor overloads some members"}
	f.timeAsStanding(g, behind)
	f.addTracks(behind)
	f.claim(provesIf(slices.ContainsFunc(behind, g.LostGround)),
		fmt.Sprintf("The members that fall behind own %s each, while those that keep up own %s.",
			partitionRange(heavy), partitionRange(light)), worst(g, behind).Last.Quote())
	f.claimGrowth(showsImpact, g, behind)
	f.Summary = fmt.Sprintf("The partitions are shared unevenly: %s %s %s and can't keep up, while other members own %s.",
		whose(f.Members), human.Verb(len(heavy), "owns", "own"), partitionRange(heavy), partitionRange(light))
	f.advise(diagnosis.Mitigate, g.Settings.EvenAssignment())
	return found(f)
}

// ownersSettled reports whether the last change of owners, such as a deploy, came with the start of the trouble or before it.
func ownersSettled(g *episode.Episode) bool {
	trouble, changes := g.Worsening(), g.OwnerChanges()
	return trouble.Known() && changes.Known() && changes.To.Before(trouble.From.Add(trouble.Duration()/4))
}

func partitionRange(counts []int) string {
	if slices.Min(counts) == slices.Max(counts) {
		return human.Count(counts[0], "partition")
	}
	return fmt.Sprintf("%d to %s", slices.Min(counts), human.Count(slices.Max(counts), "partition"))
}
