package evidence

// Dependency is what a handler waits on, or failed to get.
type Dependency struct {
	Kind DependencyKind
	// Name is the driver, client, pool or topic: "PostgreSQL", "gRPC", "HikariPool-1".
	Name    string
	Address string // "db-1:5432", where the evidence gives one
	// Of a pool: the connections in use, and the threads that wait for one.
	Active, Waiting Maybe[int]
}

// DependencyKind is a sort of thing that a handler can wait on. Empty means unknown.
type DependencyKind string

// The kinds of dependency.
const (
	OnDatabase       DependencyKind = "database"
	OnConnectionPool DependencyKind = "connection-pool"
	OnHTTP           DependencyKind = "http" // gRPC too
	OnKafkaProducer  DependencyKind = "kafka-producer"
	OnCache          DependencyKind = "cache"
	OnLock           DependencyKind = "lock"
	OnChannel        DependencyKind = "channel"
	OnSleep          DependencyKind = "sleep"
	OnSocket         DependencyKind = "socket"
)

// Reason tells apart events of one kind that need different advice. Empty means that the record gives none.
type Reason string

// Why a call to a dependency failed.
const (
	Unreachable   Reason = "unreachable" // refused, reset or not resolved
	TimedOut      Reason = "timed-out"
	Unavailable   Reason = "unavailable"  // it answered that it can't serve: 502, 503, an open circuit breaker
	RateLimited   Reason = "rate-limited" // 429: it is up
	PoolExhausted Reason = "pool-exhausted"
	LockTimeout   Reason = "lock-timeout" // the database gave up waiting for a lock
)

// Why a producer's send failed.
const (
	NotEnoughReplicas Reason = "not-enough-replicas"
	BufferFull        Reason = "buffer-full"
	RecordsExpired    Reason = "records-expired"
	NoLeader          Reason = "no-leader"
	RecordTooLarge    Reason = "record-too-large" // a size limit must be raised; a retry fails again
)

// NoResetPolicy marks an offset that is out of range or missing, where the consumer fails instead of skipping.
const NoResetPolicy Reason = "no-reset-policy"

// RestoreFinished marks the end of a state store's restore.
const RestoreFinished Reason = "restore-finished"

// ResumeFailed is the Reason of an error in the call that would have resumed a paused consumer.
const ResumeFailed Reason = "resume-failed"

// How a process ended.
const (
	CleanExit  Reason = "clean-exit" // status 0, or stopped on request
	FailedExit Reason = "failed-exit"
	Killed     Reason = "killed"  // by a signal that its supervisor did not send
	GaveUp     Reason = "gave-up" // its supervisor will not start it again
)
