package clients

import (
	"regexp"
	"time"

	ev "github.com/lagmortem/lagmortem/internal/evidence"
)

// ruby-kafka, also under Phobos and Racecar 1. It sends heartbeats between records or batches, on the handler's thread.
var _ = register(&client{
	library: ev.RubyKafka,

	traits: func(Version) Traits {
		return Traits{HeartbeatsStopInHandler: true, KeepAlive: "Call consumer.trigger_heartbeat after each record of a batch"}
	},
	commits: CommitHabit{Interval: 10 * time.Second, Key: "offset_commit_interval"},
	evenAssignment: always("Remove any assignment_strategy argument: ruby-kafka's own round-robin strategy balances across topics. " +
		"Every member must subscribe to the same topics."),

	defaults: fixed(map[string]int64{SessionTimeout: 30_000, HeartbeatInterval: 10_000, RebalanceTimeout: 60_000}),
	spellings: map[string]string{
		SessionTimeout: "session_timeout", HeartbeatInterval: "heartbeat_interval", RebalanceTimeout: "rebalance_timeout",
	},
	localSpellings: true,
	form: alwaysIn(form{title: "kafka.consumer arguments, in seconds", language: "ruby", line: "%s: %d,",
		inSeconds: true}),

	clientID: regexp.MustCompile(`^ruby-kafka$`),

	messages:   rubyKafkaMessages,
	loopFrames: []string{"lib/kafka/consumer.rb"},
})

var rubyKafkaMessages = []Message{
	Says("Joining group `", ev.Joining).Take("group `<group>`").like("Joining group `shop`"),
	Says("Joined group `", ev.Joined).Take("group `<group>` with member id `<member>`").
		like("Joined group `shop` with member id `m-1`"),
	Says("Leaving group `", ev.Closed).Take("group `<group>`").like("Leaving group `shop`"),
	Says("Partitions assigned for `", ev.Assigned).Take("assigned for <partitions>").like("Partitions assigned for `orders`: 0, 1"),
	Says("Failed to join group; resetting member id", ev.MemberRejected).
		like("Failed to join group; resetting member id and retrying in 1s..."),
	Says("Error committing offsets: Kafka::", ev.CommitFailed).With(notAMember...).
		like("Error committing offsets: Kafka::UnknownMemberId"),
	Says("Error committing offsets: Kafka::", ev.CommitDelayed).like("Error committing offsets: Kafka::RebalanceInProgress"),
	Says("Error sending heartbeat: Kafka::", ev.MemberRejected).With(notAMember...).
		like("Error sending heartbeat: Kafka::UnknownMemberId"),
	Says("Error sending heartbeat: Kafka::", ev.RebalanceNotice).With("RebalanceInProgress").
		like("Error sending heartbeat: Kafka::RebalanceInProgress"),
	Says("Failed to find coordinator for group `", ev.CoordinatorLost).Take("group `<group>`").
		like("Failed to find coordinator for group `shop`; retrying..."),
	Says("Connection error while trying to join group", ev.BrokerUnreachable).Take("group `<group>`").
		like("Connection error while trying to join group `shop`; retrying..."),
	Says("Exception raised when processing", ev.HandlerFailed).With(" at offset ", " in offset range ").
		Take("processing <topic>/<partition>", "at offset <offset>", "offset range <offset>").
		like("Exception raised when processing orders/3 at offset 74 -- KeyError: key not found: :sku"),
	Throws("Could not connect to any of the seed brokers", ev.BrokerUnreachable).
		like("Kafka::ConnectionError: Could not connect to any of the seed brokers:"),
}
