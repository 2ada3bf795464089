package kubernetes

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/who"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// meanings has a row for each event that bears on lag. A pattern's groups are named for the fields that they fill.
var meanings = []struct {
	reason  string
	message *regexp.Regexp
	kind    evidence.WorkloadEventKind
}{
	{"Started", regexp.MustCompile(`^Started container:? (?P<container>\S+)|^Container started`), evidence.ContainerStarted},
	{"Unhealthy", regexp.MustCompile(`^Liveness probe (?:failed|errored):? ?(?P<detail>.*)`), evidence.LivenessFailed},
	{"Unhealthy", regexp.MustCompile(`^Startup probe (?:failed|errored):? ?(?P<detail>.*)`), evidence.StartupFailed},
	{"Killing", regexp.MustCompile(`^Container (?P<container>\S+) failed liveness probe`), evidence.LivenessKilled},
	{"Killing", regexp.MustCompile(`^Container (?P<container>\S+) failed startup probe`), evidence.StartupKilled},
	{"BackOff", regexp.MustCompile(`^Back-off restarting failed container(?: (?P<container>\S+))?`), evidence.BackedOff},
	{"Evicted", regexp.MustCompile(`^(?P<detail>(?:The node|Pod|Usage of|Container) .*?)(?:\. |\.?$)`), evidence.PodEvicted},
	{"Evicted", regexp.MustCompile(`^Evicted pod`), evidence.PodDrained}, // Karpenter
	{"ScaleDown", regexp.MustCompile(`^deleting pod for node scale down`), evidence.PodDrained},
	{"Preempted", regexp.MustCompile(`^Preempted`), evidence.PodPreempted},
	{"TaintManagerEviction", regexp.MustCompile(`^Marking for deletion`), evidence.NodeLost},
	{"NodeNotReady", regexp.MustCompile(`^Node is not ready`), evidence.NodeLost},
	{"ScalingReplicaSet", regexp.MustCompile(`^Scaled up replica set (?P<revision>\S+)` + fromTo), evidence.ScaledUp},
	{"ScalingReplicaSet", regexp.MustCompile(`^Scaled down replica set (?P<revision>\S+)` + fromTo), evidence.ScaledDown},
	{"SuccessfulRescale", regexp.MustCompile(`^New size: (?P<to>\d+)(?:; reason: (?P<detail>.*))?`), evidence.Rescaled},
	{"KEDAScaleTargetActivated", kedaScaled, evidence.Rescaled},
	{"KEDAScaleTargetDeactivated", kedaScaled, evidence.Rescaled},
}

// fromTo has all three wordings: "to 3", "to 3 from 2" and "from 2 to 3".
const fromTo = `(?: from (?P<from>\d+))? to (?P<to>\d+)(?: from (?P<from>\d+))?`

var (
	kedaScaled = regexp.MustCompile(`^(?:Scaled|Deactivated) \S+ \S+/(?P<workload>\S+)` + fromTo)
	// What the recorder and kubectl describe put before a message.
	messagePrefix = regexp.MustCompile(`^(?:spec\.\w+\{[^}]*\}: )?(?:\(combined from similar events\): )?`)
	containerPath = regexp.MustCompile(`^spec\.\w+\{([^}]*)\}`)
)

func meaningOf(reason, message string) (e evidence.WorkloadEvent, known bool) {
	message = messagePrefix.ReplaceAllString(message, "")
	for _, meaning := range meanings {
		if meaning.reason != reason {
			continue
		}
		if match := meaning.message.FindStringSubmatch(message); match != nil {
			e.Kind = meaning.kind
			for i, field := range meaning.message.SubexpNames() {
				if match[i] != "" {
					fill(&e, field, match[i])
				}
			}
			return e, true
		}
	}
	return e, false
}

func fill(e *evidence.WorkloadEvent, field, value string) {
	switch field {
	case "container":
		e.Container = value
	case "workload":
		e.Workload = value
	case "revision":
		e.Revision = value
	case "detail":
		e.Detail = value
	case "from":
		e.From = evidence.Known(number(value))
	case "to":
		e.To = evidence.Known(number(value))
	}
}

func (r *reader) addEvent(o *object) {
	e, known := meaningOf(o.Reason, o.Message)
	about := cmp.Or(o.Involved, o.Regarding)
	switch subject := &e.Subject; {
	case !known:
		return
	case e.Kind == evidence.Rescaled:
		e.Autoscaler, subject.Workload = about.Name, cmp.Or(e.Workload, strings.TrimPrefix(about.Name, kedaPrefix))
	case e.Revision != "":
		subject.Workload = about.Name
	case about.Kind == kindPod:
		subject.Pod, subject.Workload = about.Name, who.WorkloadOfPod(about.Name)
	default:
		return
	}
	if path := containerPath.FindStringSubmatch(cmp.Or(about.FieldPath, o.Message)); path != nil {
		e.Container = cmp.Or(e.Container, path[1])
	}
	e.Origin = r.origin(o, strings.ToLower(about.Kind)+"/"+about.Name+" "+o.Reason+": "+o.Message, e.Subject)
	e.Namespace, e.Count = cmp.Or(about.Namespace, o.Metadata.Namespace), cmp.Or(o.Series.Count, o.Count, o.DeprecatedCount)
	first := firstKnown(o.Time, o.First, o.DeprecatedFirst)
	last := firstKnown(o.Series.Last, o.Last, o.DeprecatedLast, first, o.Metadata.Created)
	if strings.Contains(o.Message, "(combined from similar events)") {
		first, e.Count = moment{}, 0 // those are of all the messages that were combined
	}
	r.happened(e, first, last)
}

func firstKnown(moments ...moment) moment {
	for _, m := range moments {
		if m.known() {
			return m
		}
	}
	return moment{}
}
