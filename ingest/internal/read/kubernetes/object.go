// Package kubernetes reads what kubectl prints of pods, workloads, autoscalers and events.
//
// Every form is first read into an object, which has only the fields that bear on lag. A bundle
// keeps no more than that, and so never a Secret, an argument, or a variable that is no consumer's setting.
package kubernetes

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// The kinds of object that are read.
const (
	kindPod          = "Pod"
	kindEvent        = "Event"
	kindDeployment   = "Deployment"
	kindReplicaSet   = "ReplicaSet"
	kindStatefulSet  = "StatefulSet"
	kindRevision     = "ControllerRevision"
	kindHPA          = "HorizontalPodAutoscaler"
	kindScaledObject = "ScaledObject"
	kindConfigMap    = "ConfigMap"
	kindList         = "List"
)

var kinds = []string{
	kindPod, kindEvent, kindDeployment, kindReplicaSet, kindStatefulSet, kindRevision, kindHPA, kindScaledObject,
}

// object has the fields of all those kinds, under the API's names.
type object struct {
	APIVersion string   `json:"apiVersion"`
	Kind       string   `json:"kind"`
	Metadata   metadata `json:"metadata,omitzero"`
	Spec       spec     `json:"spec,omitzero"`
	Status     status   `json:"status,omitzero"`
	Revision   int      `json:"revision,omitzero"`
	Data       struct {
		Spec spec `json:"spec,omitzero"`
	} `json:"data,omitzero"`
	event

	// These two are ours: a ConfigMap's consumer settings, and the kind of an object of which nothing was kept.
	Settings []variable `json:"settings,omitzero"`
	LeftOut  string     `json:"leftOut,omitzero"`

	index int // of the line that it starts on
}

func leftOut(kind string, index int) object {
	return object{APIVersion: "v1", Kind: kindList, LeftOut: kind, index: index}
}

type metadata struct {
	Name      string      `json:"name,omitzero"`
	Namespace string      `json:"namespace,omitzero"`
	Created   moment      `json:"creationTimestamp,omitzero"`
	Owners    []reference `json:"ownerReferences,omitzero"`
	Labels    struct {
		Revision string `json:"controller-revision-hash,omitzero"`
	} `json:"labels,omitzero"`
	Annotations struct {
		Revision       scalar `json:"deployment.kubernetes.io/revision,omitzero"`
		Paused         scalar `json:"autoscaling.keda.sh/paused,omitzero"`
		PausedReplicas scalar `json:"autoscaling.keda.sh/paused-replicas,omitzero"`
	} `json:"annotations,omitzero"`
}

type reference struct {
	Kind      string `json:"kind,omitzero"`
	Name      string `json:"name,omitzero"`
	Namespace string `json:"namespace,omitzero"`
	FieldPath string `json:"fieldPath,omitzero"`
}

// referenceTo reads "Deployment/orders" and "deployment.apps/orders".
func referenceTo(text string) reference {
	kind, name, _ := strings.Cut(text, "/")
	kind, _, _ = strings.Cut(kind, ".")
	for _, known := range kinds {
		if strings.EqualFold(kind, known) {
			kind = known
		}
	}
	return reference{Kind: kind, Name: name}
}

type spec struct {
	podSpec
	Template struct {
		Spec podSpec `json:"spec,omitzero"`
	} `json:"template,omitzero"`
	Target          reference `json:"scaleTargetRef,omitzero"`
	MaxReplicas     int       `json:"maxReplicas,omitzero"`
	MaxReplicaCount int       `json:"maxReplicaCount,omitzero"`
	Triggers        []trigger `json:"triggers,omitzero"`
}

type trigger struct {
	Metadata struct {
		Group scalar `json:"consumerGroup,omitzero"`
	} `json:"metadata,omitzero"`
}

type podSpec struct {
	Node       string      `json:"nodeName,omitzero"`
	Containers []container `json:"containers,omitzero"`
}

