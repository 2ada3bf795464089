package analyze_test

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/ingest"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Constructed answers of Prometheus's: an hour, scraped every 30 s, in which the group orders falls behind after 20 minutes.

const troubleAt, muchLater, scrapedFor = 1200, 2100, 3600

const answerStart = `{"data":{"resultType":"matrix","result":[`

type course func(second int) float64

func series(name, labels string, value course) string {
	var values []string
	for second := 0; second <= scrapedFor; second += 30 {
		if v := value(second); !math.IsNaN(v) {
			values = append(values, fmt.Sprintf(`[%d,"%g"]`, dawn.Unix()+int64(second), v))
		}
	}
	return fmt.Sprintf(answerStart+`{"metric":{"__name__":%q,%s},"values":[%s]}]}}`+"\n",
		name, strings.ReplaceAll(labels, "'", `"`), strings.Join(values, ","))
}

func level(value float64) course { return steps(0, value, value) }

// steps is a gauge that changes at one second.
func steps(at int, before, after float64) course {
	return func(second int) float64 {
		if second > at {
			return after
		}
		return before
	}
}

// counts is a counter whose rate changes at one second.
func counts(at int, before, after float64) course {
	return func(second int) float64 { return before*float64(min(second, at)) + after*float64(max(second-at, 0)) }
}

func whole(c course) course { return func(second int) float64 { return math.Floor(c(second)) } }

// offsets has 20 records a second arrive, and a rate of commits from the trouble on.
func offsets(committed float64) string {
	const partition = "'topic':'orders','partition':'0'"
	return series("kafka_topic_partition_current_offset", partition, func(second int) float64 { return float64(1002 + 20*second) }) +
		series("kafka_consumergroup_current_offset", "'consumergroup':'orders',"+partition,
			func(second int) float64 { return 1000 + counts(troubleAt, 20, committed)(second) })
}

func lagCurve(committed float64, labels string) string {
	return series("kafka_consumergroup_lag", "'consumergroup':'orders','topic':'orders'"+labels, counts(troubleAt, 0, 20-committed))
}

// pod is an application as Prometheus scrapes it.
type pod struct{ namespace, name, group, address string }

var (
	ownPod     = pod{"shop", "orders-0", "orders", "192.0.2.10"}
	neighbour  = pod{"shop", "mailer-0", "mail", "192.0.2.20"}
	stagingPod = pod{"staging", "orders-0", "orders", "198.51.100.10"}
)

func (p pod) labels() string {
	return fmt.Sprintf("'namespace':'%s','pod':'%s','container':'app','instance':'%s:8080'", p.namespace, p.name, p.address)
}

func (p pod) gauge(name, labels string, value course) string {
	return series(name, p.labels()+labels, value)
}

func (p pod) client(name string, value course) string {
	return p.gauge("kafka_consumer_"+name, ",'client_id':'consumer-"+p.group+"-1'", value)
}

func (p pod) alive() string { return p.client("last_poll_seconds_ago", level(0)) }

// listener handles 20 records a second in 10 ms each, until that changes.
func (p pod) listener(at int, calls, callTime float64) string {
	name := ",'name':'" + p.group + "-0'"
	return p.gauge("spring_kafka_listener_seconds_count", name, counts(at, 20, calls)) +
		p.gauge("spring_kafka_listener_seconds_sum", name, counts(at, 0.2, calls*callTime))
}

// batches take some seconds each from a time on, and the consumer rejoins after each if evicted.
func (p pod) batches(at, each int, evicted bool) string {
	gap := func(second int) float64 {
		if second >= at+each && (second-at)%each < 60 {
			return float64(1000 * each)
		}
		if second > at+60 {
			return math.NaN()
		}
		return 200
	}
	rejoins := level(1)
	if evicted {
		rejoins = whole(counts(at, 0, 1/float64(each)))
	}
	return p.client("time_between_poll_max", gap) + p.client("coordinator_rebalance_total", rejoins) +
		p.client("last_poll_seconds_ago", func(second int) float64 { return float64(max(second-at, 0) % each) })
}

func (p pod) pool(at int, waiters, inUse float64) string {
	const pool = ",'pool':'HikariPool-1'"
	return p.gauge("hikaricp_connections_pending", pool, steps(at, 0, waiters)) +
		p.gauge("hikaricp_connections_active", pool, steps(at, 2, inUse)) + p.gauge("hikaricp_connections_max", pool, level(10))
}

