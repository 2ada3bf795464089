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
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

var _ = register(Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.HotPartition,
		Title: "A few partitions get most of the traffic",
		What: "The producers' keys send far more records to some partitions than to the rest, " +
			"and their owners can't keep up however idle the others are.",
		How: "The partitions that fall behind are written at several times the rate of their topic's others. " +
			"Where the rates are even, the cause is on the consumer's side.",
		Do: "Change the key or the partitioner so that the hot key is spread, or handle that partition's records in parallel. " +
			"More consumers don't help.",

		GivesWayTo: causes(diagnosis.UnderProvisioned),
	},
	Harm:    causal.FallsBehind,
	Brings:  effects(overloadsMember),
	Remedy:  tuning.NotThePollSettings("one partition gets more than its owner can handle. Spread the keys.").ByCapacity(),
	Charts:  []charts.ID{charts.EachPartition},
	Stopgap: Stopgap{Text: "Slow down the producer that floods the partition. More consumers can't share one partition's backlog."},
	Detect:  detectHotPartition,
})

const (
	// skew is how many times the usual traffic makes a partition hot; ordinary hashing stays well under 2.
	skew = 2.5
	// keySample is enough records to see which key dominates.
	keySample = 1000
)

// detectHotPartition goes by rates. Offsets alone count all that was ever written, which differs as
// much between an old partition and one that was added later.
func detectHotPartition(g *episode.Episode) Result {
	worsening := g.Worsening()
	rate := func(t *lag.Track) float64 { return t.ProduceRate(worsening).Value }
	usual := usualByTopic(g.Tracks, rate)
	written := lists.Filter(g.Lagging, func(t *lag.Track) bool { return usual[t.Topic].Known && rate(t) > 0 })
	hot := lists.Filter(written, func(t *lag.Track) bool { return rate(t) >= skew*usual[t.Topic].Value })
	switch {
	case len(written) == 0:
		return cannotTell(needOffsets)
	case len(hot) == 0:
		return ruledOut("The lagging partitions are written no faster than their topic's others.")
	case !slices.ContainsFunc(hot, g.LostGround):
		return cannotTell() // skew slows a partition's owner; it does not stop it
	}
	track := worst(g, hot)
	f := &Finding{Step: "The keys send most records to " + trackNames(hot)}
	f.timeAsStanding(g, hot)
	f.addTracks(hot)
	comparison := fmt.Sprintf("%s gets %s, against %s for its topic's median partition",
		track, human.Rate(rate(track)), human.Rate(usual[track.Topic].Value))
	f.claim(proves, comparison+".", track.Last.Quote())
	f.claimGrowth(showsImpact, g, hot)
	working := lists.Filter(g.Lagging, func(t *lag.Track) bool { return t.Topic == track.Topic && !g.Took(t, lag.Frozen) })
	if holdsLessThanHalf := 2*lag.Sum(hot).Value < lag.Sum(working).Value; holdsLessThanHalf {
		f.is(causal.Circumstance)
	}
	f.claimHotFrame(supports, lists.Filter(g.ThreadsOf(hot), func(t *stacks.Thread) bool { return t.Consumer != nil }))
	f.Summary = "The traffic is skewed: " + comparison + ", which is more than one consumer can handle. More consumers will not help."
	f.adviseCommand(diagnosis.Investigate, "Find the key that dominates "+track.String()+". This only reads.",
		readCommand(g, track.Partition, track.Last.Committed.Value, min(max(track.Last.Lag.Value, 1), keySample))+
			" --property print.key=true --property print.value=false")
	f.advise(diagnosis.Fix, "Spread that key at the producer, or handle the partition's records in parallel where their order allows.")
	return found(f)
}

// usualByTopic takes the lower middle value, so that one of two partitions can be hot. A topic of one has none.
func usualByTopic(tracks []*lag.Track, value func(*lag.Track) float64) map[string]evidence.Maybe[float64] {
	values := map[string][]float64{}
	for _, track := range tracks {
		values[track.Topic] = append(values[track.Topic], value(track))
	}
	usual := map[string]evidence.Maybe[float64]{}
	for topic, all := range values {
		slices.Sort(all)
		usual[topic] = evidence.Maybe[float64]{Value: all[(len(all)-1)/2], Known: len(all) > 1}
	}
	return usual
}
