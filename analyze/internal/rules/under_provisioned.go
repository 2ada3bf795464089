package rules

import (
	"fmt"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/charts"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

var _ = register(Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.UnderProvisioned,
		Title: "The group does not keep up",
		What:  "The members work and commit, and records arrive faster than they can handle them.",
		How: "Lag grows from one commit to the next, or stays minutes deep. The sawtooth of periodic commits falls back each time, " +
			"and a backlog that shrinks is only draining.",
		Do: "Add consumers, up to the number of partitions, or make each record cheaper. The poll settings add no throughput.",
	},
	Nature:   causal.General,
	Harm:     causal.FallsBehind,
	Shows:    effects(growsLag),
	Remedy:   tuning.NotThePollSettings("they add no throughput. Add consumers, or make the handler faster.").ByCapacity(),
	Charts:   []charts.ID{charts.Threads},
	Stopgap:  Stopgap{Text: "If the offsets still move, add consumers, up to one for each partition."},
	Detect:   func(g *episode.Episode) Result { return detectUnderProvisioned(g, g.Tracks) },
	DetectOn: detectUnderProvisioned,
})

func detectUnderProvisioned(g *episode.Episode, tracks []*lag.Track) Result {
	behind := lists.Filter(tracks, g.LostGround)
	switch pressure := g.EventsOf(evidence.BackPressure); {
	case len(behind) > 0:
		return found(outrunOn(g, behind))
	case len(pressure) > 0 && !g.HasOffsetSeries():
		f := &Finding{Step: "The handler does not keep up with the fetches", Timing: loggedTiming(g, pressure, 0)}
		f.claim(supports, "The client had to wait for its handler "+timesBetween(pressure)+".", ends(pressure)...)
		f.Summary, f.Unknown = "The handler takes records more slowly than the client fetches them.", "Whether lag grows is not shown."
		return found(f, needOffsets)
	case commitsMove(g):
		return ruledOut("The group commits as fast as the producers write.")
	}
	return cannotTell(needOffsets)
}

func outrunOn(g *episode.Episode, behind []*lag.Track) *Finding {
	const fewestSamples = 4 // fewer may show the sawtooth of commits as a trend
	grows, mayWait := len(g.TracksThat(lag.Growing)) > 0, g.HasTimeToSpare(behind) && !keptBusy(g)
	steadyMembers := g.Rejoins() < 2

	f := &Finding{Step: "Lag builds up on " + trackNames(behind)}
	f.timeEach(behind, func(t *lag.Track) causal.Timing { return growthTiming(g, t) })
	f.addTracks(behind)
	f.claimGrowth(provesIf(grows && len(g.Lag) >= fewestSamples && steadyMembers && !mayWait), g, behind)
	f.claimSharedHost(g, behind)
	if threads := g.Doers(g.ThreadsOf(behind)); !stacks.WaitsInPoll(threads) {
		f.claimHotFrame(supports, threads)
	}
	produced, consumed := rates(g, behind)
	f.Summary = fmt.Sprintf("On %s, producers write %s and the group handles %s.", trackNames(behind), human.Rate(produced), human.Rate(consumed))
	if !grows {
		f.Summary += " That is too little to clear the backlog."
	}
	before := lag.CommitRate(behind, timespan.Of(g.Span.From, g.Worsening().From))
	switch owners := len(g.Shares()); {
	case owners > 0 && owners < g.OwnersAtFirst() && !needMembers.Met(g):
		f.Summary += fmt.Sprintf(" %s owned partitions at first, and now only %d.", human.Count(g.OwnersAtFirst(), "member"), owners)
		f.advise(diagnosis.Mitigate, "List the group's members before you add any. Bring back those that are gone; "+
			"if they are there and idle, use an assignor that evens out all topics together.")
	case consumed < clearlyLess*before.Value:
		f.Summary += " It handled " + human.Rate(before.Value) + " before, so something has slowed it."
		f.advise(diagnosis.Mitigate, "Find what changed"+at(g.Worsening().From)+
			" and undo it, before you add consumers: a deploy, a setting, or a service that the handler calls.")
	}
	if confinedToOneHost(g, behind) {
		f.Summary += " Only " + behind[0].Owner.Host + " is behind; the other hosts keep up."
		f.advise(diagnosis.Mitigate, "Check the network link, CPU and GC of "+behind[0].Owner.Host+", or move its consumer to another host.")
	}
	if mayWait {
		f.Unknown = "The log's timing lines account for only " + human.Percent(g.Utilization(behind).Value) +
			" of the consumers' time, so they may be waiting for data."
	}
	more := "Add consumers, up to one for each partition,"
	if g.SteadyMemberCount().Value >= g.PartitionCount() {
		more = "Add partitions and consumers for them, as each partition has a consumer already,"
	}
	f.advise(diagnosis.Mitigate, more+" or make "+f.handlerName()+" faster.")
	return f
}
