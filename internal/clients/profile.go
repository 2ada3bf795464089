package clients

import (
	"cmp"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/runtimes"
)

// Profile is what a group's members run, and how they are configured. Its zero value is a client
// of which nothing is known, and which gets no library's defaults, wording or commands.
type Profile struct {
	Family    evidence.Client
	Framework evidence.Framework
	Version   Version // unknown is taken for a current one
	Protocol  evidence.Protocol
	// BlocksLoop means that the handler was seen to hold up the event loop, which the heartbeats share.
	BlocksLoop bool
	// SeenOn is the runtime that dumps or stack traces show; nil if none does.
	SeenOn *runtimes.Runtime
	// Form is how the user writes settings; empty if no settings file was given.
	Form evidence.SettingsForm
	// Written holds the user's own key for each of Kafka's that a settings file sets.
	Written map[string]string
}

// Of is the profile of whichever client wrote a log line, to ask for its Traits.
func Of(family evidence.Client) Profile { return Profile{Family: family} }

// Traits are the ways of a library that a diagnosis depends on. An unknown client has none of them.
type Traits struct {
	// HeartbeatsStopInHandler: a slow handler loses the session, which is then the limit of a batch.
	HeartbeatsStopInHandler bool
	// HeartbeatsOnEventLoop: they stop while a handler blocks the loop.
	HeartbeatsOnEventLoop bool
	// AssignsOnOwnThread: partitions come and go, and offsets are committed, while the application is away.
	AssignsOnOwnThread bool
	// PollsOneRecord: a poll returns one record, so any batch is the application's own.
	PollsOneRecord bool
	// UsesZooKeeper: its session and its group are kept there, and not by a broker.
	UsesZooKeeper bool
	// KeepsState: its tasks have stores, which must be restored before they take records.
	KeepsState bool

	// ReturnsPollTimeout: it logs a poll timeout under its client id, and returns the same error from the next poll.
	ReturnsPollTimeout bool
	// WarnsOfPollTimeout: it is sure to log one. MayLeaveSilently: it may be an old release that does not.
	WarnsOfPollTimeout, MayLeaveSilently bool
	// LeavesOnHeartbeatThread: that thread leaves the group for no other reason than a poll timeout.
	LeavesOnHeartbeatThread bool
	// RevokesAfterPollTimeout: it logs none. It leaves, as it does on closing, but then gives up its partitions to rejoin.
	RevokesAfterPollTimeout bool
	// JoinsOnPollThread: each thread that logs a join has a consumer of its own.
	JoinsOnPollThread bool
	// LogsClose: where it logs its joins, it also logs that it is closed.
	LogsClose bool
	// RepeatsRebalanceNotice: it logs a rebalance at every heartbeat until it has rejoined.
	RepeatsRebalanceNotice bool

	// SessionWithinPollLimit: it refuses a session timeout above its poll interval.
	SessionWithinPollLimit bool
	// RequestOutlastsLimits: request.timeout.ms must stay above the session timeout and the poll interval.
	RequestOutlastsLimits bool

	// LeaveStoredOffsets says how to get past an offset that is gone, where offsets are kept outside the group.
	LeaveStoredOffsets string
	// PollGapMetric names its metric of the longest time between two polls, if it has one.
	PollGapMetric string
	// KeepAlive says how a long handler keeps the heartbeats going, if it can.
	KeepAlive string
	// OffLoop names the ways to make a blocking call without holding up the event loop.
	OffLoop string
}

// CommitHabit is when a client commits, unless it is told otherwise.
type CommitHabit struct {
	// Interval is the default time between automatic commits, and Key the setting that changes it.
	Interval time.Duration
	Key      string
	// Always means that enable.auto.commit has no say.
	Always bool
	// EachBatch means that it commits after every batch, unless enable.auto.commit is turned on.
	EachBatch bool
}

const autoCommitInterval = "auto.commit.interval.ms"

// everyFiveSeconds is the habit of most libraries.
var everyFiveSeconds = CommitHabit{Interval: 5 * time.Second, Key: autoCommitInterval}

func (p Profile) library() *client {
	return cmp.Or(find(func(c *client) bool { return c.library == p.Family && c.framework == "" }), unknown)
}

