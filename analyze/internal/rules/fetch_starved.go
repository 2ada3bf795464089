package rules

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/analyze/internal/subjects"
	"github.com/lagmortem/lagmortem/internal/human"
)

var fetchStarved = Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.FetchStarved,
		Title: "Members wait for data while lag grows",
		What: "The consumers have time to spare, and records reach them too slowly: a full link, a quota, a slow broker, " +
			"or fetches that are too small for the distance.",
		How: "Thread dumps show the owners of the lagging partitions waiting in poll, " +
			"while their offsets move more slowly than the producers write.",
		Do: "Check the host's network counters, the broker's quotas and load, and the fetch sizes. " +
			"More threads and other poll settings don't help.",

		GivesWayTo: causes(diagnosis.UnderProvisioned),
	},
	Explains: causes(diagnosis.UnderProvisioned, diagnosis.UnevenAssignment, diagnosis.TooFewPartitions, diagnosis.RetentionLoss),
	Judge:    judgeFetchStarved,
}

func judgeFetchStarved(g *episode.Episode) Outcome {
	behind := g.Losing
	// Too short a look to see the lag grow is made up for by a backlog on one host alone.
	unjudged := len(behind)+len(g.Frozen) == 0 && (g.Now() == lag.Unknown || g.Now() == lag.Rising)
	brief := unjudged && confinedToOneHost(g, g.Lagging)
	if brief {
		behind = g.Lagging
	}
	if len(behind) == 0 {
		return cannotTell(needOffsets)
	}
	threads := g.ThreadsOf(behind)
	if !g.Starved(behind) {
		if sampled := stacks.Of(threads); len(sampled) >= 2 && 3*len(stacks.Busy(sampled)) > 2*len(sampled) {
			return ruledOut(fmt.Sprintf("The consumer threads were in the handler in %d of %d stacks.", len(stacks.Busy(sampled)), len(sampled)))
		}
		return cannotTell(needDumps)
	}
	// A dump of a healthy process looks the same, so it must be known to be of an owner's.
	tied := slices.ContainsFunc(threads, func(t *stacks.Thread) bool {
		return slices.ContainsFunc(behind, func(b *lag.Track) bool {
			return t.Consumer != nil && b.Owner.Consumer == t.Consumer || subjects.SameHost(t.Host, b.Owner.Host)
		})
	})
	allBehind := !slices.ContainsFunc(g.Shares(), func(s lag.Share) bool { return len(s.Lagging) == 0 })
	f := Finding{Step: "Records reach the consumers too slowly"}
	f.Confidence = likelyIf(!brief && (tied || allBehind) && len(stacks.Of(threads)) >= 3)
	f.addTracks(behind)
	f.addThreads(threads)
	f.claim(waitingInPoll(threads))
	f.claimSharedHost(g, behind)
	f.claimGrowth(g, behind)
	f.Summary = fmt.Sprintf("The consumers%s wait for data while lag builds up on %s. The handler and the poll settings are not the problem.",
		prefixed(" on ", human.List(f.Hosts)), trackNames(behind))
	f.Unknown = "What holds the fetches back is not shown."
	for _, key := range []string{"max.partition.fetch.bytes", "fetch.max.bytes"} {
		const smallFetch = 256 << 10
		if size, err := strconv.Atoi(g.Settings.Values[key].Text); err == nil && size < smallFetch {
			f.claim(fmt.Sprintf("%s is only %s, so each round trip brings little.", key, human.Number(size)), g.Settings.Values[key].Quote)
			f.advise(diagnosis.Fix, "Raise "+key+" to its default.")
		}
	}
	f.advise(diagnosis.Investigate, "Check the network link"+prefixed(" of ", human.List(f.Hosts))+", then the broker's quotas and load.")
	return found(f)
}
