package rules

import (
	"slices"

	"al.essio.dev/pkg/shellescape"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/workloads"
)

var _ = register(Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.Deploy,
		Title: "The trouble began with a rollout",
		What:  "New pods were rolled out as the trouble began. It is a trigger and never the verdict, which says what went wrong in them.",
		How: "The group is free of the trouble up to the rollout, and in it within three minutes of the rollout's last step. " +
			"Any other rollout is only on the timeline.",
		Do: "Compare the two revisions, and roll back if the change can explain the verdict.",
	},
	Nature: causal.Trigger,
	Detect: detectDeploy,
})

func detectDeploy(g *episode.Episode) Result {
	for _, r := range slices.Backward(g.Pods.Rollouts) {
		delay, began := troubleAfter(g, r.Event, r.Until, func(kill *workloads.Event) bool { return g.Pods.Made(r, kill) })
		if began {
			f := changeFinding(r.Event, "A rollout of "+r.Workload+" begins", "A rollout of "+r.Workload+r.Images()+" began", delay)
			f.adviseRollback(g, r)
			return found(f)
		}
	}
	return cannotTell()
}

// adviseRollback gives a command only for the latest rollout, as that is the one which kubectl undoes.
func (f *Finding) adviseRollback(g *episode.Episode, r *workloads.Rollout) {
	if isPast(g) || r != g.Pods.Rollouts[len(g.Pods.Rollouts)-1] {
		f.advise(diagnosis.Investigate, "See what the rollout of "+r.Workload+" changed.")
		return
	}
	command := ""
	if kind := g.Pods.KindOf(r); kind != "" {
		command = kubectl("rollout undo", r.Namespace) + " " + shellescape.Quote(kind+"/"+r.Workload)
	}
	f.adviseCommand(diagnosis.Mitigate, "Roll back "+r.Workload+", if what its rollout changed can explain the verdict.", command)
}
