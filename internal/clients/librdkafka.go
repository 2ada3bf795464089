package clients

import (
	"regexp"
	"strings"

	ev "github.com/lagmortem/lagmortem/internal/evidence"
)

// librdkafka, and its bindings: Confluent's for Python and Go, rust-rdkafka and kcat. Others have files of their own.
var _ = register(&client{
	library: ev.Librdkafka,

	traits: func(Version) Traits {
		return Traits{AssignsOnOwnThread: true, PollsOneRecord: true, ReturnsPollTimeout: true, SessionWithinPollLimit: true}
	},
	evenAssignment: always("Set partition.assignment.strategy to cooperative-sticky, which balances across topics. " +
		"Stop all members first, as it can't share a group with range; roundrobin can be rolled out one by one."),

	defaults: func(v Version, values map[string]int64) {
		values[MaxPollInterval], values[SessionTimeout], values[HeartbeatInterval] = 300_000, 45_000, 3000
		if v.Before(1, 7) {
			values[SessionTimeout] = 10_000
		}
	},
	most: map[string]int64{MaxPollInterval: 86_400_000, SessionTimeout: 3_600_000, HeartbeatInterval: 3_600_000},
	keys: []string{
		"enable.auto.offset.store", "fetch.wait.max.ms", "fetch.message.max.bytes", "queued.min.messages", "queued.max.messages.kbytes",
	},
	form: alwaysIn(propertiesForm("librdkafka configuration", "")),

	clientID: regexp.MustCompile(`^rdkafka(?:$|#)`),

	// Its Python client polls in C, which no stack shows.
	frames: map[stage][]string{inPoll: {"kafka.(*Consumer).Poll", "kafka.(*Consumer).ReadMessage"}},

	messages: librdkafkaMessages,
	turn:     early, // its bindings put its lines inside their own
	loggers:  []string{"librdkafka"},
	marks:    []string{"rdkafka"},
	wrote:    func(line Line) bool { return strings.Contains(line.First, "Broker: ") },
	names: func(line Line, who *ev.Event) {
		if who.ClientID == "" {
			who.ClientID = librdkafkaHandle.FindString(line.Text)
		}
	},
	notConsumers: []string{"#producer-"},
})

var librdkafkaHandle = regexp.MustCompile(`[^\s|\[]+#consumer-\d+`)

