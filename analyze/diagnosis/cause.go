package diagnosis

// Cause is the stable name of a reason for lag.
type Cause string

// The causes. `lagmortem explain` describes each.
const (
	SlowProcessing       Cause = "slow-processing"
	StuckHandler         Cause = "stuck-handler"
	Deadlock             Cause = "deadlock"
	PoisonRecord         Cause = "poison-record"
	DownstreamFailure    Cause = "downstream-failure"
	OpenTransaction      Cause = "open-transaction"
	NotCommitting        Cause = "not-committing"
	GCPause              Cause = "gc-pause"
	CPUSaturated         Cause = "cpu-saturated"
	OutOfMemory          Cause = "out-of-memory"
	ConsumerDied         Cause = "consumer-died"
	NetworkSaturated     Cause = "network-saturated"
	Throttled            Cause = "throttled"
	BrokerUnavailable    Cause = "broker-unavailable"
	AccessDenied         Cause = "access-denied"
	TooFewPartitions     Cause = "too-few-partitions"
	UnevenAssignment     Cause = "uneven-assignment"
	HotPartition         Cause = "hot-partition"
	RetentionLoss        Cause = "retention-loss"
	HandlerSlowdown      Cause = "handler-slowdown"
	PoolExhausted        Cause = "pool-exhausted"
	ProducerBlocked      Cause = "producer-blocked"
	Paused               Cause = "paused"
	StateRestore         Cause = "state-restore"
	UnassignedPartitions Cause = "unassigned-partitions"
	SharedGroupID        Cause = "shared-group-id"
	BrokerSlow           Cause = "broker-slow"
	ProbeKilled          Cause = "probe-killed"
	PollTimeout          Cause = "poll-timeout"
	SessionTimeout       Cause = "session-timeout"
	FetchStarved         Cause = "fetch-starved"
	MemberChurn          Cause = "member-churn"
	OffsetReset          Cause = "offset-reset"
	UnderProvisioned     Cause = "under-provisioned"
	Stalled              Cause = "stalled"
	NoConsumers          Cause = "no-consumers"
)

// Causes that are findings only, never a verdict.
const (
	ProducerSurge  Cause = "producer-surge"
	SettingIgnored Cause = "setting-ignored"
	Deploy         Cause = "deploy"
	Scaling        Cause = "scaling"
)

// Causes that are verdicts only.
const (
	Healthy      Cause = "healthy"
	Inconclusive Cause = "inconclusive"
)

// Explanation is the reference text of a cause.
type Explanation struct {
	Cause Cause
	Title string
	What  string // what it is
	How   string // how it is told from its look-alikes
	Do    string // what to do
	// GivesWayTo lists the more general causes that are named when evidence is short.
	GivesWayTo []Cause
	// Symptoms lists the causes that this one can bring about.
	Symptoms []Cause
}
