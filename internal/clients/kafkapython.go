package clients

import (
	"regexp"
	"strings"

	ev "github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/runtimes"
)

// kafka-python.
var _ = register(&client{
	library: ev.KafkaPython,
	runtime: runtimes.Python,

	traits: func(v Version) Traits { return Traits{WarnsOfPollTimeout: v.AtLeast(1, 4)} },
	evenAssignment: always("Pass partition_assignment_strategy=[RoundRobinPartitionAssignor], which balances across topics, " +
		"on every member."),

	defaults: func(v Version, values map[string]int64) {
		values[MaxPollRecords], values[MaxPollInterval], values[HeartbeatInterval] = 500, 300_000, 3000
		values[SessionTimeout] = 10_000
		if v.AtLeast(3) {
			values[SessionTimeout] = 45_000
		}
	},
	spellings: pythonSpellings,
	form:      alwaysIn(form{title: "KafkaConsumer arguments", language: "python", line: "%s=%d,"}),

	clientID: regexp.MustCompile(`^kafka-python-(\d+\.\d+\.\d+)`),

	frames: map[stage][]string{
		inPoll: {"kafka/consumer/group.py"},
	},

	messages: kafkaPythonMessages,
	loggers:  []string{"kafka."},
	wrote: func(line Line) bool {
		isModule := strings.HasPrefix(line.Logger, "kafka.") && strings.ToLower(line.Logger) == line.Logger
		return isModule || strings.Contains(line.First, "TopicPartition(topic=") || strings.Contains(line.First, "max_poll_")
	},
	loopFrames: []string{"kafka/consumer/"},
})

var pythonSpellings = map[string]string{
	MaxPollRecords: "max_poll_records", MaxPollInterval: "max_poll_interval_ms", SessionTimeout: "session_timeout_ms",
	HeartbeatInterval: "heartbeat_interval_ms", RequestTimeout: "request_timeout_ms",
}

// kafkaPythonMessages are those that it words unlike the Java client.
var kafkaPythonMessages = []Message{
	Says("Updating subscribed topics to", ev.Subscribed).
		like("Updating subscribed topics to: ('orders',)"),
	Says("Heartbeat poll expired", ev.PollTimeout).like("Heartbeat poll expired, leaving group"),
	Says("Marking the coordinator dead", ev.CoordinatorLost).Take("(node <detail>)").
		like("Marking the coordinator dead (node coordinator-1) for group shop: Heartbeat expiration."),
	Says("Heartbeat session expired", ev.SessionExpired).
		like("Heartbeat session expired, marking coordinator dead"),
	Says("Leaving consumer group", ev.Left).Take("group (<group>)", "consumer group <group>").inCommonWords().
		like("Leaving consumer group (shop)."),
	Says("local member_id was not recognized", ev.MemberRejected).
		like("Heartbeat: local member_id was not recognized; this consumer needs to re-join"),
	Says("Heartbeat failed for group", ev.RebalanceNotice).With("rebalancing").
		like("Heartbeat failed for group shop because it is rebalancing"),
	Says("Heartbeat failed for group", ev.MemberRejected).With("generation id").
		like("Heartbeat failed for group shop: generation id is not  current."),
	Says("is rebalancing; rejoining", ev.RebalanceNotice).Take("Group <group> is").
		like("Group shop is rebalancing; rejoining."),
	Says("lost membership; forcibly revoking", ev.Lost).Take("Group <group> lost", "revoking<partitions>").
		like("Group shop lost membership; forcibly revoking {TopicPartition(topic='orders', partition=3)}"),
	Says("failed due to unknown member id", ev.MemberRejected).Take("join group <group>").
		like("Attempt to join group shop failed due to unknown member id"),
	Says("due to fenced id error", ev.InstanceFenced).Take("id error: <instance>").
		like("Heartbeat failed for group shop due to fenced id error: pod-0"),
	Says("Not authorized to read from topic", ev.AccessDenied).inCommonWords().like("Not authorized to read from topic orders."),
	Says("throttled by broker (", ev.Throttled).Take("broker (<ms> ms)").
		like("<KafkaConnection node_id=1 host=[k1:9092<-5100] broker_version=(4, 2) (connected)>: FetchResponse " +
			"throttled by broker (900 ms)"),
	Says("<KafkaConnection", ev.BrokerUnreachable).With("Connection lost", "timed out").Take("node_id=<detail>").
		like("<KafkaConnection node_id=1 host=[k1:9092<-5100] broker_version=(4, 2) (connected)>: Request timed " +
			"out after 30000 ms."),
	Says("Bootstrap connection to", ev.BrokerUnreachable).With("failed").Take("connection to <detail>").
		like("Bootstrap connection to bootstrap-0 failed: KafkaConnectionError (backoff 0.10 secs)"),
	Says("<BrokerConnection", ev.BrokerUnreachable).With("Disconnecting.", "timed out", "ECONNREFUSED").
		Take("host=<detail>").
		like("<BrokerConnection node_id=1 host=k1:9092 <connecting> [IPv4 ('10.0.0.7', 9092)]> returned error " +
			"111. Disconnecting."),
	Throws("CommitFailedError", ev.CommitFailed).like("kafka.errors.CommitFailedError"),
	Throws("NoBrokersAvailable", ev.BrokerUnreachable).
		like("kafka.errors.NoBrokersAvailable: NoBrokersAvailable"),
	Throws("KafkaConnectionError", ev.BrokerUnreachable).
		like("KafkaConnectionError: 111 ECONNREFUSED"),
	Throws("UnknownMemberIdError", ev.MemberRejected).like("[Error 25] UnknownMemberIdError: shop"),
	Throws("IllegalGenerationError", ev.MemberRejected).
		like("[Error 22] IllegalGenerationError: shop"),
	Throws("AuthorizationFailedError", ev.AccessDenied).
		like("[Error 29] TopicAuthorizationFailedError: {'orders'}"),
}
