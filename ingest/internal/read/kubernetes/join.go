package kubernetes

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// Join completes what each of kubectl's outputs leaves out from the others: whose a pod or an
// autoscaler is, which namespace a workload is in, and the time from which ages count back.
func Join(set *evidence.Set) {
	nameWorkloads(set)
	nameNamespaces(set)
	dateAges(set)
}

func nameWorkloads(set *evidence.Set) {
	ofPod, ofScaler := map[string]string{}, map[string]string{}
	for _, c := range set.Containers {
		// A table has only the pod's name to go by.
		if c.Pod != "" && (c.Container != "" || ofPod[c.Pod] == "") {
			ofPod[c.Pod] = c.Workload
		}
	}
	for _, scaler := range set.Autoscalers {
		ofScaler[scaler.Name], ofScaler[kedaPrefix+scaler.Name] = scaler.Workload, scaler.Workload
	}
	for i := range set.Containers {
		c := &set.Containers[i]
		c.Workload = cmp.Or(ofPod[c.Pod], c.Workload)
	}
	for i := range set.WorkloadEvents {
		e := &set.WorkloadEvents[i]
		e.Workload = cmp.Or(ofPod[e.Pod], ofScaler[e.Autoscaler], e.Workload)
		if e.Autoscaler != "" && ofScaler[e.Autoscaler] == "" {
			e.Workload = scaledBy(e.Workload, set.WorkloadEvents)
		}
	}
}

// scaledBy is for an autoscaler of which there are only events. One such as orders-hpa is named for its workload.
func scaledBy(scaler string, events []evidence.WorkloadEvent) (workload string) {
	for i := range events {
		e := &events[i]
		if e.Revision != "" && strings.HasPrefix(scaler+"-", e.Workload+"-") && len(e.Workload) > len(workload) {
			workload = e.Workload
		}
	}
	return cmp.Or(workload, scaler)
}

// nameNamespaces leaves a namespace open where workloads of one name are in several.
func nameNamespaces(set *evidence.Set) {
	each := func(visit func(workload string, namespace *string)) {
		for i := range set.Containers {
			visit(set.Containers[i].Workload, &set.Containers[i].Namespace)
		}
		for i := range set.Autoscalers {
			visit(set.Autoscalers[i].Workload, &set.Autoscalers[i].Namespace)
		}
		for i := range set.WorkloadEvents {
			visit(set.WorkloadEvents[i].Workload, &set.WorkloadEvents[i].Namespace)
		}
	}
	seen := map[string][]string{}
	each(func(workload string, namespace *string) {
		if *namespace != "" && !slices.Contains(seen[workload], *namespace) {
			seen[workload] = append(seen[workload], *namespace)
		}
	})
	each(func(workload string, namespace *string) {
		if len(seen[workload]) == 1 {
			*namespace = seen[workload][0]
		}
	})
}

// dateAges finds when an undated output was printed, from its youngest event that is also given with a time.
func dateAges(set *evidence.Set) {
	type happening struct {
		kind                    evidence.WorkloadEventKind
		workload, pod, revision string
		to                      evidence.Maybe[int]
	}
	of := func(e *evidence.WorkloadEvent) happening {
		return happening{e.Kind, e.Workload, e.Pod, e.Revision, e.To}
	}
	timed, undated := map[happening]time.Time{}, map[string][]*evidence.WorkloadEvent{}
	for i := range set.WorkloadEvents {
		switch e := &set.WorkloadEvents[i]; {
		case e.Exact() && !e.Age.Known && e.At.After(timed[of(e)]):
			timed[of(e)] = e.At
		case !e.Exact() && e.Age.Known:
			undated[e.File] = append(undated[e.File], e)
		}
	}
	for i := range set.Sources {
		source := &set.Sources[i]
		events := undated[source.File]
		if len(events) == 0 || source.Kind != evidence.KindKubernetes {
			continue
		}
		slices.SortStableFunc(events, func(a, b *evidence.WorkloadEvent) int { return cmp.Compare(a.Age.Value, b.Age.Value) })
		twin := slices.IndexFunc(events, func(e *evidence.WorkloadEvent) bool { return !timed[of(e)].IsZero() && e.Slack <= time.Minute })
		if twin < 0 {
			source.Warnings = append(source.Warnings, "the ages count back from a time that is not shown; run date before kubectl, or use -o json")
			continue
		}
		now, slack := timed[of(events[twin])].Add(events[twin].Age.Value), events[twin].Slack
		for _, e := range events {
			e.Stamp, e.Slack = evidence.Stamp{At: now.Add(-e.Age.Value)}, max(e.Slack, slack)
			if e.FirstAge.Known {
				e.First = now.Add(-e.FirstAge.Value)
			}
		}
		source.From, source.To, source.TimeFrom = events[len(events)-1].At, now, "its ages"
		source.Warnings = append(source.Warnings,
			"the ages are assumed to count back from "+human.Clock(now)+", going by an event that is also given with its time")
	}
}
