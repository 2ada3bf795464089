package rules

import (
	"slices"

	"github.com/lagmortem/lagmortem/analyze/internal/causal"
)

// What faults do to a consumer. Rules meet only through these.
const (
	endsProcess     causal.Effect = "ends the process"
	freezesProcess  causal.Effect = "freezes the process"
	fillsHeap       causal.Effect = "keeps the collector busy"
	burnsCPU        causal.Effect = "takes the CPU"
	slowsHandler    causal.Effect = "makes each record take longer"
	drainsPool      causal.Effect = "leaves the pool without a free connection"
	blocksSends     causal.Effect = "keeps the handler's sends from completing"
	stopsConsumer   causal.Effect = "stops the consumer for good"
	failsRecords    causal.Effect = "makes records fail"
	holdsHandler    causal.Effect = "keeps the handler from returning"
	overrunsBatch   causal.Effect = "makes a batch outlast its limit"
	stopsPolling    causal.Effect = "stops the polling"
	losesHeartbeats causal.Effect = "keeps heartbeats from the broker"
	losesBroker     causal.Effect = "breaks the connections to brokers"
	dropsMembers    causal.Effect = "drops members from the group"
	rebalances      causal.Effect = "makes the group rebalance"
	emptiesGroup    causal.Effect = "leaves the group empty"
	capsTraffic     causal.Effect = "holds the traffic at one level"
	starvesFetches  causal.Effect = "starves the fetches"
	overloadsMember causal.Effect = "gives a member more than it can handle"
	blocksPartition causal.Effect = "blocks a partition"
	stopsCommits    causal.Effect = "stops the commits"
	growsLag        causal.Effect = "makes lag grow"
	agesBacklog     causal.Effect = "lets the backlog reach the retention"
	movesPosition   causal.Effect = "moves the position"
)

// leadsTo is what follows from an effect, whatever brought it about.
var leadsTo = map[causal.Effect][]causal.Effect{
	endsProcess:     {stopsConsumer, losesHeartbeats},
	freezesProcess:  {losesHeartbeats, losesBroker, slowsHandler},
	slowsHandler:    {overrunsBatch},
	stopsConsumer:   {stopsPolling},
	holdsHandler:    {stopsPolling},
	overrunsBatch:   {stopsPolling},
	stopsPolling:    {dropsMembers, losesHeartbeats}, // a member that left is then unknown to the broker
	losesHeartbeats: {dropsMembers},
	dropsMembers:    {rebalances, blocksPartition},
	rebalances:      {emptiesGroup, stopsCommits, starvesFetches},
	capsTraffic:     {starvesFetches},
	starvesFetches:  {overloadsMember},
	overloadsMember: {growsLag, agesBacklog},
	blocksPartition: {stopsCommits, growsLag, agesBacklog},
	agesBacklog:     {movesPosition},
}

func effects(list ...causal.Effect) []causal.Effect { return list }

// consequences returns the effects with all that they lead to.
func consequences(direct []causal.Effect) []causal.Effect {
	all := slices.Clone(direct)
	for i := 0; i < len(all); i++ {
		for _, next := range leadsTo[all[i]] {
			if !slices.Contains(all, next) {
				all = append(all, next)
			}
		}
	}
	return all
}
