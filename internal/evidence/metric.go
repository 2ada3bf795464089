package evidence

// Measure is what a metric measures, whatever its exporter calls it. Times are in seconds.
type Measure string

// What a Kafka consumer says of itself. Its averages and maxima cover the last minute or less.
const (
	PollGapMean   Measure = "poll-gap-mean" // between two polls, recorded when the second starts
	PollGapMax    Measure = "poll-gap-max"
	SinceLastPoll Measure = "since-last-poll"
	PollIdleShare Measure = "poll-idle-share" // of the thread's time that it spends inside poll, 0 to 1
	Rebalances    Measure = "rebalances"      // a counter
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
	// LastEnd is 1 while the metric's Of is the reason for which the container last ended.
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
