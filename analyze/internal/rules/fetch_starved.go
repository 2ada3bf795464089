package rules

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/charts"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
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
	Nature: causal.General,
	Harm:   causal.FallsBehind,
	Brings: effects(overloadsMember),
	Shows:  effects(starvesFetches),
	Remedy: tuning.NotThePollSettings("the members wait for data that arrives too slowly. Look at the network " +
		"and at quotas."),
	Charts:  []charts.ID{charts.Network, charts.Threads},
	Stopgap: Stopgap{Text: "Move the consumer to a host with a good link to the brokers, or add consumers on such hosts."},
	Detect:  withMetrics(detectFetchStarved, starvedInMetrics),
})

const (
	// busyEnough is the share of stacks in the handler at which threads can't be said to wait for data.
	busyEnough = 2.0 / 3
	// fewestIdleStacks rules out that a busy thread was caught in poll by chance.
	fewestIdleStacks = 3
	// smallFetch is a quarter of the default for one partition, which already limits a distant consumer.
	smallFetch = 256 << 10
)

// withoutBusyOwners leaves out the partitions of members that were never seen in poll: their lag has another cause.
func withoutBusyOwners(g *episode.Episode, tracks []*lag.Track) []*lag.Track {
	busy := map[*clientlog.Consumer]bool{}
	for _, thread := range lists.Filter(g.Threads, func(t *stacks.Thread) bool { return t.Consumer != nil }) {
		busy[thread.Consumer] = len(thread.Stacks) >= fewestIdleStacks && len(stacks.Idle(thread.Stacks)) == 0
	}
	return lists.Filter(tracks, func(t *lag.Track) bool { return !busy[t.Owner.Consumer] })
}

func detectFetchStarved(g *episode.Episode) Result {
	behind := g.Losing
	// If the capture is too short to show a trend, accept a backlog confined to one host.
	noTrend := len(behind)+len(g.Frozen) == 0 && slices.Contains([]lag.Trend{lag.Unknown, lag.Rising}, g.Now())
	brief := noTrend && confinedToOneHost(g, g.Lagging)
	if brief {
		behind = g.Lagging
	}
	if len(behind) == 0 {
		return cannotTell(needOffsets)
	}
	if idle := withoutBusyOwners(g, behind); len(idle) > 0 {
		behind = idle
	}
	threads := g.ThreadsOf(behind)
	sampled := stacks.Of(threads)
	if !g.Starved(behind) {
		if len(sampled) >= 2 && stacks.Share(sampled, stacks.InHandler) > busyEnough {
			return ruledOut(fmt.Sprintf("The consumer threads were in the handler in %d of %d stacks.", len(stacks.Busy(sampled)), len(sampled)))
		}
		return cannotTell(needDumps)
	}
	f := &Finding{Step: "Records reach the consumers too slowly"}
	f.timeByOffsets(g, behind)
	f.addTracks(behind)
	f.addThreads(threads)
	text, quote := waitingInPoll(threads)
	f.claim(provesIf(!brief && areOwners(g, threads, behind) && len(sampled) >= fewestIdleStacks), text, quote)
	f.claimSharedHost(g, behind)
	f.claimGrowth(showsImpact, g, behind)
	f.claimSmallFetches(g)
	f.Summary = fmt.Sprintf("The consumers%s wait for data while lag builds up on %s. "+
		"The handler and the poll settings are not the problem.", prefixed(" on ", human.List(f.Hosts)), trackNames(behind))
	f.Unknown = "What holds the fetches back is not shown."
	f.advise(diagnosis.Investigate, "Check the network link"+prefixed(" of ", human.List(f.Hosts))+", then the broker's quotas and load.")
	return found(f)
}

// areOwners reports whether the threads are known to be of members that lag. A healthy member's look the same.
func areOwners(g *episode.Episode, threads []*stacks.Thread, behind []*lag.Track) bool {
	everyMemberLags := !slices.ContainsFunc(g.Shares(), func(s lag.Share) bool { return len(s.Lagging) == 0 })
	return everyMemberLags || slices.ContainsFunc(threads, func(t *stacks.Thread) bool {
		return slices.ContainsFunc(behind, func(track *lag.Track) bool {
			sameConsumer := t.Consumer != nil && track.Owner.Consumer == t.Consumer
			return sameConsumer || evidence.SameHost(t.Host, track.Owner.Host)
		})
	})
}

func (f *Finding) claimSmallFetches(g *episode.Episode) {
	for _, key := range []string{"max.partition.fetch.bytes", "fetch.max.bytes"} {
		setting := g.Settings.Values[key]
		if size, err := strconv.Atoi(setting.Text); err == nil && size < smallFetch {
			f.claim(supports, fmt.Sprintf("%s is only %s, so each round trip brings little.", key, human.Number(size)), setting.Quote)
			f.advise(diagnosis.Fix, "Raise "+key+" to its default.")
		}
	}
}
