package clients

import (
	"regexp"
	"strings"

	ev "github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/runtimes"
)

// KafkaJS.
var _ = register(&client{
	library: ev.KafkaJS,
	name:    "KafkaJS",
	runtime: runtimes.Node,

	traits: func(Version) Traits {
		return Traits{
			HeartbeatsStopInHandler: true, KeepAlive: "Call await heartbeat() after each record of eachBatch",
			HeartbeatsOnEventLoop: true, OffLoop: "an async API or a worker thread",
		}
	},
	commits: CommitHabit{Interval: everyFiveSeconds.Interval, Key: autoCommitInterval, EachBatch: true},
	evenAssignment: always("Remove any partitionAssigners option: KafkaJS's own round-robin assigner balances across topics. " +
		"Every member must subscribe to the same topics."),

	defaults: fixed(map[string]int64{SessionTimeout: 30_000, HeartbeatInterval: 3000, RebalanceTimeout: 60_000}),
	spellings: map[string]string{
		SessionTimeout: "sessionTimeout", HeartbeatInterval: "heartbeatInterval", RebalanceTimeout: "rebalanceTimeout",
	},
	form: alwaysIn(form{title: "kafka.consumer() options", language: "javascript", line: "%s: %d,"}),

	clientID: regexp.MustCompile(`^kafkajs$`),

	messages: kafkaJSMessages,
	loggers:  []string{"kafkajs"},
	marks:    []string{"kafkajs"},
	wrote: func(line Line) bool {
		return strings.Contains(line.Text, "kafkajs") && !strings.Contains(line.Text, "kafka-javascript") || strings.Contains(line.First, "KafkaJS")
	},
	loopFrames: []string{"kafkajs/src/consumer/runner"},
})

var kafkaJSMessages = []Message{
	Says("Response OffsetCommit(key", ev.CommitFailed).With(notAMember...).
		like("[Connection] Response OffsetCommit(key: 8, version: 5) error=The coordinator is not aware of this member"),
	Says("Response OffsetCommit(key", ev.CommitDelayed).
		like("[Connection] Response OffsetCommit(key: 8, version: 5) error=The request timed out"),
	Says("Response SaslAuthenticate(key", ev.AccessDenied).
		like("[Connection] Response SaslAuthenticate(key: 36, version: 1)"),
	Says("[Connection] Response").like("[Connection] Response Heartbeat(key: 12, version: 3)"),
	Says("not aware of this member, re-joining", ev.MemberRejected).
		like("[Runner] The coordinator is not aware of this member, re-joining the group"),
	Says("The group is rebalancing, re-joining", ev.RebalanceNotice).
		like("[Runner] The group is rebalancing, re-joining"),
	Says("Consumer has joined the group", ev.Joined, ev.Assigned).Take("isLeader<partitions>").
		like(`[ConsumerGroup] Consumer has joined the group isLeader=true memberAssignment={"orders":[0,1]}`),
	Says("Error when calling each", ev.HandlerFailed).like("[Runner] Error when calling eachMessage"),
	Says("[Consumer] Crash:", ev.ConsumerDied).
		like("[Consumer] Crash: KafkaJSNumberOfRetriesExceeded: no such order"),
	Says("Restarting the consumer in", ev.ConsumerRestarted).
		like("[Consumer] Restarting the consumer in 7400ms"),
	Says("[Consumer] Stopped", ev.Closed).like("[Consumer] Stopped"),
	Says("Offset out of range, resetting to default", ev.OutOfRange).
		like("[ConsumerGroup] Offset out of range, resetting to default offset"),
	Says("[Connection] Connection", ev.BrokerUnreachable).Take("broker=<detail>", `"broker":"<detail>`).
		like("[Connection] Connection timeout broker=k1:9092"),
	Says("Failed to connect to seed broker", ev.BrokerUnreachable).
		like("[BrokerPool] Failed to connect to seed broker, trying another broker from the list: Connection timeout"),
	Throws("KafkaJSConnectionError", ev.BrokerUnreachable).
		like("KafkaJSConnectionError: Connection timeout"),
	Throws("NumberOfRetriesExceeded: Connection", ev.BrokerUnreachable).With("Connection error", "Connection timeout").
		like("KafkaJSNumberOfRetriesExceeded: Connection error: connect ECONNREFUSED 10.0.0.7:9092"),
	Throws("KafkaJSSASLAuthenticationError", ev.AccessDenied).
		like("KafkaJSSASLAuthenticationError: SASL PLAIN authentication failed"),
}