// framework is empty, and never nil, if there is none.
func (p Profile) framework() *client {
	return cmp.Or(find(func(c *client) bool { return c.framework != "" && c.framework == p.Framework }), noFramework)
}

var noFramework = &client{}

// Known reports whether the evidence shows which library this is.
func (p Profile) Known() bool { return p.library() != unknown }

// Name is the subject of a sentence about the client.
func (p Profile) Name() string {
	if name := p.framework().name; name != "" {
		return name // Any version that is known is its library's.
	}
	name := cmp.Or(p.library().name, string(p.Family))
	if p.Version.Known() {
		return name + " " + p.Version.String()
	}
	return name
}

// Traits are those of the library, at its version and on its protocol.
func (p Profile) Traits() Traits {
	var traits Traits
	if of := p.library().traits; of != nil {
		traits = of(p.Version)
	}
	if adjust := p.framework().adjustTraits; adjust != nil {
		adjust(&traits)
	}
	traits.HeartbeatsStopInHandler = traits.HeartbeatsStopInHandler || traits.HeartbeatsOnEventLoop && p.BlocksLoop
	if p.NewProtocol() {
		traits.AssignsOnOwnThread, traits.WarnsOfPollTimeout, traits.SessionWithinPollLimit = true, true, false
	}
	return traits
}

// CanHoldUpHeartbeats reports whether a slow handler can cost a member its session.
func (p Profile) CanHoldUpHeartbeats() bool {
	traits := p.Traits()
	return traits.HeartbeatsStopInHandler || traits.HeartbeatsOnEventLoop
}

// KeepHeartbeatsGoing says what to change in a handler that holds them up. It has no full stop.
func (p Profile) KeepHeartbeatsGoing() string {
	switch traits := p.Traits(); {
	case traits.KeepAlive != "" && traits.OffLoop != "":
		return traits.KeepAlive + ", and move any blocking call off the event loop"
	case traits.KeepAlive != "":
		return traits.KeepAlive
	case traits.OffLoop != "":
		return "Move the blocking call off the event loop, with " + traits.OffLoop + ", so that heartbeats go on"
	}
	return "Hand slow work to another thread, and keep polling meanwhile, so that heartbeats go on"
}

// Commits says when the client commits.
func (p Profile) Commits() CommitHabit {
	return cmp.Or(p.framework().commits, p.library().commits, everyFiveSeconds)
}

// NewProtocol means group.protocol=consumer (KIP-848).
func (p Profile) NewProtocol() bool { return p.Protocol == evidence.ProtocolConsumer }

// Runtime is what the members run on. It is runtimes.Unknown where nothing shows that.
func (p Profile) Runtime() *runtimes.Runtime {
	return cmp.Or(p.framework().runtime, p.library().runtime, p.SeenOn, runtimes.Unknown)
}

// OnJVM reports whether the members are shown to run on a JVM, so that its tools may be advised.
func (p Profile) OnJVM() bool { return p.Runtime() == runtimes.JVM }

// MayBeOnJVM reports whether a JVM's faults remain possible.
func (p Profile) MayBeOnJVM() bool { return p.OnJVM() || !p.Known() && p.SeenOn == nil }

// EvenAssignment says how to share the partitions of several topics evenly, in a way that this client accepts.
func (p Profile) EvenAssignment() string {
	switch {
	case p.framework().evenAssignment != nil:
		return p.framework().evenAssignment(p)
	case p.NewProtocol():
		return "Set group.remote.assignor to uniform on every member. With group.protocol=consumer the broker assigns, " +
			"and the client refuses partition.assignment.strategy."
	case p.library().evenAssignment != nil:
		return p.library().evenAssignment(p)
	}
	return unknown.evenAssignment(p)
}

// Restart says how to bring back a consumer that has stopped, where a restart of its process is not the way.
func (p Profile) Restart(group, host string) (advice runtimes.Advice, special bool) {
	if restart := p.framework().restart; restart != nil {
		return restart(group, host), true
	}
	return runtimes.Advice{}, false
}

func always(text string) func(Profile) string { return func(Profile) string { return text } }
