package evidence

import (
	"regexp"
	"time"
)

// EventKind is what a log record says happened, whichever client wrote it.
type EventKind string

// Membership, as the client or the broker's coordinator tells it.
const (
	ClientStarted    EventKind = "client-started" // Detail: the version
	Subscribed       EventKind = "subscribed"     // Topics, or a pattern as Detail
	AssignedManually EventKind = "assigned-manually"
	Joining          EventKind = "joining"
	Joined           EventKind = "joined"           // Generation, Member
	Assigned         EventKind = "assigned"         // Partitions, which a cooperative assignor gives as a delta
	AssignmentShare  EventKind = "assignment-share" // the leader's plan: one event per Member, with its Partitions
	Revoked          EventKind = "revoked"
	Lost             EventKind = "lost"
	RebalanceNotice  EventKind = "rebalance-notice" // a bystander hears of a rebalance
	IdleThread       EventKind = "idle-thread"      // a thread was given no partition

	PollTimeout    EventKind = "poll-timeout"    // Limit if stated. One eviction may log several
	PollResumed    EventKind = "poll-resumed"    // Duration: the overrun that the client measured
	Left           EventKind = "left"            // LeaveGroup with no reason given
	Closed         EventKind = "closed"          // a clean close or unsubscribe
	SessionExpired EventKind = "session-expired" // no heartbeat got through for a session timeout
	MemberRejected EventKind = "member-rejected" // the broker no longer knows this member or generation
	InstanceFenced EventKind = "instance-fenced" // another process has this group.instance.id

	MemberAdded      EventKind = "member-added"      // broker: a new member starts a rebalance; Generation
	MemberReplaced   EventKind = "member-replaced"   // broker: a static member took its old place
	MissedRebalance  EventKind = "missed-rebalance"  // broker: Member did not rejoin or revoke in time
	RebalanceStarted EventKind = "rebalance-started" // broker, for a reason that has no kind of its own
	GroupStabilized  EventKind = "group-stabilized"  // broker: Generation, Members
	GroupEmptied     EventKind = "group-emptied"
)

// Offsets.
const (
	Committed         EventKind = "committed"
	CommitFailed      EventKind = "commit-failed"  // the member was out of the group
	CommitDelayed     EventKind = "commit-delayed" // retriable, timed out or in a rebalance: no eviction
	Resumed           EventKind = "resumed"        // from the committed Offset of Partitions[0]
	NoCommittedOffset EventKind = "no-committed-offset"
	OutOfRange        EventKind = "out-of-range"   // Offset: the one that is gone
	PositionReset     EventKind = "position-reset" // Offset: the new position
	Sought            EventKind = "sought"         // Offset
	// Position is the client's own account of Partitions[0]: the Offset that it will hand out next,
	// its Commit, the EndOffset, the leader as Broker, and its fetch state as Detail.
	Position        EventKind = "position"
	UnstableOffsets EventKind = "unstable-offsets"
)

// Failures. Detail holds the innermost exception or error text, and Frame the
// application's top frame, where the record has them.
const (
	BadRecord         EventKind = "bad-record"     // can't be deserialized or fetched; Offset
	HandlerFailed     EventKind = "handler-failed" // the handler threw and the record will be tried again
	RecordSkipped     EventKind = "record-skipped"
	DownstreamError   EventKind = "downstream-error" // a service other than Kafka refuses or times out
	ConsumerDied      EventKind = "consumer-died"    // stopped for good on an error
	ConsumerRestarted EventKind = "consumer-restarted"
	OutOfMemory       EventKind = "out-of-memory"
	CoordinatorLost   EventKind = "coordinator-lost"
	CoordinatorFound  EventKind = "coordinator-found"
	BrokerUnreachable EventKind = "broker-unreachable" // Detail: its address or id
	AccessDenied      EventKind = "access-denied"
	Throttled         EventKind = "throttled"     // Duration
	BackPressure      EventKind = "back-pressure" // the handler does not keep up with fetching
	Restoring         EventKind = "restoring"     // Streams is rebuilding its state
	OtherError        EventKind = "other-error"   // any other error, or a warning with a stack trace
)

// What surrounds the consumer: its own sends, its flow control and its process.
const (
	ProducerFailed EventKind = "producer-failed" // a send fails or is retried: Reason, Topics, Partitions, Broker
	Paused         EventKind = "paused"          // Partitions, if stated
	Unpaused       EventKind = "unpaused"
	ProcessStarted EventKind = "process-started" // by a supervisor; Detail: the program, unit or container
	ProcessExited  EventKind = "process-exited"  // Detail as above; Reason, ExitCode
)

// What the cluster's controller says of a Broker. These are about no group.
const (
	BrokerStopping EventKind = "broker-stopping" // a controlled shutdown, which hands over its partitions first
	BrokerFenced   EventKind = "broker-fenced"   // its heartbeats stopped
	BrokerReturned EventKind = "broker-returned"
)

// Event is one meaning of a log record; a record may have several, such as
// HandlerFailed and DownstreamError. Lines of admin clients and Connect's
// worker group yield none, and a producer's only ProducerFailed.
type Event struct {
	Origin
	Kind EventKind
	At   time.Time
	// Count is 1, or the number of repeats up to Last that were folded into this event.
	Count int
	Last  time.Time
	// Varied marks repeats that differed in their numbers or ids. The fields
	// are then those of the first, and Offset is unknown.
	Varied bool
	// Rough marks a record with no time of its own, such as a printed stack
	// trace. At is that of an earlier line, so it happened then or later.
	Rough bool

	// Stream tells the processes of one file apart (a pod or compose prefix) and
	// joins rotated files: it is the same for all records of one process's log.
	Stream    string
	Thread    string // as printed, which may be only the name's end
	Client    Client
	Framework Framework

	Group, ClientID, InstanceID, Member string

	Topics     []string
	Partitions []Partition
	Offset     Maybe[int64]
	Generation Maybe[int]
	Members    Maybe[int]
	Limit      time.Duration // max.poll.interval.ms, where the record states it
	Duration   time.Duration
	Detail     string
	Frame      string // "com.shop.Handler.save"
	Location   string // of Frame: "Handler.java:42"

	Reason  Reason
	WaitsOn Dependency // of a failure
	// EndedProcess marks an error that nothing caught, and that took the whole process down.
	EndedProcess bool
	// OtherWork marks an error whose trace is that of a request being served, or of a scheduled job.
	OtherWork bool
	ExitCode  Maybe[int]
	Commit    Maybe[int64]
	EndOffset Maybe[int64] // what Offset has to reach, as in a restore

	// The broker that the record is about. The id is its node.id, also where the client numbers a coordinator otherwise.
	Broker        Maybe[int32]
	BrokerAddress string
}

var numbersAndIDs = regexp.MustCompile(`[0-9a-fA-F-]*\d[0-9a-fA-F-]*`)

// ErrorKey is the same for the repeats of one error, which differ only in their numbers and ids.
func ErrorKey(text string) string { return numbersAndIDs.ReplaceAllString(text, "#") }
