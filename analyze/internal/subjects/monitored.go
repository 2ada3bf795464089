package subjects

import (
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// isOfMonitoredPod reports whether a reading is from a cluster's metrics. Nobody picked
// that pod, as they do a machine to run top on, so it needs a tie of its own.
func isOfMonitoredPod(origin *evidence.Origin) bool {
	return origin.Process == "" && origin.Pod != "" && origin.Workload != ""
}

// tieMonitoredPods comes after Kubernetes' objects are tied, so that a cluster's other pods are no rivals to those.
func (t *ties) tieMonitoredPods(all *evidence.Set) {
	for _, reading := range lists.Pointers(all.Throttles) {
		if isOfMonitoredPod(&reading.Origin) {
			t.workloads.ofPod(&reading.Origin)
		}
	}
	if len(t.workloads.byPod) > 0 {
		t.tieWorkloads(all)
	}
}

// ofPod finds the workload that lists a pod, or else the only one of its name, and otherwise adds one.
func (w *workloads) ofPod(origin *evidence.Origin) *workload {
	if known := w.byPod[origin.Pod]; known != nil {
		return known
	}
	owners := lists.Filter(w.all, func(each *workload) bool { return each.pods[origin.Pod] })
	if len(owners) == 0 {
		owners = lists.Filter(w.all, func(each *workload) bool { return each.name == origin.Workload })
	}
	if len(owners) != 1 {
		owners = []*workload{w.of("", origin.Workload)}
		owners[0].onlyMonitored = true
	}
	owners[0].pods.add(origin.Pod)
	w.byPod[origin.Pod] = owners[0]
	return owners[0]
}

func (s *sharer) untiedPodsNote() []string {
	pods := lists.Filter(lists.SortedKeys(s.workloads.byPod), func(pod string) bool { return len(s.workloads.byPod[pod].groups) == 0 })
	if len(pods) == 0 {
		return nil
	}
	return []string{"The verdict leaves out the CPU throttling of " + human.List(pods) + ", which nothing ties to this group. " +
		"With kubectl get pods -o json and the group's table, pods are matched to members."}
}
