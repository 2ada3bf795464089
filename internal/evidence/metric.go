package evidence

import (
	"cmp"
	"net/netip"
	"time"
)

// Metric is one measure of one process, container or broker over time. Its Text is the series' name.
type Metric struct {
	Origin
	Measure   Measure
	Namespace string
	Instance  string // where the process itself was scraped
	// Of tells a process's pools or listeners apart, and ClientID its consumers. Few series name their Group.
	Of, ClientID, Group string
	Reason              string        // of LastEnd, in Kubernetes' word
	Points              []MetricPoint // in order; a counter's never fall
}

// Who names the pod or the process. It is empty for a page that was saved without its host.
func (m *Metric) Who() string { return cmp.Or(m.Pod, m.Instance, m.Host) }

// Address is the IP address in Instance, if it has one.
func (m *Metric) Address() string {
	endpoint, err := netip.ParseAddrPort(m.Instance)
	if err != nil {
		return ""
	}
	return endpoint.Addr().String()
}

// MetricPoint is one sample of a Metric.
type MetricPoint struct {
	At    time.Time
	Value float64
}

// Measure is what a metric measures, whatever its exporter calls it. Times are in seconds.
type Measure string

// What a Kafka consumer says of itself. Its averages and maxima cover the last minute or less.
const (
	PollGap       Measure = "poll-gap" // the longest between two polls, recorded when the second starts
	SinceLastPoll Measure = "since-last-poll"
	PollIdleShare Measure = "poll-idle-share" // of the thread's time that it spends inside poll, 0 to 1
	Rebalances    Measure = "rebalances"      // a counter
	RecordsPolled Measure = "records-polled"  // a counter
	FetchLatency  Measure = "fetch-latency"   // the mean, with the broker's wait for data
	FetchThrottle Measure = "fetch-throttle"  // the mean time for which a quota held a fetch back
)

// What an application says of itself.
const (
	HandlerCalls Measure = "handler-calls" // a counter; a call may handle a batch
	HandlerTime  Measure = "handler-time"  // a counter, which rises as a call ends
	PoolWaiters  Measure = "pool-waiters"  // threads that wait for a connection
	PoolInUse    Measure = "pool-in-use"
	PoolSize     Measure = "pool-size"
	GCTime       Measure = "gc-time" // a counter of pauses
	GCLongest    Measure = "gc-longest"
)

// What Kubernetes says of a container.
const (
	Restarts Measure = "restarts" // a counter
	// LastEnd is 1 while the metric's Reason is the one for which the container last ended.
	LastEnd Measure = "last-end"
)

// What brokers say, or an exporter of them.
const (
	BrokersUp         Measure = "brokers-up"
	OfflinePartitions Measure = "offline-partitions"
	UnderReplicated   Measure = "under-replicated"
	BrokerFetchTime   Measure = "broker-fetch-time" // the 99th percentile for consumers, with the wait for data
	BrokerIdleShare   Measure = "broker-idle-share" // of its request handlers, 0 to 1
)

// IsCounter reports whether a measure is a running total, of which only the rise means something.
func (m Measure) IsCounter() bool {
	switch m {
	case Rebalances, RecordsPolled, HandlerCalls, HandlerTime, GCTime, Restarts:
		return true
	}
	return false
}
