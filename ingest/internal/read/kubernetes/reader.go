package kubernetes

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/ingest/internal/read/who"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// reader turns one part's objects into evidence.
type reader struct {
	part   format.Part
	set    *evidence.Set
	result format.Result
}

func newReader(part format.Part, into *evidence.Set) *reader {
	return &reader{part: part, set: into, result: format.Result{Unit: "object"}}
}

func (r *reader) finish() (format.Result, error) {
	if r.result.Records == 0 {
		return r.result.Refuse("it holds no pod, event, workload or autoscaler")
	}
	return r.result, nil
}

func (r *reader) add(o *object) {
	o.Metadata.Namespace = cmp.Or(o.Metadata.Namespace, r.part.Option(`(?:-n|--namespace)`))
	switch o.Kind {
	case kindPod:
		r.addPod(o)
	case kindEvent:
		r.addEvent(o)
	case kindDeployment, kindStatefulSet:
		r.addContainers(o.Spec.Template.Spec.Containers, r.template(o, o.Metadata.Name), true)
	case kindReplicaSet, kindRevision:
		r.addRevision(o)
	case kindHPA, kindScaledObject:
		r.addAutoscaler(o)
	case kindConfigMap:
		if found, exist := r.readSettings(o.Settings, r.origin(o, "", evidence.Subject{})); exist {
			r.addSettings(found)
		}
	default:
		if o.LeftOut == damaged {
			r.result.Skip(r.part, o.index, "its text was left out", "the object that starts there is damaged or cut off, or has a time or a number that the API would refuse")
		} else if o.LeftOut != "" {
			r.result.Warn("every " + o.LeftOut + " was left out")
		}
		return
	}
	r.result.Records++
}

// origin names no host, as that is where kubectl ran.
func (r *reader) origin(o *object, text string, about evidence.Subject) evidence.Origin {
	origin := r.part.Origin(o.index, text)
	origin.Subject = about
	return origin
}

// stamp counts an age back from the time at which the part was printed.
func (r *reader) stamp(m moment) evidence.Stamp {
	if m.age.Known && !r.part.Stamp.At.IsZero() {
		return evidence.Stamp{At: r.part.Stamp.At.Add(-m.age.Value), Rough: r.part.Stamp.Rough}
	}
	return evidence.Stamp{At: m.UTC()}
}

// happened adds an event. first is unknown if it may have happened before.
func (r *reader) happened(e evidence.WorkloadEvent, first, last moment) {
	e.Stamp, e.First = r.stamp(last), r.stamp(first).At
	e.Age, e.FirstAge, e.Slack = last.age, first.age, max(first.slack, last.slack)
	r.result.Cover(last.UTC())
	r.set.WorkloadEvents = append(r.set.WorkloadEvents, e)
}

func (r *reader) template(o *object, workload string) evidence.Container {
	origin := r.origin(o, strings.ToLower(o.Kind)+"/"+o.Metadata.Name, evidence.Subject{Workload: workload})
	return evidence.Container{Origin: origin, Namespace: o.Metadata.Namespace}
}

// withoutHash is the workload of a ReplicaSet or a ControllerRevision.
func withoutHash(revision string) string {
	return revision[:max(strings.LastIndexByte(revision, '-'), 0)]
}

func (r *reader) addRevision(o *object) {
	name := o.Metadata.Name
	common := r.template(o, cmp.Or(o.Metadata.owner().Name, withoutHash(name), name))
	common.Revision, common.Number = name, cmp.Or(o.Revision, number(string(o.Metadata.Annotations.Revision)))
	r.addContainers(slices.Concat(o.Spec.Template.Spec.Containers, o.Data.Spec.Template.Spec.Containers), common, false)
	if created := o.Metadata.Created; created.known() {
		e := evidence.WorkloadEvent{Origin: common.Origin, Kind: evidence.RevisionCreated, Namespace: common.Namespace, Revision: name, Count: 1}
		e.Text += " created"
		r.happened(e, created, created)
	}
}

func (m *metadata) owner() reference {
	if len(m.Owners) == 0 {
		return reference{}
	}
	return m.Owners[0]
}

// number is 0 for what is none.
func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

