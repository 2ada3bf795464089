package kubernetes

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/read/cells"
	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Description reads `kubectl describe`; see its pkg/describe/describe.go.
var Description = format.Format{
	Name: "kubectl describe", Kind: evidence.KindKubernetes,
	Detect: detectDescription, Sift: siftDescription, Parse: parseDescription,
}

var (
	descriptionStart = regexp.MustCompile(`(?m)^[ \t\x{a0}]*Name:[ \t\x{a0}]+\S+[ \t]*\n[ \t\x{a0}]*Namespace:`)
	// A line that only the kinds that are read have, or a Secret.
	tellingLine = regexp.MustCompile(`(?m)^[ \t]*(?:Node|Containers|StrategyType|Pods Status|Reference|Type):|Kind: +ScaledObject`)
)

func detectDescription(text string) bool {
	return strings.Contains(text, "Namespace:") && descriptionStart.MatchString(text) && tellingLine.MatchString(text)
}

func parseDescription(part format.Part, into *evidence.Set) (format.Result, error) {
	r := newReader(part, into)
	described, _ := outlines(cells.Lines(part.Text))
	for _, top := range described {
		for _, o := range objectsOf(top) {
			r.add(&o)
		}
	}
	return r.finish()
}

// siftDescription keeps the lines that reading it asks for.
func siftDescription(text string) (kept, foreign string) {
	lines := strings.Split(text, "\n")
	own, others := make([]string, len(lines)), make([]string, len(lines))
	for i, line := range lines {
		if strings.TrimSpace(line) != "" {
			own[i] = elided
		}
	}
	described, indexes := outlines(cells.Lines(text))
	for _, top := range described {
		objectsOf(top) // marks the lines that it uses
		top.keep(own)
	}
	for _, i := range indexes {
		own[i], others[i] = "", lines[i]
	}
	return strings.Join(own, "\n"), strings.Join(others, "\n")
}

// objectsOf returns a described object, and then its events.
func objectsOf(top *entry) []object {
	o := object{Kind: kindOf(top), index: top.index}
	o.Metadata.Name, o.Metadata.Namespace = top.get("Name").value, top.get("Namespace").value
	if o.Kind == "" {
		top.get("Type") // keeps the line by which a sifted Secret is still detected
		return []object{leftOut("object of another kind", top.index)}
	}
	if owner := top.get("Controlled By").value; owner != "" {
		o.Metadata.Owners = []reference{referenceTo(owner)}
	}
	switch o.Kind {
	case kindPod:
		describePod(top, &o)
	case kindHPA:
		o.Spec.Target, o.Spec.MaxReplicas = referenceTo(top.get("Reference").value), number(top.get("Max replicas").value)
		current, _, _ := strings.Cut(top.get(o.Spec.Target.Kind+" pods").value, " ")
		o.Status.Replicas = number(current)
	case kindScaledObject:
		describeScaledObject(top, &o)
	default:
		o.Spec.Template.Spec.Containers, _ = describedContainers(top.get("Pod Template", "Containers"))
		o.Metadata.Annotations.Revision = annotation(top, "deployment.kubernetes.io/revision")
	}
	about := reference{Kind: o.Kind, Name: o.Metadata.Name, Namespace: o.Metadata.Namespace}
	return append([]object{o}, describedEvents(top.get("Events"), about)...)
}

// kindOf goes by a line that only one kind has, as kubectl names none but custom ones.
func kindOf(top *entry) string {
	switch {
	case top.has("Containers"):
		return kindPod
	case top.has("StrategyType"):
		return kindDeployment
	case top.has("Update Strategy") && top.has("Pods Status"):
		return kindStatefulSet
	case top.has("Pods Status") && top.has("Replicas"):
		return kindReplicaSet
	case top.has("Reference"):
		return kindHPA
	case top.get("Kind").value == kindScaledObject:
		return kindScaledObject
	}
	return ""
}

// annotation finds one on the heading's own line or below it, and leaves no other there.
func annotation(top *entry, name string) scalar {
	heading := top.get("Annotations")
	value, first := strings.CutPrefix(heading.value, name+": ")
	if first {
		return scalar(value)
	}
	if !strings.HasPrefix(heading.value, "autoscaling.keda.sh/paused") {
		heading.text = strings.TrimSuffix(strings.TrimRight(heading.text, " "), heading.value)
	}
	return scalar(heading.get(name).value)
}