func (p pod) restarts(at int, every float64, reason string) string {
	labels := fmt.Sprintf("'namespace':'%s','pod':'%s','container':'app'", p.namespace, p.name)
	return series("kube_pod_container_status_restarts_total", labels, whole(counts(at-int(every)+30, 0, 1/every))) +
		series("kube_pod_container_status_last_terminated_reason", labels+",'reason':'"+reason+"'", steps(at, math.NaN(), 1))
}

func broker(name string, value course) string {
	return series(name, "'namespace':'kafka','pod':'main-1','request':'FetchConsumer','quantile':'0.99'", value)
}

func (p pod) waitsForData(at int, latency float64) string {
	return p.client("fetch_manager_fetch_latency_avg", steps(at, 200, latency)) + p.listener(at, 8, 0.01)
}

// metricFaults has the metrics of each fault in a pod from a time on, and those of a near miss.
var metricFaults = map[string]struct {
	cause      diagnosis.Cause
	confidence diagnosis.Confidence
	committed  float64
	fault      func(p pod, at int) string
	nearMiss   string
	ofCluster  bool
}{
	"slow batches": {
		cause: diagnosis.SlowProcessing, confidence: diagnosis.Likely,
		fault:    func(p pod, at int) string { return p.batches(at, 360, true) },
		nearMiss: ownPod.batches(troubleAt, 360, false), // its limit must be a longer one
	},
	"slow batches under a lowered limit": {
		cause: diagnosis.SlowProcessing, confidence: diagnosis.Possible,
		fault: func(p pod, at int) string {
			return p.client("time_between_poll_max", steps(at, 200, 45_000)) + p.client("coordinator_rebalance_total", whole(counts(at, 0, 1.0/50)))
		},
		nearMiss: ownPod.client("time_between_poll_max", steps(troubleAt, 200, 45_000)) + ownPod.client("coordinator_rebalance_total", level(1)),
	},
	"a call that hangs": {
		cause: diagnosis.StuckHandler, confidence: diagnosis.Likely,
		fault: func(p pod, at int) string {
			return p.client("last_poll_seconds_ago", counts(at, 0, 1)) + p.listener(at, 0, 0)
		},
		nearMiss: ownPod.client("last_poll_seconds_ago", counts(troubleAt, 0, 1)) + ownPod.listener(troubleAt, 0.1, 10),
	},
	"slower calls": {
		cause: diagnosis.HandlerSlowdown, confidence: diagnosis.Likely, committed: 8,
		fault: func(p pod, at int) string {
			return p.listener(at, 8, 0.12) + p.client("fetch_manager_records_consumed_total", counts(at, 20, 8))
		},
		// A batch listener's calls grow with a surge.
		nearMiss: ownPod.listener(troubleAt, 0.2, 5) + ownPod.client("fetch_manager_records_consumed_total", counts(troubleAt, 20, 100)),
	},
	"no time left in poll": {
		cause: diagnosis.HandlerSlowdown, confidence: diagnosis.Likely, committed: 8,
		fault: func(p pod, at int) string {
			return p.client("consumer_metrics_poll_idle_ratio_avg", steps(at, 0.44, 0.01)) +
				p.client("consumer_fetch_manager_metrics_records_consumed_total", counts(at, 20, 8))
		},
		nearMiss: ownPod.client("poll_idle_ratio_avg", steps(troubleAt, 0.44, 0.01)) +
			ownPod.client("fetch_manager_records_consumed_total", counts(troubleAt, 20, 40)),
	},
	"a full pool": {
		cause: diagnosis.PoolExhausted, confidence: diagnosis.Likely, committed: 8,
		fault:    func(p pod, at int) string { return p.alive() + p.pool(at, 30, 10) + p.listener(at, 8, 0.12) },
		nearMiss: ownPod.pool(troubleAt, 30, 0) + ownPod.listener(troubleAt, 8, 0.12), // the database is gone
	},
	"collections": {
		cause: diagnosis.GCPause, confidence: diagnosis.Likely, committed: 8,
		fault: func(p pod, at int) string {
			return p.gauge("jvm_gc_pause_seconds_sum", ",'action':'end of major GC'", counts(at, 0.01, 0.6)) + p.listener(at, 8, 0.12) + p.alive()
		},
		nearMiss: ownPod.gauge("jvm_gc_collection_seconds_sum", ",'gc':'ZGC Cycles'", counts(troubleAt, 0.01, 0.9)) +
			ownPod.gauge("jvm_gc_collection_seconds_sum", ",'gc':'ZGC Pauses'", counts(troubleAt, 0.01, 0.1)),
	},
	"a quota": {
		cause: diagnosis.Throttled, confidence: diagnosis.Likely, committed: 8,
		fault: func(p pod, at int) string {
			return p.client("fetch_manager_fetch_throttle_time_avg", steps(at, 0, 900)) + p.waitsForData(at, 1400)
		},
		nearMiss: ownPod.client("fetch_manager_fetch_throttle_time_avg", steps(troubleAt, 0, 3)),
	},
	"slow fetches": {
		cause: diagnosis.FetchStarved, confidence: diagnosis.Likely, committed: 8,
		fault: func(p pod, at int) string { return p.waitsForData(at, 4000) },
		// A busy handler reads the answer late.
		nearMiss: ownPod.client("fetch_manager_fetch_latency_avg", steps(troubleAt, 200, 4000)) + ownPod.listener(troubleAt, 8, 0.12),
	},
	"a slow broker": {
		cause: diagnosis.BrokerSlow, confidence: diagnosis.Likely, committed: 8, ofCluster: true,
		fault: func(p pod, at int) string {
			return broker("kafka_network_requestmetrics_totaltimems", steps(at, 510, 5000)) + p.waitsForData(at, 4000)
		},
		nearMiss: broker("kafka_network_requestmetrics_totaltimems", steps(troubleAt, 510, 5000)) + ownPod.waitsForData(troubleAt, 200),
	},
	"rebalances": {
		cause: diagnosis.MemberChurn, confidence: diagnosis.Likely, committed: 8,
		fault: func(p pod, at int) string {
			return p.client("consumer_coordinator_metrics_rebalance_total", whole(counts(at, 0, 1.0/20)))
		},
		nearMiss: ownPod.client("coordinator_rebalance_total", steps(troubleAt, 1, 4)),
	},
	"a crash loop": {
		cause: diagnosis.MemberChurn, confidence: diagnosis.Likely, committed: 8,
		fault:    func(p pod, at int) string { return p.alive() + p.restarts(at, 240, "Error") },
		nearMiss: ownPod.restarts(troubleAt, 3000, "Error"),
	},
	"kills for memory": {
		cause: diagnosis.OutOfMemory, confidence: diagnosis.Likely, committed: 8,
		fault: func(p pod, at int) string { return p.alive() + p.restarts(at, 240, "OOMKilled") },
		nearMiss: ownPod.gauge("kube_pod_container_status_restarts_total", "", level(1)) + // a kill of another day
			ownPod.gauge("kube_pod_container_status_last_terminated_reason", ",'reason':'OOMKilled'", level(1)),
	},
	"partitions without a leader": {
		cause: diagnosis.BrokerUnavailable, confidence: diagnosis.Possible, ofCluster: true,
		fault: func(_ pod, at int) string {
			return series("kafka_brokers", "'job':'exporter'", steps(at, 3, 2))
		},
		nearMiss: series("kafka_brokers", "'job':'exporter'", steps(troubleAt, 3, 2)) +
			broker("kafka_controller_kafkacontroller_offlinepartitionscount", level(0)),
	},
}

