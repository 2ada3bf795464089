package kubernetes

import (
	"cmp"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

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
