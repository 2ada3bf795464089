package rules

import (
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/workloads"
)

var _ = register(Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.Scaling,
		Title: "The trouble began with a change in replicas",
		What:  "The consumers were scaled as the trouble began, by hand or by an autoscaler. It is a trigger and never the verdict.",
		How: "The group is free of the trouble up to the change, and in it within three minutes. " +
			"More replicas count only if the group then keeps rebalancing: otherwise they are the autoscaler's answer to the load.",
		Do: "Go back to the earlier number of replicas. Scale consumers by their lag and not by CPU, and let them scale down slowly.",
	},
	Nature: causal.Trigger,
	Detect: detectScaling,
})

func detectScaling(g *episode.Episode) Result {
	if g.Incident == nil {
		return cannotTell()
	}
	for _, s := range slices.Backward(g.Pods.Scalings) {
		delay, began := troubleAfter(g, s.Event, s.At, func(*workloads.Event) bool { return false })
		if !began || !s.Down && !g.RebalancesOften(g.Events) {
			continue
		}
		who, advice := "The workload "+s.Workload+" was scaled ", "Find out why "+s.Workload+" was scaled, and undo it if it was not meant."
		if s.Autoscaler != "" {
			who, advice = "The autoscaler scaled "+s.Workload+" ", "Check the autoscaler of "+s.Workload+": its minimum, and what it scales by."
		}
		f := changeFinding(s.Event, "The consumers are scaled "+s.Sizes(), who+s.Sizes(), delay)
		f.advise(diagnosis.Investigate, advice)
		return found(f)
	}
	return cannotTell()
}
