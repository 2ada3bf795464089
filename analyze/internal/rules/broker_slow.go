package rules

import (
	"fmt"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/charts"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
)

var _ = register(Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.BrokerSlow,
		Title: "One broker serves its partitions too slowly",
		What: "One broker hands out records more slowly than they are written to it: its disk, its network or its " +
			"request threads are at their limit. Clients log nothing of it.",
		How: "The lag is on all of that leader's partitions and on no others, at the same traffic. The same members " +
			"keep up with other leaders, and other groups lag behind this one too. It takes a topic description, or the " +
			"client's lines from its last rebalance, to know the leaders. A slow coordinator shows in dumps: the consumers " +
			"spend their time waiting for commits, and get few done.",
		Do:         "Move the leadership to other replicas, and look at that broker. More consumers don't help.",
		GivesWayTo: causes(diagnosis.FetchStarved),
	},
	Harm:   causal.FallsBehind,
	Brings: effects(starvesFetches, stopsCommits),
	Shows:  effects(capsTraffic),
	Remedy: tuning.NotThePollSettings("one broker is slow to hand out records.").AtAnySpeed(),
	Charts: []charts.ID{charts.Threads},
	Detect: withMetrics(detectBrokerSlow, brokerSlowInMetrics),
})

func detectBrokerSlow(g *episode.Episode) Result {
	if len(g.Losing) == 0 {
		return cannotTell(needOffsets)
	}
	if f := slowCommits(g); f != nil {
		return found(f)
	}
	if _, known := g.LeaderAt(worst(g, g.Losing).Series, time.Time{}); !known {
		return cannotTell(needLeaders)
	}
	split, follows := splitByLeader(g, g.Tracks)
	switch {
	case len(split.others) == 0:
		return cannotTell()
	case !follows:
		return ruledOut("The lag does not follow one leader.")
	}
	if peer, keepsUp := peerKeepingUp(g, split.led); keepsUp {
		return ruledOut("The group " + peer.Name + " keeps up with the same partitions.")
	}
	name := g.BrokerName(split.Broker)
	f := &Finding{Step: "Records come too slowly from " + name}
	f.Brokers = []int32{split.Broker}
	f.addPartitions(lag.Partitions(split.led)...)
	f.timeByOffsets(g, split.led)

	// One partition may be behind for its records' sake, and one member's or host's partitions for theirs.
	even, waits := split.evenTraffic(g), g.Starved(split.led)
	spread := len(split.led) > 1 && (len(split.controls(memberOf)) > 0 || acrossOwners(split))
	hostIsWell := len(split.controls(hostOf)) > 0
	f.claimLeader(provesIf(even && (spread && !keptBusy(g) || waits && hostIsWell)), g, split)
	if peersLag := f.claimPeersLag(provesIf(even), g, split.Broker); !peersLag && (!even || keptBusy(g) || !spread && !waits) {
		return cannotTell(needDumps)
	}
	if waits {
		text, quote := waitingInPoll(g.ThreadsOf(split.led))
		f.claim(supports, text, quote)
	}
	f.claimGrowth(showsImpact, g, split.led)
	f.Summary = fmt.Sprintf("Lag builds up only on %s, which %s leads. The consumers keep up with the other brokers.",
		trackNames(split.led), name)
	f.adviseCommand(diagnosis.Mitigate, fmt.Sprintf("Move the leadership off broker %d: put another in-sync replica first with "+
		"kafka-reassign-partitions.sh and run kafka-leader-election.sh, or shut it down cleanly. "+
		"This shows the replicas:", split.Broker), describeTopic(g, split.led[0].Topic))
	f.advise(diagnosis.Investigate, "Look at the disk, network, request queue and quotas of "+name+".")
	return found(f, needDumps)
}

// acrossOwners reports whether the partitions that lag are of several members, and no one host accounts for them.
func acrossOwners(s leaderSplit) bool {
	distinct := func(of func(lag.Owner) string) int {
		return len(lists.Distinct(s.led, func(t *lag.Track) string { return of(t.Owner) }))
	}
	return distinct(memberOf) > 1 && (distinct(hostOf) > 1 || len(s.controls(hostOf)) > 0)
}
