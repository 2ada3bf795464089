package timeline

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/workloads"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/plaintext"
)

// podWords has what is told of each event of a pod. WHO is its container or the pod.
var podWords = map[evidence.WorkloadEventKind]string{
	evidence.ContainerExited: "WHO exits",
	evidence.OOMKilled:       "WHO is killed for its memory",
	evidence.LivenessFailed:  "WHO fails its liveness probe",
	evidence.StartupFailed:   "WHO fails its startup probe",
	evidence.LivenessKilled:  "WHO is killed by its liveness probe",
	evidence.StartupKilled:   "WHO is killed by its startup probe",
	evidence.BackedOff:       "WHO is in CrashLoopBackOff",
	evidence.PodEvicted:      "WHO is evicted by its node",
	evidence.PodDrained:      "WHO is evicted, as in a drain of its node",
	evidence.PodPreempted:    "WHO is preempted",
	evidence.NodeLost:        "WHO loses its node",
}

// recentChange is how long before an episode a change is still worth a look.
const recentChange = time.Hour

// pods tells what Kubernetes did around the episode, whether or not it had a part in it.
func pods(g *episode.Episode) []diagnosis.Moment {
	var moments []diagnosis.Moment
	near := g.PodWindow().Widen(recentChange, 0)
	add := func(e *workloads.Event, text string, trouble bool) {
		if e.Detail != "" {
			text += " (" + plaintext.Clip(strings.TrimSuffix(e.Detail, "."), detailLength) + ")"
		}
		if e.Rough {
			text += ", going by the file's time"
		}
		m := moment(e.At, text+".", trouble, e.Quote())
		if trouble && e.Count > 1 && !e.First.IsZero() {
			m.At, m.Until, m.Count = e.First, &e.At, e.Count
		}
		if near.Holds(e.At) || near.Holds(m.At) {
			moments = append(moments, m)
		}
	}
	for _, rollout := range g.Pods.Rollouts {
		add(rollout.Event, "A rollout of "+rollout.Workload+rollout.Images()+" begins", false)
	}
	for _, scaling := range g.Pods.Scalings {
		who := "The workload " + scaling.Workload + " is scaled "
		if scaling.Autoscaler != "" {
			who = "The autoscaler scales " + scaling.Workload + " "
		}
		add(scaling.Event, who+scaling.Sizes(), false)
	}
	for _, e := range g.Pods.Events {
		who := "Pod " + e.Pod
		if !g.Pods.IsApplication(e.Workload, e.Container) {
			who = "Container " + e.Container + " of pod " + e.Pod
		}
		if words := podWords[e.Kind]; words != "" {
			add(e, strings.Replace(words, "WHO", who, 1), true)
		}
	}
	slices.SortStableFunc(moments, func(a, b diagnosis.Moment) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Text, b.Text)) })
	return fold(moments)
}
