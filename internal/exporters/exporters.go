// Package exporters holds the names under which each Prometheus exporter publishes a consumer group's offsets.
package exporters

import (
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Names are one exporter's metrics and labels. A metric that it lacks is empty.
type Names struct {
	Exporter evidence.Exporter

	Lag, Committed string // of a group on a partition
	End, LogStart  string // of a partition
	Total          string // adds up to the group's lag
	Members        string

	Group, Topic, Partition string // labels
	// EndOnly holds the labels that pick Kafka's partitions, where End covers others too.
	EndOnly map[string]string
}

// All has the most common first.
var All = []Names{
	{
		Exporter: evidence.KafkaExporter,
		Lag:      "kafka_consumergroup_lag", Committed: "kafka_consumergroup_current_offset",
		End: "kafka_topic_partition_current_offset", LogStart: "kafka_topic_partition_oldest_offset",
		Total: "kafka_consumergroup_lag_sum", Members: "kafka_consumergroup_members",
		Group: "consumergroup", Topic: "topic", Partition: "partition",
	},
	{
		Exporter: evidence.KMinion,
		Lag:      "kminion_kafka_consumer_group_topic_partition_lag",
		End:      "kminion_kafka_topic_partition_high_water_mark", LogStart: "kminion_kafka_topic_partition_low_water_mark",
		Total: "kminion_kafka_consumer_group_topic_lag", Members: "kminion_kafka_consumer_group_members",
		Group: "group_id", Topic: "topic_name", Partition: "partition_id",
	},
	{
		Exporter: evidence.KafkaLagExporter,
		Lag:      "kafka_consumergroup_group_lag", Committed: "kafka_consumergroup_group_offset",
		End: "kafka_partition_latest_offset", LogStart: "kafka_partition_earliest_offset",
		Total: "kafka_consumergroup_group_sum_lag",
		Group: "group", Topic: "topic", Partition: "partition",
	},
	{
		Exporter: evidence.BurrowExporter,
		Lag:      "burrow_kafka_consumer_partition_lag", Committed: "burrow_kafka_consumer_current_offset",
		End: "burrow_kafka_topic_partition_offset", Total: "burrow_kafka_consumer_lag_total",
		Group: "consumer_group", Topic: "topic", Partition: "partition",
	},
	{
		Exporter: evidence.GroupExporter,
		Lag:      "kafka_consumer_group_lag", Committed: "kafka_consumer_group_offset",
		End: "kafka_topic_highwater", LogStart: "kafka_topic_lowwater", Total: "kafka_consumer_group_lag",
		Group: "group", Topic: "topic", Partition: "partition",
	},
	{
		Exporter:  evidence.Redpanda,
		Committed: "redpanda_kafka_consumer_group_committed_offset",
		End:       "redpanda_kafka_max_offset", EndOnly: map[string]string{"redpanda_namespace": "kafka"},
		Total: "redpanda_kafka_consumer_group_lag_sum",
		Group: "redpanda_group", Topic: "redpanda_topic", Partition: "redpanda_partition",
	},
	{
		Exporter: evidence.ConfluentCloud,
		Total:    "confluent_kafka_server_consumer_lag_offsets",
		Group:    "consumer_group_id", Topic: "topic", Partition: "partition",
	},
}

// HasOffsets reports whether commits can be followed, and not only the lag.
func (n Names) HasOffsets() bool { return n.End != "" }

// Named finds an exporter, whichever way its name is capitalized or joined.
func Named(name string) (Names, bool) {
	plain := func(name string) string { return strings.ReplaceAll(strings.ToLower(name), "_", "-") }
	return find(func(n Names) bool { return plain(string(n.Exporter)) == plain(name) })
}

// Publishing returns the exporter that has a group's metric of just this name; empty if none does.
func Publishing(metric string) evidence.Exporter {
	names, _ := find(func(n Names) bool {
		return metric != "" && slices.Contains([]string{n.Lag, n.Committed, n.Total}, metric)
	})
	return names.Exporter
}

// List names them all.
func List() (names []string) {
	for _, n := range All {
		names = append(names, string(n.Exporter))
	}
	return names
}

func find(matches func(Names) bool) (Names, bool) {
	if at := slices.IndexFunc(All, matches); at >= 0 {
		return All[at], true
	}
	return Names{}, false
}