func diagnosedWith(t *testing.T, lag, metrics string) diagnosis.Group {
	t.Helper()
	oneAnswer := strings.NewReplacer("]}}\n"+answerStart, ",") // which is quicker to read
	return diagnosed(files{"lag.json": oneAnswer.Replace(lag), "metrics.json": oneAnswer.Replace(metrics)}.load(t))
}

func TestALagCurveAndMetricsReachACause(t *testing.T) {
	for name, c := range metricFaults {
		for form, lag := range map[string]string{
			"offsets": offsets(c.committed), "lag": lagCurve(c.committed, ",'partition':'0'"), "a sum": lagCurve(c.committed, ""),
		} {
			t.Run(name+"/"+form, func(t *testing.T) {
				got := diagnosedWith(t, lag, c.fault(ownPod, troubleAt))
				if got.Verdict.Cause != c.cause || got.Verdict.Confidence != c.confidence {
					t.Errorf("want %s %s, got %s", c.cause, c.confidence, outline(got))
				}
				if strings.Contains(got.Verdict.Summary, "It is assumed") {
					t.Errorf("a client id ties the pod, yet: %s", got.Verdict.Summary)
				}
			})
		}
	}
}

func TestMetricsThatAreNotTheCause(t *testing.T) {
	otherGroup := ownPod
	otherGroup.group = "audit"
	for name, c := range metricFaults {
		decoys := map[string]string{
			"a near miss":                     c.nearMiss,
			"only after the trouble began":    c.fault(ownPod, muchLater),
			"another pod's":                   ownPod.alive() + c.fault(neighbour, troubleAt),
			"another namespace's":             ownPod.alive() + c.fault(stagingPod, troubleAt),
			"another group's in the same pod": ownPod.alive() + c.fault(otherGroup, troubleAt),
		}
		ofProcess := c.cause == diagnosis.GCPause || c.cause == diagnosis.PoolExhausted || strings.Contains(decoys["another pod's"], "kube_")
		for decoy, metrics := range decoys {
			if c.ofCluster && strings.HasPrefix(decoy, "another") || ofProcess && strings.HasSuffix(decoy, "same pod") {
				continue // it is this group's too
			}
			for form, lag := range map[string]string{"offsets": offsets(c.committed), "a sum": lagCurve(c.committed, "")} {
				if form == "offsets" && strings.HasPrefix(decoy, "another") {
					continue // whose a series is does not depend on the form of the lag
				}
				t.Run(name+"/"+decoy+"/"+form, func(t *testing.T) {
					if got := diagnosedWith(t, lag, metrics); got.Verdict.Cause == c.cause {
						t.Errorf("got %s", outline(got))
					}
				})
			}
		}
	}
}