// addContainers returns what it added. Settings are taken only from what is current.
func (r *reader) addContainers(containers []container, common evidence.Container, current bool) []evidence.Container {
	if len(containers) == 0 {
		containers = []container{{}} // a table names none
	}
	start, application := len(r.set.Containers), applicationAmong(containers, common.Workload)
	for i, c := range containers {
		read := common
		read.Container, read.Image, read.Sidecar = c.Name, imageOf(c.Image), i != application
		read.Liveness, read.Startup = c.Liveness.timing(), c.Startup.timing()
		if limit := string(c.Resources.Limits.Memory); quantity.MatchString(limit) {
			read.MemoryLimit = limit
			read.Text += ", container " + c.Name + ": memory limit " + limit
		}
		if current {
			found, exist := r.readSettings(c.Env, read.Origin)
			read.HasSettings, read.Group = exist, found.Group()
			r.addSettings(found)
		}
		r.set.Containers = append(r.set.Containers, read)
	}
	return r.set.Containers[start:]
}

var (
	quantity     = regexp.MustCompile(`^[\d.]+(?:[A-Za-z]i?|e\d+)?$`)
	usualSidecar = regexp.MustCompile(`proxy|envoy|istio|linkerd|sidecar|agent|exporter|fluent|filebeat|promtail|otel`)
)

// applicationAmong picks the container that most likely runs the consumer.
func applicationAmong(containers []container, workload string) int {
	for _, fits := range []func(container) bool{
		func(c container) bool { return len(c.Env) > 0 },
		func(c container) bool { return c.Name == workload },
		func(c container) bool { return !usualSidecar.MatchString(c.Name) },
	} {
		if i := slices.IndexFunc(containers, fits); i >= 0 {
			return i
		}
	}
	return 0
}

func imageOf(reference string) evidence.Image {
	name := strings.LastIndexByte(reference, '/') + 1 // a registry may have a port
	if sign := strings.IndexAny(reference[name:], ":@"); sign >= 0 {
		return evidence.Image{Repository: reference[:name+sign], Version: reference[name+sign:]}
	}
	return evidence.Image{Repository: reference}
}

// timing fills in the API's defaults.
func (p *probe) timing() string {
	if p == nil {
		return ""
	}
	return fmt.Sprintf("delay=%ds timeout=%ds period=%ds #failure=%d", p.Delay, cmp.Or(p.Timeout, 1), cmp.Or(p.Period, 10), cmp.Or(p.Failures, 3))
}

// cronJobPod has the minute at which it was due in its name.
var cronJobPod = regexp.MustCompile(`-\d{8}-[a-z\d]{5}$`)

var madeByReplicaSet = regexp.MustCompile(`^(.+-[bcdfghjklmnpqrstvwxz2456789]{6,10})-[a-z\d]{5}$`)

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

// kedaPrefix starts the name of the HorizontalPodAutoscaler that KEDA makes for a ScaledObject.
const kedaPrefix = "keda-hpa-"

func (r *reader) addAutoscaler(o *object) {
	origin, notes := r.template(o, o.Spec.Target.Name).Origin, o.Metadata.Annotations
	scaler := evidence.Autoscaler{
		Origin: origin, Namespace: o.Metadata.Namespace, Name: o.Metadata.Name,
		Replicas: o.Status.Replicas, Most: cmp.Or(o.Spec.MaxReplicas, o.Spec.MaxReplicaCount),
		Paused: strings.EqualFold(string(notes.Paused), "true") || notes.PausedReplicas != "",
	}
	for _, t := range o.Spec.Triggers {
		scaler.Group = cmp.Or(scaler.Group, string(t.Metadata.Group))
	}
	r.set.Autoscalers = append(r.set.Autoscalers, scaler)
	if at := o.Status.LastScale; at.known() && o.Status.Desired > 0 {
		origin.Text += " lastScaleTime: " + at.UTC().Format(time.RFC3339)
		r.happened(evidence.WorkloadEvent{
			Origin: origin, Kind: evidence.Rescaled, Namespace: scaler.Namespace, Autoscaler: scaler.Name,
			To: evidence.Known(o.Status.Desired), Count: 1,
		}, at, at)
	}
}

// IsUsualSidecar reports whether a container is named like those that run beside an application.
func IsUsualSidecar(container string) bool { return usualSidecar.MatchString(container) }