func describedTime(e *entry) moment {
	at, _ := time.Parse(time.RFC1123Z, e.value) // zero where there is none
	return moment{Time: at}
}

func describePod(top *entry, o *object) {
	if node := top.get("Node").value; node != "<none>" {
		o.Spec.Node, o.Status.HostIP, _ = strings.Cut(node, "/")
	}
	o.Metadata.Created = describedTime(top.get("Start Time"))
	o.Status.Phase, o.Status.PodIP = top.get("Status").value, top.get("IP").value
	if o.Status.Reason = top.get("Reason").value; o.Status.Reason != "" {
		o.Status.Message = top.get("Message").value
	}
	o.Spec.Containers, o.Status.Containers = describedContainers(top.get("Containers"))
}

func describedContainers(list *entry) (containers []container, statuses []containerStatus) {
	for _, e := range list.below {
		e.used = true
		c := container{Name: e.key, Image: e.get("Image").value}
		c.Liveness, c.Startup = describedProbe(e.get("Liveness")), describedProbe(e.get("Startup"))
		c.Resources.Limits.Memory = scalar(e.get("Limits", "memory").value)
		for _, v := range e.get("Environment").below {
			if v.used = isSetting(v.key); v.used && strings.HasPrefix(v.value, "<set to") {
				c.Env = append(c.Env, variable{Name: v.key, ValueFrom: &struct{}{}})
			} else if v.used {
				c.Env = append(c.Env, variable{Name: v.key, Value: scalar(v.value)})
			}
		}
		containers, statuses = append(containers, c), append(statuses, containerStatus{
			Name: e.key, Restarts: number(e.get("Restart Count").value),
			State: describedState(e.get("State")), Last: describedState(e.get("Last State")),
		})
	}
	return containers, statuses
}

var probeTiming = regexp.MustCompile(`delay=(\d+)s timeout=(\d+)s period=(\d+)s #success\w*=\d+ #failure\w*=(\d+)`)

func describedProbe(e *entry) *probe {
	timing := probeTiming.FindStringSubmatch(e.value)
	if e.used = timing != nil; !e.used {
		return nil
	}
	e.text = e.text[:e.indent] + e.key + ": " + timing[0] // its command or address may hold a secret
	return &probe{Delay: number(timing[1]), Timeout: number(timing[2]), Period: number(timing[3]), Failures: number(timing[4])}
}

func describedState(e *entry) containerState {
	switch e.value {
	case "Running":
		return containerState{Running: run{Started: describedTime(e.get("Started"))}}
	case "Terminated":
		return containerState{Terminated: run{
			Reason: e.get("Reason").value, ExitCode: number(e.get("Exit Code").value), Finished: describedTime(e.get("Finished")),
		}}
	}
	return containerState{}
}

func describeScaledObject(top *entry, o *object) {
	notes := &o.Metadata.Annotations
	notes.Paused, notes.PausedReplicas = annotation(top, "autoscaling.keda.sh/paused"), annotation(top, "autoscaling.keda.sh/paused-replicas")
	o.Spec.Target.Name = top.get("Spec", "Scale Target Ref", "Name").value
	o.Spec.MaxReplicas = number(top.get("Spec", "Max Replica Count").value)
	o.Spec.Triggers = make([]trigger, 1)
	for _, e := range top.get("Spec", "Triggers").below {
		if e.used = e.key == "Metadata"; e.used {
			group := &o.Spec.Triggers[0].Metadata.Group
			*group = cmp.Or(*group, scalar(e.get("Consumer Group").value))
		}
	}
}

func describedEvents(list *entry, about reference) (events []object) {
	if len(list.below) == 0 {
		return nil
	}
	header := columnsOf(list.below[0].text)
	if list.below[0].used = slices.Contains(header.names, "REASON"); !list.below[0].used {
		return nil
	}
	for _, e := range list.below[1:] {
		o, fits := eventOfRow(header.read(e.text))
		o.index, o.Involved = e.index, about
		if _, known := meaningOf(o.Reason, o.Message); fits && known {
			e.used, events = true, append(events, o)
		}
	}
	return events
}