func TestAMetricMustChangeWithTheLagAndLast(t *testing.T) {
	for name, paused := range map[string]course{
		"as high all along": counts(0, 0.4, 0.4),
		"for a moment":      func(second int) float64 { return counts(troubleAt, 0, 0.9)(min(second, troubleAt+90)) },
	} {
		got := diagnosedWith(t, lagCurve(8, ""), ownPod.alive()+ownPod.gauge("jvm_gc_pause_seconds_sum", "", paused))
		if got.Verdict.Cause != diagnosis.Inconclusive {
			t.Errorf("%s: got %s", name, outline(got))
		}
	}
}

func TestOfflinePartitionsAreProvedByCommitsThatStop(t *testing.T) {
	offline := broker("kafka_controller_kafkacontroller_offlinepartitionscount", steps(troubleAt, 0, 4))
	for lag, want := range map[string]string{
		offsets(0): "broker-unavailable likely", lagCurve(0, ""): "broker-unavailable possible", offsets(8): "under-provisioned",
	} {
		if got := outline(diagnosedWith(t, lag, offline)); !strings.HasPrefix(got, want) {
			t.Errorf("want %s, got %s", want, got)
		}
	}
	otherCluster := strings.ReplaceAll(broker("kafka_controller_kafkacontroller_offlinepartitionscount", level(0)), `"kafka"`, `"other"`)
	if got := diagnosedWith(t, offsets(0), offline+otherCluster); got.Verdict.Cause != diagnosis.Stalled || !strings.Contains(allTold(got), "several namespaces") {
		t.Errorf("got %s\n%s", outline(got), allTold(got))
	}
}

func TestAnAddressTellsTwoNamespacesPodsApart(t *testing.T) {
	tables := at(func(second int) []row {
		return []row{{1000 + int(counts(troubleAt, 20, 8)(second)), 1002 + 20*second, 0}}
	},
		0, 300, 600, 900, 1200, 1500, 1800, 2100, 2400)
	collects := metricFaults["collections"].fault
	for metrics, want := range map[string]diagnosis.Cause{
		collects(ownPod, troubleAt) + stagingPod.alive(): diagnosis.GCPause,
		collects(stagingPod, troubleAt) + ownPod.alive(): diagnosis.UnderProvisioned,
	} {
		got := diagnosed(files{"lag.txt": tables, "metrics.json": metrics}.load(t))
		if got.Verdict.Cause != want || !strings.Contains(allTold(got), "metrics of staging/orders-0") {
			t.Errorf("want %s, got %s\n%s", want, outline(got), allTold(got))
		}
	}
}

