package laghistory

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/cells"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

const nameLabel = "__name__"

// labels say what a series is of.
type labels map[string]string

var (
	groupLabels     = []string{"consumergroup", "consumer_group", "group", "group_id", "groupId", "consumer_group_id", "redpanda_group"}
	topicLabels     = []string{"topic", "topic_name", "redpanda_topic"}
	partitionLabels = []string{"partition", "partition_id", "redpanda_partition"}
	podLabels       = []string{"pod", "pod_name", "kubernetes_pod_name", "k8s_pod_name"}
	namespaceLabels = []string{"namespace", "kubernetes_namespace", "k8s_namespace_name"}
	subjectLabels   = slices.Concat(groupLabels, topicLabels, partitionLabels)
)

func (l labels) first(names ...string) string {
	for _, name := range names {
		// kafka-lag-exporter names the owners in an empty group "unknown".
		if value := l[name]; value != "" && value != "unknown" {
			return value
		}
	}
	return ""
}

// pod prefers the exported_ labels, which Prometheus gives a series that is about another pod than the one it scraped.
func (l labels) pod() (namespace, pod string) {
	return cmp.Or(l["exported_namespace"], l.first(namespaceLabels...)), cmp.Or(l["exported_pod"], l.first(podLabels...))
}

func (l labels) has(wanted labels) bool {
	for name, value := range wanted {
		if l[name] != value {
			return false
		}
	}
	return true
}

func (l labels) metric() string {
	if strings.Contains(l[nameLabel], "ConsumerLagMetrics") {
		return cmp.Or(l["name"], l[nameLabel])
	}
	return l[nameLabel]
}

func (l labels) partition() (evidence.Partition, bool) {
	number, ok := cells.Int(l.first(partitionLabels...))
	return evidence.Partition{Topic: l.first(topicLabels...), Number: int32(number)}, ok && number >= 0 && number <= math.MaxInt32
}

// key is the same for equal labels, as fmt prints a map in order.
func (l labels) key() string { return fmt.Sprintf("%q", map[string]string(l)) }

// seriesList gathers points that come one by one.
type seriesList struct {
	inOrder []*series
	byKey   map[string]*series
}

func (list *seriesList) of(l labels) *series {
	if list.byKey == nil {
		list.byKey = map[string]*series{}
	}
	key := l.key()
	if list.byKey[key] == nil {
		list.byKey[key] = &series{labels: l}
		list.inOrder = append(list.inOrder, list.byKey[key])
	}
	return list.byKey[key]
}
