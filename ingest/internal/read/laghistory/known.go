package laghistory

import (
	"regexp"
	"strings"
	"sync"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// quantity is what a series measures. The order matters: isOfPartition and isBesideLag go by ranges.
type quantity int

const (
	unusable quantity = iota
	lag
	committed
	age
	members
	state
	highWatermark
	logStart
	leader
	cpuPeriods
	throttledPeriods
	podAddress
	// These become an evidence.Metric.
	ofClient
	ofApplication
	ofContainer
	ofBroker
)

// knownSeries is a row of the table.
type knownSeries struct {
	// ending is a regular expression for the end of the name, as an exporter's prefix can be configured.
	ending   string
	quantity quantity
	measure  evidence.Measure
	millis   bool   // it counts milliseconds
	only     labels // what a series must have, where the name covers others too
}

// consumer starts the names of the Java client's metrics. Micrometer and the JMX exporter's rules differ in what follows.
const consumer = `kafka_consumer_(?:\w+_)?`

// table is matched in this order.
var table = []knownSeries{
	// Burrow; its topic_partition_offset is the end of the log.
	{ending: "kafka_consumer_partition_lag", quantity: lag},
	{ending: "kafka_consumer_lag_total", quantity: lag},
	{ending: "kafka_consumer_current_offset", quantity: committed},
	{ending: "kafka_topic_partition_offset", quantity: highWatermark},
	// kafka_exporter
	{ending: "consumergroup_lag(?:_sum)?", quantity: lag},
	{ending: "consumergroupzookeeper_lag_zookeeper", quantity: lag},
	{ending: "consumergroup_current_offset", quantity: committed},
	{ending: "consumergroup_members", quantity: members},
	{ending: "topic_partition_current_offset", quantity: highWatermark},
	{ending: "topic_partition_oldest_offset", quantity: logStart},
	{ending: "kafka_topic_partition_leader", quantity: leader},
	{ending: "kafka_brokers", quantity: ofBroker, measure: evidence.BrokersUp},
	// kminion
	{ending: "group_topic_(?:partition_)?lag", quantity: lag},
	{ending: "group_topic_partition_offset", quantity: committed},
	{ending: "partition_high_water_mark", quantity: highWatermark},
	{ending: "partition_low_water_mark", quantity: logStart},
	{ending: "consumer_group_members", quantity: members},
	{ending: "consumer_group_info", quantity: state},
	// kafka-lag-exporter and klag-exporter
	{ending: "consumergroup_group_lag", quantity: lag},
	{ending: "group_(?:topic_)?sum_lag", quantity: lag},
	{ending: "consumergroup_group_offset", quantity: committed},
	{ending: "consumergroup_group_lag_seconds", quantity: age},
	{ending: "partition_latest_offset", quantity: highWatermark},
	{ending: "partition_earliest_offset", quantity: logStart},
	// prometheus-kafka-consumer-group-exporter
	{ending: "kafka_consumer_group_lag", quantity: lag},
	{ending: "kafka_consumer_group_offset", quantity: committed},
	{ending: "kafka_topic_highwater", quantity: highWatermark},
	{ending: "kafka_topic_lowwater", quantity: logStart},
	// MSK, by the label "name" or as CloudWatch's exporters spell it; its time lags are seconds to drain, and no age.
	{ending: "maxoffsetlag", quantity: unusable},
	{ending: "offsetlag", quantity: lag},
	{ending: "kafka_sum_offset_lag", quantity: lag},
	// Confluent Cloud
	{ending: "consumer_lag_offsets", quantity: lag},
	// Redpanda and Datadog
	{ending: "consumer_group_lag_sum", quantity: lag},
	{ending: "consumer_group_committed_offset", quantity: committed},
	{ending: "redpanda_kafka_max_offset", quantity: highWatermark},
	{ending: "kafka_consumer_lag", quantity: lag},
	{ending: "kafka_consumer_offset", quantity: committed},
	{ending: "kafka_broker_offset", quantity: highWatermark},

	// The Java consumer
	{ending: consumer + "time_between_poll_max", quantity: ofClient, measure: evidence.PollGap, millis: true},
	{ending: consumer + "last_poll_seconds_ago", quantity: ofClient, measure: evidence.SinceLastPoll},
	{ending: consumer + "poll_idle_ratio_avg", quantity: ofClient, measure: evidence.PollIdleShare},
	{ending: consumer + "coordinator_(?:metrics_)?rebalance(?:_total)?", quantity: ofClient, measure: evidence.Rebalances},
	{ending: consumer + "records_consumed(?:_records)?(?:_total)?", quantity: ofClient, measure: evidence.RecordsPolled},
	{ending: consumer + "fetch_latency_avg", quantity: ofClient, measure: evidence.FetchLatency, millis: true},
	{ending: consumer + "fetch_throttle_time_avg", quantity: ofClient, measure: evidence.FetchThrottle, millis: true},
	// Spring's listener timer
	{ending: "spring_kafka_listener_seconds_count", quantity: ofApplication, measure: evidence.HandlerCalls},
	{ending: "spring_kafka_listener_seconds_sum", quantity: ofApplication, measure: evidence.HandlerTime},
	// Hikari, through Micrometer or its own tracker
	{ending: "hikaricp_(?:connections_pending|pending_threads)", quantity: ofApplication, measure: evidence.PoolWaiters},
	{ending: "hikaricp_(?:connections_active|active_connections)", quantity: ofApplication, measure: evidence.PoolInUse},
	{ending: "hikaricp_(?:connections_max|max_connections)", quantity: ofApplication, measure: evidence.PoolSize},
	// The JVM, through Micrometer or the JMX exporter
	{ending: "jvm_gc_(?:pause|collection)_seconds_sum", quantity: ofApplication, measure: evidence.GCTime},
	{ending: "jvm_gc_pause_seconds_max", quantity: ofApplication, measure: evidence.GCLongest},

	// cAdvisor and kube-state-metrics
	{ending: "container_cpu_cfs_periods_total", quantity: cpuPeriods},
	{ending: "container_cpu_cfs_throttled_periods_total", quantity: throttledPeriods},
	{ending: "kube_pod_container_status_restarts_total", quantity: ofContainer, measure: evidence.Restarts},
	{ending: "kube_pod_container_status_last_terminated_reason", quantity: ofContainer, measure: evidence.LastEnd},
	{ending: "kube_pod_info", quantity: podAddress},

	// Brokers, through the JMX exporter
	{ending: "kafkacontroller_offlinepartitionscount", quantity: ofBroker, measure: evidence.OfflinePartitions},
	{ending: "replicamanager_underreplicatedpartitions", quantity: ofBroker, measure: evidence.UnderReplicated},
	{
		ending: "requestmetrics_totaltimems", quantity: ofBroker, measure: evidence.BrokerFetchTime, millis: true,
		only: labels{"request": "FetchConsumer", "quantile": "0.99"},
	},
	{ending: "requesthandlerpool_requesthandleravgidle_?percent", quantity: ofBroker, measure: evidence.BrokerIdleShare},
}

var endings = sync.OnceValue(func() (compiled []*regexp.Regexp) {
	for _, row := range table {
		compiled = append(compiled, regexp.MustCompile(row.ending+"$"))
	}
	return compiled
})

// rowOf returns the zero row, which is unusable, for a name that the table lacks.
func rowOf(metric string) knownSeries {
	metric = strings.ReplaceAll(strings.ToLower(metric), ".", "_")
	for i, ending := range endings() {
		if ending.MatchString(metric) {
			return table[i]
		}
	}
	return knownSeries{}
}

func quantityOf(metric string) quantity { return rowOf(metric).quantity }

func (q quantity) isOfPartition() bool { return q >= highWatermark && q <= leader }

func (q quantity) countsPeriods() bool { return q == cpuPeriods || q == throttledPeriods }

// isBesideLag reports whether a series is about the processes or the brokers, and no offset.
func (q quantity) isBesideLag() bool { return q >= cpuPeriods }