func TestMetricsOfProcessesInNoPodAndOfPodsKnownByAddress(t *testing.T) {
	collects := func(labels string) string {
		return series("jvm_gc_pause_seconds_sum", labels, counts(troubleAt, 0, 0.6))
	}
	consumes := series("kafka_consumer_last_poll_seconds_ago", "'job':'apps','instance':'vm-1:8080','client_id':'consumer-orders-1'", level(0))
	podAt := func(address string) string {
		return collects("'pod':'api-0'") + collects("'pod':'db-0'") + series("kube_pod_info", "'pod':'api-0','pod_ip':'"+address+"'", level(1))
	}
	tables := at(func(second int) []row {
		return []row{{1000 + int(counts(troubleAt, 20, 8)(second)), 1002 + 20*second, 0}}
	},
		0, 300, 600, 900, 1200, 1500, 1800, 2100, 2400)
	for name, c := range map[string]struct {
		lag, metrics string
		isOwn        bool
	}{
		"the consumer's process":      {lagCurve(8, ""), consumes + collects("'job':'apps','instance':'vm-1:8080'"), true},
		"another on its host":         {lagCurve(8, ""), consumes + collects("'job':'apps','instance':'vm-1:9090'"), false},
		"a pod at a member's address": {tables, podAt("192.0.2.10"), true},
		"a pod at another":            {tables, podAt("192.0.2.99"), false},
	} {
		got := diagnosed(files{"lag.txt": c.lag, "metrics.json": c.metrics}.load(t))
		if (got.Verdict.Cause == diagnosis.GCPause) != c.isOwn || strings.Contains(got.Verdict.Summary, "assumed") {
			t.Errorf("%s: got %s: %s", name, outline(got), got.Verdict.Summary)
		}
	}
}

func TestAnAssumedTieIsInTheVerdict(t *testing.T) {
	got := diagnosedWith(t, lagCurve(8, ""), ownPod.gauge("jvm_gc_pause_seconds_sum", "", counts(troubleAt, 0, 0.6)))
	if got.Verdict.Cause != diagnosis.GCPause || !strings.Contains(got.Verdict.Summary, "assumed that the pods of orders run this group") {
		t.Errorf("got %s: %s", outline(got), got.Verdict.Summary)
	}
}

func TestMetricsConfirmWhatTheLogShows(t *testing.T) {
	log := joins(0, 1)
	for second := float64(troubleAt); second < scrapedFor-360; second += 360 {
		log += evicted(second+300) + commitFails(second+360) + joins(second+361, int(second))
	}
	given := files{"lag.json": lagCurve(0, ""), "app.log": log, "metrics.json": ownPod.batches(troubleAt, 360, true)}
	if got := outline(diagnosed(given.load(t))); !strings.HasPrefix(got, "slow-processing confirmed") {
		t.Errorf("got %s", got)
	}
}

func TestAListenersTimerGivesTheRecordTimeUnlessItTimesBatches(t *testing.T) {
	for calls, want := range map[float64]bool{8: true, 0.1: false} {
		got := diagnosedWith(t, lagCurve(8, ""), ownPod.listener(troubleAt, calls, 0.96/calls)+
			ownPod.client("fetch_manager_records_consumed_total", counts(troubleAt, 20, 8)))
		if advice, _ := json.Marshal(got); strings.Contains(string(advice), `"the listener's timer"`) != want {
			t.Errorf("at %g calls a second, got %.3000s", calls, advice)
		}
	}
}

// Recorded: Prometheus 2.42 scraped a Spring Boot consumer and prometheus-kafka-consumer-group-exporter while a rollout
// made each record take 800 ms. Series that no reader uses were dropped.
func TestRecordedMetricsShowTheSlowerHandler(t *testing.T) {
	observed, err := ingest.Load("testdata/metrics")
	if err != nil {
		t.Fatal(err)
	}
	got := diagnosed(evidence.Open(observed))
	if !strings.HasPrefix(outline(got), "handler-slowdown likely") || !strings.Contains(outline(got), "slow-processing/contributing") {
		t.Errorf("got %s", outline(got))
	}
	for _, cause := range []diagnosis.Cause{diagnosis.PoolExhausted, diagnosis.Throttled} {
		if !slices.ContainsFunc(got.RuledOut, func(r diagnosis.RuledOut) bool { return r.Cause == cause }) {
			t.Errorf("%s is not ruled out", cause)
		}
	}
}
