package rules

import (
	"fmt"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/internal/human"
)

var hotPartition = Rule{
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
	Explains: causes(diagnosis.UnderProvisioned, diagnosis.UnevenAssignment, diagnosis.TooFewPartitions, diagnosis.RetentionLoss),
	Judge:    judgeHotPartition,
}

// skew is how many times the usual traffic makes a partition hot; ordinary hashing stays well under 2.
const skew = 2.5

func judgeHotPartition(g *episode.Episode) Outcome {
	lagging, timed := g.Lagging, g.HasOffsetSeries()
	traffic := func(t *lag.Track) float64 {
		if timed {
			return t.ProduceRate(g.Worsening()).Value
		}
		return float64(t.Last.HighWatermark.Value) // all that was ever written
	}
	byTopic := map[string][]float64{}
	for _, track := range g.Tracks {
		byTopic[track.Topic] = append(byTopic[track.Topic], -traffic(track))
	}
	usual := map[string]float64{}
	for topic, negated := range byTopic {
		usual[topic] = -lists.Median(negated) // the lower middle, so that one of two can be hot
	}
	hot := lists.Filter(lagging, func(t *lag.Track) bool {
		// In one view, only an owner that has done as much as the others is known to work.
		works := timed || t.Owner.Member != "" && float64(t.Last.Committed.Value) >= usual[t.Topic]/2
		return works && traffic(t) > 0 && traffic(t) >= skew*usual[t.Topic] && len(byTopic[t.Topic]) > 1
	})
	if len(hot) == 0 {
		if timed && slices.ContainsFunc(lagging, func(t *lag.Track) bool { return len(byTopic[t.Topic]) > 1 && traffic(t) > 0 }) {
			return ruledOut("The lagging partitions are written no faster than their topic's others.")
		}
		return cannotTell(needOffsets)
	}
	track := worst(g, hot)
	f := Finding{Step: "The keys send most records to " + trackNames(hot)}
	f.addTracks(hot)
	comparison := fmt.Sprintf("%s has had %s, against %s for its topic's usual partition",
		track, human.Count(int64(traffic(track)), "record"), human.Number(int64(usual[track.Topic])))
	if timed {
		comparison = fmt.Sprintf("%s gets %s, against %s for its topic's usual partition",
			track, human.Rate(traffic(track)), human.Rate(usual[track.Topic]))
	}
	f.claim(comparison+".", track.Last.Quote())
	grows := f.claimGrowth(g, hot)
	f.Confidence = likelyIf(grows)
	if timed && !grows {
		return cannotTell() // skew slows a partition's owner; it does not stop it
	}
	if 2*lag.Sum(hot).Value < lag.Sum(lists.Filter(lagging, func(t *lag.Track) bool { return !g.Took(t, lag.Frozen) })).Value {
		f.Role = diagnosis.Contributing
	}
	f.claimHotFrame(lists.Filter(g.ThreadsOf(hot), func(t *stacks.Thread) bool { return t.Consumer != nil }))
	f.Summary = "The traffic is skewed: " + comparison + ", which is more than one consumer can handle. More consumers will not help."
	f.adviseCommand(diagnosis.Investigate, "Find the key that dominates "+track.String()+". This only reads.",
		readCommand(track.Partition, track.Last.Committed.Value, min(max(track.Last.Lag.Value, 1), 1000))+
			" --property print.key=true --property print.value=false")
	f.advise(diagnosis.Fix, "Spread that key at the producer, or handle the partition's records in parallel where their order allows.")
	return f.corroborated()
}
