package kubernetes

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// reader turns one part's objects into evidence.
type reader struct {
	part      format.Part
	namespace string // that its command names
	set       *evidence.Set
	result    format.Result
}

func newReader(part format.Part, into *evidence.Set) *reader {
	return &reader{part: part, namespace: part.Option(`(?:-n|--namespace)`), set: into, result: format.Result{Unit: "object"}}
}

func (r *reader) finish() (format.Result, error) {
	if r.result.Records == 0 {
		return r.result.Refuse("it holds no pod, event, workload or autoscaler")
	}
	return r.result, nil
}

func (r *reader) add(o *object) {
	o.Metadata.Namespace = cmp.Or(o.Metadata.Namespace, r.namespace)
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
			r.result.Skip(r.part, o.index, "its text was left out",
				"the object that starts there is damaged or cut off, or has a time or a number that the API would refuse")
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

// template has what all of an object's containers share.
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
