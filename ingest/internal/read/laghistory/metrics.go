package laghistory

import (
	"cmp"
	"maps"
	"net"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/read/cells"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// The metrics beside lag: what consumers, their applications, Kubernetes and brokers say.

func (h *history) besideWhere(wanted func(quantity) bool) []curve {
	return slices.DeleteFunc(slices.Clone(h.beside), func(c curve) bool { return !wanted(c.quantity) })
}

// metricKey is what the series of one evidence.Metric share.
type metricKey struct {
	evidence.Subject
	measure                                          evidence.Measure
	namespace, instance, of, reason, clientID, group string
}

// concurrentCycle matches the collectors whose time the JVM counts although the application runs meanwhile.
var concurrentCycle = regexp.MustCompile(`Cycles|^ConcurrentMarkSweep$`)

func (h *history) metrics() (all []evidence.Metric) {
	curves := h.besideWhere(func(q quantity) bool { return q >= ofClient })
	applications := h.applicationContainers(curves)
	var keys []metricKey
	byKey := map[metricKey][]curve{}
	for _, c := range curves {
		switch {
		case c.point(0).rough:
			h.leaveOut(c.labels.metric(), "they need a time; run date before curl")
		case c.quantity == ofContainer && !applications[containerOf(c.labels)], concurrentCycle.MatchString(c.labels["gc"]):
		default:
			key := h.keyOf(c)
			if byKey[key] == nil {
				keys = append(keys, key)
			}
			byKey[key] = append(byKey[key], c)
			h.cover(c)
		}
	}
	for _, key := range keys {
		first := byKey[key][0]
		origin := h.part.Origin(first.point(0).index, first.labels.metric())
		origin.Subject = key.Subject
		all = append(all, evidence.Metric{
			Origin: origin, Measure: key.measure, Namespace: key.namespace, Instance: key.instance,
			Of: key.of, Reason: key.reason, ClientID: key.clientID, Group: key.group, Points: combine(byKey[key]),
		})
	}
	return all
}

func (h *history) applicationContainers(curves []curve) map[container]bool {
	all, picked := map[container]bool{}, map[container]bool{}
	for _, c := range curves {
		switch of := containerOf(c.labels); {
		case c.quantity != ofContainer:
		case of.pod == "":
			h.leaveOut(c.labels.metric(), "they name no pod")
		default:
			all[of] = true
		}
	}
	for _, c := range h.applications(slices.Collect(maps.Keys(all))) {
		picked[c] = true
	}
	return picked
}

func (h *history) keyOf(c curve) metricKey {
	l, pod := c.labels, containerOf(c.labels)
	key := metricKey{
		measure: c.measure, namespace: pod.namespace, clientID: l.first("client_id", "clientId", "clientid"),
		of: l.first("pool", "spring_kafka_listener_id"), reason: l["reason"], group: l["messaging_kafka_consumer_group"],
	}
	if c.measure == evidence.HandlerCalls || c.measure == evidence.HandlerTime {
		key.of = cmp.Or(key.of, l["name"])
	}
	switch {
	case c.measure == evidence.BrokersUp: // its pod is the exporter's
	case pod.pod != "":
		if key.Subject = pod.subject(); c.quantity != ofContainer && l["exported_pod"] == "" {
			key.instance = l["instance"]
		}
	default:
		key.instance = l["instance"]
		key.Host, key.Workload = cmp.Or(hostOf(key.instance), h.part.Host), l.first("application", "job")
	}
	if c.quantity == ofBroker {
		key.Role, key.BrokerID = evidence.RoleBroker, brokerID(l)
	}
	return key
}

func hostOf(instance string) string {
	if host, _, err := net.SplitHostPort(instance); err == nil {
		return host
	}
	return instance
}

// brokerID takes only a label's word: a pod's number is often its broker's, and not always.
func brokerID(l labels) evidence.Maybe[int32] {
	id, stated := cells.Int(l.first("broker_id", "brokerid", "broker", "node_id"))
	return evidence.Maybe[int32]{Value: int32(id), Known: stated}
}

// partLabels split a counter into parts that add up. Series that differ in other labels are one thing scraped twice, or its runs.
var partLabels = []string{"result", "exception", "error", "action", "cause", "gc", "topic", "messaging_source_name"}

// combine makes one line of the series of one thing: a gauge's highest value, or all that a counter rose by.
func combine(curves []curve) []evidence.MetricPoint {
	times := timesOf(curves)
	var values []float64
	if curves[0].measure.IsCounter() {
		values = runningTotal(curves, times)
	} else {
		values = make([]float64, len(times))
		for _, c := range curves {
			for i, at := range c.at(times) {
				values[at] = max(values[at], c.values[i])
			}
		}
	}
	points := make([]evidence.MetricPoint, len(times))
	for i, value := range values {
		if curves[0].millis {
			value /= 1000
		}
		points[i] = evidence.MetricPoint{At: time.UnixMilli(times[i]).UTC(), Value: value}
	}
	return points
}

func runningTotal(curves []curve, times []int64) []float64 {
	parts := map[string][]curve{}
	for _, c := range curves {
		var part []string
		for _, name := range partLabels {
			part = append(part, c.labels[name])
		}
		key := strings.Join(part, "\x00")
		parts[key] = append(parts[key], c)
	}
	totals := make([]float64, len(times))
	for _, part := range slices.Sorted(maps.Keys(parts)) {
		sum := 0.0
		for i, rise := range risesOfCounter(parts[part], times) {
			sum += rise
			totals[i] += sum
		}
	}
	return totals
}

// risesOfCounter follows one series for as long as it lasts, and then the next. A counter that falls or
// first appears has started from zero, as after a restart or at the first collection of its kind.
func risesOfCounter(curves []curve, times []int64) []float64 {
	slices.SortStableFunc(curves, func(a, b curve) int { return cmp.Compare(a.times[0], b.times[0]) })
	rises, reached, last := make([]float64, len(times)), -1, 0.0
	for _, c := range curves {
		for i, at := range c.at(times) {
			if at <= reached {
				last = c.values[i]
				continue
			}
			if c.values[i] < last {
				last = 0
			}
			rises[at], reached, last = c.values[i]-last, at, c.values[i]
		}
	}
	return rises
}

// podAddresses reads kube_pod_info.
func (h *history) podAddresses() (pods []evidence.Container) {
	for _, c := range h.besideWhere(func(q quantity) bool { return q == podAddress }) {
		of := containerOf(c.labels)
		of.name = ""
		pod := evidence.Container{Origin: h.part.Origin(c.point(0).index, c.labels.metric()), Namespace: of.namespace, Node: c.labels["node"]}
		if pod.Subject = of.subject(); c.labels["host_network"] != "true" {
			pod.Address = c.labels["pod_ip"]
		}
		if pod.Job = c.labels["created_by_kind"] == "Job"; of.pod != "" {
			pods = append(pods, pod)
		}
	}
	return pods
}

// scrapedPods names the addresses at which Prometheus found applications, which are those that a broker sees.
func scrapedPods(metrics []evidence.Metric) (hosts []evidence.Host) {
	seen := map[[2]string]bool{}
	for i := range metrics {
		m := &metrics[i]
		key := [2]string{m.Pod, m.Address()}
		if m.Pod != "" && m.Address() != "" && m.Role != evidence.RoleBroker && !seen[key] {
			seen[key] = true
			hosts = append(hosts, evidence.Host{Origin: evidence.Origin{File: m.File, Line: m.Line}, Name: m.Pod, Addresses: []string{m.Address()}})
		}
	}
	return hosts
}

func describeMetrics(metrics []evidence.Metric) string {
	subjects := map[string]bool{}
	for _, m := range metrics {
		subjects[m.Who()] = true
	}
	delete(subjects, "")
	switch {
	case len(metrics) == 0:
		return ""
	case len(subjects) == 0:
		return human.Count(len(metrics), "metric")
	}
	return human.Count(len(metrics), "metric") + " of " + human.List(slices.Sorted(maps.Keys(subjects)))
}
