package laghistory

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/kubernetes"
	"github.com/lagmortem/lagmortem/ingest/internal/read/who"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// container's name is empty for a pod's total.
type container struct{ namespace, pod, name string }

func containerOf(l labels) container {
	namespace, pod := l.pod()
	return container{namespace, pod, l.first("exported_container", "container", "container_name")}
}

func (c container) String() string {
	return strings.Trim(c.namespace+"/"+c.pod+"/"+c.name, "/")
}

// subject gives the pod's name as the host's, as it is inside the pod.
func (c container) subject() evidence.Subject {
	return evidence.Subject{Host: c.pod, Pod: c.pod, Container: c.name, Workload: who.WorkloadOfPod(c.pod)}
}

// applications picks the one container of each pod that may be a consumer.
func (h *history) applications(all []container) (picked []container) {
	byPod := map[string][]container{}
	for _, c := range all {
		pod := container{c.namespace, c.pod, ""}.String()
		byPod[pod] = append(byPod[pod], c)
	}
	for _, pod := range slices.Sorted(maps.Keys(byPod)) {
		application, found := applicationAmong(byPod[pod])
		for _, c := range byPod[pod] {
			if found && c == application {
				picked = append(picked, c)
			} else {
				h.leaveOut(c.String(), "they are a pod's total, a sidecar's or a broker's, or one of several containers'")
			}
		}
	}
	return picked
}

// noConsumer matches a pod's sandbox and the containers of Kafka itself.
var noConsumer = regexp.MustCompile(`^(?:POD|kafka|broker|kafka-broker|cp-kafka-broker|zookeeper|redpanda)$`)

func applicationAmong(ofPod []container) (container, bool) {
	workload := who.WorkloadOfPod(ofPod[0].pod)
	candidates := slices.DeleteFunc(slices.Clone(ofPod), func(c container) bool {
		isSidecar := kubernetes.IsUsualSidecar(c.name) && !strings.HasSuffix(workload, c.name)
		return isSidecar || noConsumer.MatchString(c.name) || c.name == "" && len(ofPod) > 1
	})
	if len(candidates) > 1 {
		candidates = slices.DeleteFunc(candidates, func(c container) bool { return !strings.Contains(workload, c.name) })
	}
	if len(candidates) != 1 {
		return container{}, false
	}
	return candidates[0], true
}