var librdkafkaMessages = []Message{
	Says("Application maximum poll interval", ev.PollTimeout).With("adjust max.poll", "MAXPOLL").
		Take("interval (<limit>").
		like("Application maximum poll interval (10000ms) exceeded by 74ms (adjust max.poll.interval.ms for " +
			"long-running message processing)"),
	// The application is handed this error when it polls again.
	Says("Application maximum poll interval", ev.PollTimeout, ev.PollResumed).Take("interval (<limit>").
		like("Application maximum poll interval (10000ms) exceeded by 74ms"),
	routine("Broker does not support KIP-").
		like("Broker does not support KIP-62 (requires Apache Kafka >= v0.10.1.0)"),
	Says("Consumer group session timed out", ev.SessionExpired).Take("after <ms>").
		like("Consumer group session timed out (in join-state steady) after 45100 ms without a successful response"),
	Says("Offset commit (", ev.CommitFailed).With("failed for").With(notAMember...).
		like("Offset commit (manual) failed for 1/1 partition(s) in join-state wait-unassign-call: Broker: Unknown member"),
	Says("Offset commit (", ev.CommitDelayed).With("failed for").
		like("Offset commit (cgrp auto commit timer) failed for 1/1 partition(s) in join-state steady: Broker: " +
			"Request timed out"),
	Says("OffsetCommit for", ev.Committed).With("returned: Success").
		like("OffsetCommit for 1 partition(s) in join-state steady: manual: returned: Success"),
	Says("offset reset (at offset", ev.OutOfRange).With("out of range").Take("<topic> [<partition>]: offset reset").
		like("orders [3]: offset reset (at offset 74 (leader epoch 0), broker 1) to offset END: Broker: Offset out of range"),
	Says("JoinGroup response: GenerationId", ev.Joined).With("(no error)").
		Take("GenerationId <generation>", "my MemberId <member>").
		like("JoinGroup response: GenerationId 4, Protocol range, LeaderId m-2, my MemberId m-1, member metadata " +
			"count 0: (no error)"),
	Says("Joining group \"", ev.Joining).
		like(`Joining group "shop" with 1 subscribed topic(s) and member id ""`),
	Says("SASL authentication error", ev.AccessDenied).
		like("SASL authentication error: Authentication failed: Invalid username or password"),
	Says("SSL handshake failed", ev.AccessDenied).With("in state SSL_HANDSHAKE", "in state CONNECT").
		like("SSL handshake failed: certificate verify failed (after 4ms in state SSL_HANDSHAKE)"),
	Says("Disconnected while requesting ApiVersion", ev.BrokerUnreachable).
		like("Disconnected while requesting ApiVersion: might be caused by incorrect security.protocol configuration"),
	Says("Connect to ipv", ev.BrokerUnreachable).With("failed").Take("ipv4#<detail>", "ipv6#<detail>").
		like("Connect to ipv4#10.0.0.7:9092 failed: Connection refused (after 0ms in state CONNECT)"),
	Says("Failed to resolve '", ev.BrokerUnreachable).With("in state", "thrd:", "bootstrap").Take("resolve '<detail>'").
		like("Failed to resolve 'k1:9092': Name or service not known (after 4ms in state CONNECT)"),
	Says("Connection setup timed out in state", ev.BrokerUnreachable).
		like("Connection setup timed out in state CONNECT (after 30000ms in state CONNECT)"),
	Says("request(s) timed out: disconnect", ev.BrokerUnreachable).
		like("1 request(s) timed out: disconnect (after 60000ms in state UP)"),
	Says("brokers are down", ev.BrokerUnreachable).like("3/3 brokers are down"),
	Throws("Application maximum poll interval", ev.PollTimeout, ev.PollResumed).Without("adjust max.poll", "MAXPOLL").
		Take("interval (<limit>").like("ConsumeException: Application maximum poll interval (10000ms) exceeded by 74ms"),
	Throws("Maximum application poll interval", ev.PollTimeout, ev.PollResumed).
		like("Local: Maximum application poll interval (max.poll.interval.ms) exceeded"),
	Throws("Broker: Unknown member", ev.CommitFailed, ev.MemberRejected).With("commit").
		like("Commit failed: Broker: Unknown member"),
	Throws("Broker: Unknown member", ev.MemberRejected).like("Broker: Unknown member"),
	Throws("Broker: Group rebalance in progress", ev.RebalanceNotice).
		like("Broker: Group rebalance in progress"),
	Throws("Broker: Not coordinator", ev.CoordinatorLost).like("Broker: Not coordinator"),
	Throws("Local: Waiting for coordinator", ev.CoordinatorLost).
		like("Local: Waiting for coordinator"),
	Throws("Static consumer fenced by other consumer", ev.InstanceFenced).
		like("Broker: Static consumer fenced by other consumer with same group.instance.id"),
	Throws("Group partition assignment lost", ev.CommitFailed, ev.Lost).With("commit").
		like("Commit failed: Local: Group partition assignment lost"),
	Throws("Group partition assignment lost", ev.Lost).like("Local: Group partition assignment lost"),
	Throws("Broker: Offset out of range", ev.OutOfRange).like("Broker: Offset out of range"),
	Throws("All broker connections are down", ev.BrokerUnreachable).
		like("Local: All broker connections are down"),
	Throws("Local: Broker transport failure", ev.BrokerUnreachable).
		like("Local: Broker transport failure"),
	Throws("Local: Authentication failure", ev.AccessDenied).like("Local: Authentication failure"),
	Throws("Local: Value deserialization error", ev.BadRecord).
		like("Local: Value deserialization error"),
	Throws("Local: Key deserialization error", ev.BadRecord).like("Local: Key deserialization error"),
	Throws("_VALUE_DESERIALIZATION", ev.BadRecord).
		like(`KafkaError{code=_VALUE_DESERIALIZATION,val=-159,str="Unknown magic byte"}`),
	Throws("Local: No offset stored").like("Local: No offset stored"),
	Says("[thrd:").like(`[thrd:main]: Group "shop" changed state up -> query-coord`),
}
