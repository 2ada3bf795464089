package kubernetes

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/lagmortem/lagmortem/ingest/internal/read/who"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// cronJobPod has the minute at which it was due in its name.
var cronJobPod = regexp.MustCompile(`-\d{8}-[a-z\d]{5}$`)

var madeByReplicaSet = regexp.MustCompile(`^(.+-` + evidence.MadeUp + `{6,10})-[a-z\d]{5}$`)

func (r *reader) addPod(o *object) {
	name, owner := o.Metadata.Name, o.Metadata.owner()
	common := r.template(o, who.WorkloadOfPod(name))
	common.Pod, common.Node, common.Revision = name, o.Spec.Node, o.Metadata.Labels.Revision
	if created := r.stamp(o.Metadata.Created); created.Exact() {
		common.Created = created.At.Add(-o.Metadata.Created.slack)
	}
	if match := madeByReplicaSet.FindStringSubmatch(name); match != nil && owner.Kind == "" {
		owner = reference{Kind: kindReplicaSet, Name: match[1]}
	}
	common.Job = owner.Kind == "Job" || cronJobPod.MatchString(name) || o.Status.Phase == "Succeeded"
	switch owner.Kind {
	case kindReplicaSet:
		common.Workload, common.Revision = cmp.Or(withoutHash(owner.Name), owner.Name), owner.Name
	case kindStatefulSet:
		common.Workload = owner.Name
	}
	// A pod that has ended has given its address back, and one on the host's network has none of its own.
	ended := o.Status.Phase == "Succeeded" || o.Status.Phase == "Failed"
	if !ended && evidence.IsAddress(o.Status.PodIP) && o.Status.PodIP != o.Status.HostIP {
		common.Address = o.Status.PodIP
	}
	added := r.addContainers(o.Spec.Containers, common, true)
	for _, status := range o.Status.Containers {
		if i := slices.IndexFunc(added, func(c evidence.Container) bool { return c.Container == status.Name }); i >= 0 {
			added[i].Restarts = status.Restarts
		}
		r.addRuns(status, common)
	}
	r.addDisruption(o, common)
}

func (r *reader) addRuns(status containerStatus, pod evidence.Container) {
	e := evidence.WorkloadEvent{Origin: pod.Origin, Namespace: pod.Namespace}
	e.Container = status.Name
	if started := status.State.Running.Started; started.known() {
		e.Kind = evidence.ContainerStarted
		r.happened(e, moment{}, started)
	}
	for _, ended := range []run{status.Last.Terminated, status.State.Terminated} {
		if ended.Reason == "" && ended.ExitCode == 0 {
			continue
		}
		e.Kind, e.Detail = evidence.ContainerExited, ended.Reason
		if ended.Reason == "OOMKilled" {
			e.Kind = evidence.OOMKilled
		}
		if ended.ExitCode != 0 {
			e.Detail += ", exit code " + strconv.Itoa(ended.ExitCode)
		}
		e.Text = fmt.Sprintf("%s terminated: %s; restart count %d", pod.Text, e.Detail, status.Restarts)
		var first moment
		if status.Restarts <= 1 {
			first = ended.Finished // only the last end is kept, whatever the earlier ones were
		}
		r.happened(e, first, ended.Finished)
	}
}

// disruptions holds the reasons of a pod's DisruptionTarget condition.
var disruptions = map[string]evidence.WorkloadEventKind{
	"EvictionByEvictionAPI":  evidence.PodDrained,
	"PreemptionByScheduler":  evidence.PodPreempted,
	"DeletionByTaintManager": evidence.NodeLost,
	"DeletionByPodGC":        evidence.NodeLost,
	"TerminationByKubelet":   evidence.PodEvicted,
}

func (r *reader) addDisruption(o *object, pod evidence.Container) {
	e := evidence.WorkloadEvent{Origin: pod.Origin, Namespace: pod.Namespace, Count: 1}
	var since moment
	if o.Status.Reason == "Evicted" {
		e.Kind, e.Detail, e.Text = evidence.PodEvicted, firstLine(o.Status.Message), pod.Text+" Evicted"
	}
	for _, c := range o.Status.Conditions {
		if c.Type == "DisruptionTarget" && c.Status == "True" && disruptions[c.Reason] != "" {
			e.Kind, e.Text, since = disruptions[c.Reason], pod.Text+" DisruptionTarget: "+c.Reason, c.Since
		}
	}
	if e.Kind != "" {
		r.happened(e, since, since)
	}
}