type container struct {
	Name      string     `json:"name,omitzero"`
	Image     string     `json:"image,omitzero"`
	Env       []variable `json:"env,omitzero"`
	Liveness  *probe     `json:"livenessProbe,omitzero"`
	Startup   *probe     `json:"startupProbe,omitzero"`
	Resources struct {
		Limits struct {
			Memory scalar `json:"memory,omitzero"`
		} `json:"limits,omitzero"`
	} `json:"resources,omitzero"`
}

type variable struct {
	Name      string    `json:"name"`
	Value     scalar    `json:"value,omitzero"`
	ValueFrom *struct{} `json:"valueFrom,omitzero"`
}

type probe struct {
	Delay    int `json:"initialDelaySeconds,omitzero"`
	Timeout  int `json:"timeoutSeconds,omitzero"`
	Period   int `json:"periodSeconds,omitzero"`
	Failures int `json:"failureThreshold,omitzero"`
}

type status struct {
	Phase      string            `json:"phase,omitzero"`
	Reason     string            `json:"reason,omitzero"`
	Message    string            `json:"message,omitzero"`
	PodIP      string            `json:"podIP,omitzero"`
	HostIP     string            `json:"hostIP,omitzero"`
	Conditions []condition       `json:"conditions,omitzero"`
	Containers []containerStatus `json:"containerStatuses,omitzero"`

	Replicas  int    `json:"currentReplicas,omitzero"`
	Desired   int    `json:"desiredReplicas,omitzero"`
	LastScale moment `json:"lastScaleTime,omitzero"`
}

type condition struct {
	Type   string `json:"type,omitzero"`
	Status scalar `json:"status,omitzero"`
	Reason string `json:"reason,omitzero"`
	Since  moment `json:"lastTransitionTime,omitzero"`
}

type containerStatus struct {
	Name     string         `json:"name,omitzero"`
	Restarts int            `json:"restartCount,omitzero"`
	State    containerState `json:"state,omitzero"`
	Last     containerState `json:"lastState,omitzero"`
}

type containerState struct {
	Running    run `json:"running,omitzero"`
	Terminated run `json:"terminated,omitzero"`
}

type run struct {
	Reason   string `json:"reason,omitzero"`
	ExitCode int    `json:"exitCode,omitzero"`
	Started  moment `json:"startedAt,omitzero"`
	Finished moment `json:"finishedAt,omitzero"`
}

// event has the fields of both APIs: core/v1, and then events.k8s.io/v1.
type event struct {
	Reason string `json:"reason,omitzero"`
	Time   moment `json:"eventTime,omitzero"`
	Series struct {
		Count int    `json:"count,omitzero"`
		Last  moment `json:"lastObservedTime,omitzero"`
	} `json:"series,omitzero"`

	Involved reference `json:"involvedObject,omitzero"`
	Message  string    `json:"message,omitzero"`
	First    moment    `json:"firstTimestamp,omitzero"`
	Last     moment    `json:"lastTimestamp,omitzero"`
	Count    int       `json:"count,omitzero"`

	Regarding       reference `json:"regarding,omitzero"`
	Note            string    `json:"note,omitzero"`
	DeprecatedFirst moment    `json:"deprecatedFirstTimestamp,omitzero"`
	DeprecatedLast  moment    `json:"deprecatedLastTimestamp,omitzero"`
	DeprecatedCount int       `json:"deprecatedCount,omitzero"`
}

// scalar is text that a manifest may give as a number or a switch.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, (*string)(s))
	}
	if !strings.ContainsRune("{[n", rune(data[0])) {
		*s = scalar(data)
	}
	return nil
}

// moment is a time, or the age that kubectl printed in its place.
type moment struct {
	time.Time
	age   evidence.Maybe[time.Duration]
	slack time.Duration
}

func (m moment) known() bool { return !m.IsZero() || m.age.Known }
