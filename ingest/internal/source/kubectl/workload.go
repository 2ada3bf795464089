package kubectl

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Workload is what runs a consumer's pods.
type Workload struct{ kind, name string }

// The kinds, as the API spells them.
const (
	deployment  = "Deployment"
	statefulSet = "StatefulSet"
	daemonSet   = "DaemonSet"
	argoRollout = "Rollout"
	singlePod   = "Pod"
)

var kindsBySpelling = map[string]string{
	"deployment": deployment, "deploy": deployment, "statefulset": statefulSet, "sts": statefulSet,
	"daemonset": daemonSet, "ds": daemonSet, "rollout": argoRollout, "pod": singlePod, "po": singlePod,
}

var objectName = regexp.MustCompile(`^[a-z\d](?:[a-z\d.-]{0,251}[a-z\d])?$`)

// ParseWorkload reads KIND/NAME as kubectl takes and prints it: deploy/orders, deployment.apps/orders.
func ParseWorkload(text string) (Workload, error) {
	spelling, name, _ := strings.Cut(text, "/")
	spelling, _, _ = strings.Cut(strings.ToLower(spelling), ".")
	if !objectName.MatchString(name) {
		return Workload{}, fmt.Errorf("--kube %q is not KIND/NAME, such as deployment/orders", text)
	}
	for _, singular := range []string{spelling, strings.TrimSuffix(spelling, "s")} {
		if kind, known := kindsBySpelling[singular]; known {
			return Workload{kind, name}, nil
		}
	}
	return Workload{}, fmt.Errorf("--kube %q is not a deployment, statefulset, daemonset, rollout or pod", text)
}

func (w Workload) String() string { return strings.ToLower(w.kind) + "/" + w.name }

// PodPattern is a regular expression for the whole names of its pods, those that are gone included.
func (w Workload) PodPattern() string {
	// A pod's name is cut to this length before its last five characters are added.
	const longestBase, longestHash = 58, 10
	switch base := w.name + "-"; {
	case w.kind == singlePod:
		return regexp.QuoteMeta(w.name)
	case w.kind == statefulSet:
		return regexp.QuoteMeta(base) + `[0-9]+`
	case len(base)+longestHash >= longestBase:
		return regexp.QuoteMeta(base[:min(len(base), longestBase)]) + `(?:` + evidence.MadeUp + `|-){5,}`
	case w.kind == daemonSet:
		return regexp.QuoteMeta(base) + evidence.MadeUp + `{5}`
	default:
		return regexp.QuoteMeta(base) + evidence.MadeUp + `{5,10}-` + evidence.MadeUp + `{5}`
	}
}

// covers returns a test for the workload itself, its revisions and its pods. It goes by names, as events outlive their objects.
func (w Workload) covers() func(reference) bool {
	pod := regexp.MustCompile(`^` + w.PodPattern() + `$`)
	revision := regexp.MustCompile(`^` + regexp.QuoteMeta(w.name) + `-` + evidence.MadeUp + `{5,10}$`)
	return func(object reference) bool {
		switch object.Kind {
		case singlePod:
			return pod.MatchString(object.Name)
		case "ReplicaSet", "ControllerRevision":
			return revision.MatchString(object.Name)
		}
		return object == reference{w.kind, w.name}
	}
}
