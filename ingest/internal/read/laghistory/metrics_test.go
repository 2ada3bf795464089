package laghistory

import (
	"regexp"
	"slices"
	"testing"

	ft "github.com/lagmortem/lagmortem/ingest/internal/read/format/formattest"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

func valuesOf(m evidence.Metric) (values []float64) {
	for _, p := range m.Points {
		values = append(values, p.Value)
	}
	return values
}

func TestEverySpellingOfAMetric(t *testing.T) {
	for name, want := range map[string]evidence.Measure{
		"kafka_consumer_time_between_poll_max":                            evidence.PollGap,
		"kafka_consumer_consumer_metrics_time_between_poll_max":           evidence.PollGap,
		"kafka_consumer_coordinator_rebalance_total":                      evidence.Rebalances,
		"kafka_consumer_consumer_coordinator_metrics_rebalance_total":     evidence.Rebalances,
		"kafka_consumer_consumer_fetch_manager_metrics_fetch_latency_avg": evidence.FetchLatency,
		"hikaricp_pending_threads":                                        evidence.PoolWaiters,
		"jvm_gc_collection_seconds_sum":                                   evidence.GCTime,
		"kafka_server_ReplicaManager_UnderReplicatedPartitions":           evidence.UnderReplicated,
		"kafka_consumer_coordinator_failed_rebalance_total":               "",
		"kafka_consumer_coordinator_rebalance_latency_total":              "",
		"kafka_consumer_fetch_manager_records_consumed_rate":              "",
		"kafka_producer_produce_throttle_time_avg":                        "",
	} {
		ft.Equal(t, rowOf(name).measure, want)
		asked := slices.ContainsFunc(KnownSeries(), func(s Series) bool { return regexp.MustCompile("^" + s.Name + "$").MatchString(name) })
		ft.Equal(t, asked, want != "")
	}
}

func TestACountersPartsAddUpOverRestartsAndCountOnce(t *testing.T) {
	const pauses = "'__name__':'jvm_gc_pause_seconds_sum','pod':'mail-0',"
	set, _ := ft.Read(t, Metrics, ft.Part("", matrix(
		metric(pauses+"'gc':'young','job':'a'", "10", "11", "12", "1"),
		metric(pauses+"'gc':'young','job':'b'", "10", "11", "12", "1"),
		metric(pauses+"'gc':'old','job':'a'", "NaN", "NaN", "30"),
	)))
	ft.Equal(t, len(set.Metrics), 1)
	ft.Equal(t, valuesOf(set.Metrics[0]), []float64{10, 11, 42, 43})
}

func TestAMetricIsOfThePodThatItNames(t *testing.T) {
	const restarts = "'__name__':'kube_pod_container_status_restarts_total','pod':'state-0','namespace':'monitoring','exported_pod':'mail-0',"
	set, _ := ft.Read(t, Metrics, ft.Part("", matrix(
		metric(restarts+"'exported_namespace':'shop','container':'app'", "0", "1"),
		metric(restarts+"'exported_namespace':'shop','container':'istio-proxy'", "0", "9"),
		metric(restarts+"'exported_namespace':'staging','container':'app'", "0", "2"),
		metric("'__name__':'kafka_consumer_time_between_poll_max','instance':'app-1:8080','client_id':'c'", "NaN", "1500"),
	)))
	var got []string
	var last []float64
	for _, m := range set.Metrics {
		got, last = append(got, m.Namespace+"/"+m.Who()), append(last, m.Points[len(m.Points)-1].Value)
	}
	ft.Equal(t, got, []string{"shop/mail-0", "staging/mail-0", "/app-1:8080"})
	ft.Equal(t, last, []float64{1, 2, 1.5})
}

func TestAQueryThatDropsTheNameIsNotTakenForLag(t *testing.T) {
	ft.Refused(t, Prometheus, ft.Part("", matrix(metric("'pod':'mail-0'", "0", "30"))), "rate(), sum() and arithmetic drop the name")
	part := ft.Part("", matrix(metric("", "0", "30")))
	part.Command = "curl prometheus/api/v1/query_range -d 'query=sum(hikaricp_connections_pending)'"
	ft.Refused(t, Prometheus, part, "export the metric as it is")
}

func TestLeadersJoinTheRowsOfTheirPartitions(t *testing.T) {
	const partition = "'topic':'outbox','partition':'0'"
	set, _ := ft.Read(t, Prometheus, ft.Part("", matrix(
		metric("'__name__':'kafka_consumergroup_lag','consumergroup':'mail',"+partition, "4"),
		metric("'__name__':'kafka_topic_partition_leader',"+partition, "2"),
	)))
	ft.Equal(t, set.Snapshots[0].Offsets()[0].Detail.Leader, evidence.Known[int32](2))
}
