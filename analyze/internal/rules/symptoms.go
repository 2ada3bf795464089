package rules

import (
	"slices"

	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/internal/alerting"
)

// seenAs is what an exporter of offsets shows of an effect. One that is not listed is seen by what it leads to.
var seenAs = map[causal.Effect][]alerting.Symptom{
	stopsCommits:    {alerting.Stall},
	blocksPartition: {alerting.Stall},
	stopsPolling:    {alerting.Stall},
	dropsMembers:    {alerting.Stall},
	losesHeartbeats: {alerting.Stall, alerting.Backlog, alerting.Churn},
	endsProcess:     {alerting.Stall, alerting.Churn},
	overrunsBatch:   {alerting.Stall, alerting.Backlog},
	rebalances:      {alerting.Backlog, alerting.Churn},
	overloadsMember: {alerting.Backlog},
	growsLag:        {alerting.Backlog},
	agesBacklog:     {alerting.Backlog},
	emptiesGroup:    {alerting.NoMembers},
	movesPosition:   {alerting.Rewind, alerting.Deletion},
}

// Watch lists the symptoms by which an alert can catch this cause. With no effect to go by, they are those of any lag.
func (r *Rule) Watch() []alerting.Symptom {
	var symptoms []alerting.Symptom
	for open := slices.Concat(r.Brings, r.Shows); len(open) > 0; open = open[1:] {
		if seen, listed := seenAs[open[0]]; listed {
			symptoms = append(symptoms, seen...)
		} else {
			open = append(open, leadsTo[open[0]]...)
		}
	}
	if len(symptoms) == 0 {
		return []alerting.Symptom{alerting.Stall, alerting.Backlog}
	}
	return symptoms
}
