package evidence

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
