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

// quantity is what a series measures.
type quantity int

const (
	unusable quantity = iota
	lag
	committed
	highWatermark
	logStart
	age
	members
	state
	cpuPeriods
	throttledPeriods
)

// metrics are matched by the end of a name, as an exporter's prefix can be
// configured, and in this order.
var metrics = []struct {
	suffix   string
	quantity quantity
}{
	// Burrow; its topic_partition_offset is the end of the log.
	{"kafka_consumer_partition_lag", lag}, {"kafka_consumer_lag_total", lag},
	{"kafka_consumer_current_offset", committed}, {"kafka_topic_partition_offset", highWatermark},
	// kafka_exporter
	{"consumergroup_lag", lag}, {"consumergroup_lag_sum", lag}, {"consumergroupzookeeper_lag_zookeeper", lag},
	{"consumergroup_current_offset", committed}, {"consumergroup_members", members},
	{"topic_partition_current_offset", highWatermark}, {"topic_partition_oldest_offset", logStart},
	// kminion
	{"group_topic_partition_lag", lag}, {"group_topic_lag", lag}, {"group_topic_partition_offset", committed},
	{"partition_high_water_mark", highWatermark}, {"partition_low_water_mark", logStart},
	{"consumer_group_members", members}, {"consumer_group_info", state},
	// kafka-lag-exporter and klag-exporter
	{"consumergroup_group_lag", lag}, {"group_sum_lag", lag}, {"group_topic_sum_lag", lag},
	{"consumergroup_group_offset", committed}, {"consumergroup_group_lag_seconds", age},
	{"partition_latest_offset", highWatermark}, {"partition_earliest_offset", logStart},
	// prometheus-kafka-consumer-group-exporter
	{"kafka_consumer_group_lag", lag}, {"kafka_consumer_group_offset", committed},
	{"kafka_topic_highwater", highWatermark}, {"kafka_topic_lowwater", logStart},
	// MSK, by the label "name" or as CloudWatch's exporters spell it; its time lags are seconds to drain, and no age.
	{"maxoffsetlag", unusable}, {"offsetlag", lag}, {"kafka_sum_offset_lag", lag},
	// Confluent Cloud
	{"consumer_lag_offsets", lag},
	// Redpanda and Datadog
	{"consumer_group_lag_sum", lag}, {"consumer_group_committed_offset", committed}, {"redpanda_kafka_max_offset", highWatermark},
	{"kafka_consumer_lag", lag}, {"kafka_consumer_offset", committed}, {"kafka_broker_offset", highWatermark},
	// cAdvisor
	{"container_cpu_cfs_periods_total", cpuPeriods}, {"container_cpu_cfs_throttled_periods_total", throttledPeriods},
}

func quantityOf(metric string) quantity {
	metric = strings.ReplaceAll(strings.ToLower(metric), ".", "_")
	for _, known := range metrics {
		if strings.HasSuffix(metric, known.suffix) {
			return known.quantity
		}
	}
	return unusable
}

const nameLabel = "__name__"

// labels say what a series is of.
type labels map[string]string

var (
	groupLabels     = []string{"consumergroup", "consumer_group", "group", "group_id", "groupId", "consumer_group_id", "redpanda_group"}
	topicLabels     = []string{"topic", "topic_name", "redpanda_topic"}
	partitionLabels = []string{"partition", "partition_id", "redpanda_partition"}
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
