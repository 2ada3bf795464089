package clients

import (
	"regexp"
	"strings"
	"time"

	ev "github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/runtimes"
)

// sarama, for Go.
var _ = register(&client{
	library: ev.Sarama,
	runtime: runtimes.Go,

	commits: CommitHabit{Interval: time.Second, Key: autoCommitInterval},
	evenAssignment: always("Put sarama.NewBalanceStrategySticky(), which balances across topics, first in " +
		"Consumer.Group.Rebalance.GroupStrategies on every member. In a rolling restart, keep the range strategy second."),

	defaults: fixed(map[string]int64{SessionTimeout: 10_000, HeartbeatInterval: 3000}),
	spellings: map[string]string{
		SessionTimeout: "Consumer.Group.Session.Timeout", HeartbeatInterval: "Consumer.Group.Heartbeat.Interval",
	},
	form: alwaysIn(form{title: "sarama.Config", language: "go", line: "config.%s = %d * time.Millisecond"}),

	clientID: regexp.MustCompile(`^sarama$`),

	frames: map[stage][]string{
		inCommit:  {"consumerGroupSession).Commit"},
		inHandler: {"consumerGroupSession).consume"},
	},

	messages:   saramaMessages,
	wrote:      func(line Line) bool { return strings.Contains(line.First, "kafka server: ") },
	loopFrames: []string{"sarama.(*consumerGroupSession)"},
})

var saramaMessages = []Message{
	Says("because consuming was taking too long", ev.BackPressure).Take("subscription to <topic>/<partition>").
		like("consumer/broker/1 abandoned subscription to orders/3 because consuming was taking too long"),
	Says("Successfully initialized new client", ev.ClientStarted).inThisCase().inCommonWords().
		like("Successfully initialized new client"),
	routine("added subscription to").like("consumer/broker/1 added subscription to orders/3"),
	routine("closed dead subscription to").
		like("consumer/broker/1 closed dead subscription to orders/3"),
	routine("finding new broker").like("consumer/orders/3 finding new broker"),
	Says("due to error processing FetchRequest", ev.BrokerUnreachable).Take("consumer/broker/<detail>").
		like("consumer/broker/1 disconnecting due to error processing FetchRequest: EOF"),
	Says("Failed to connect to broker", ev.BrokerUnreachable).Take("to broker <detail>").inCommonWords().
		like("Failed to connect to broker k1:9092: dial tcp 10.0.0.7:9092: connect: connection refused"),
	Says("Request to broker", ev.BrokerUnreachable).With("Error while sending").Take("to broker <detail>").
		like("Error while sending ApiVersionsRequest to broker k1:9092: EOF"),
	Says("got error from broker", ev.BrokerUnreachable).With(networkErrors...).
		like("client/metadata got error from broker 1 while fetching metadata: EOF"),
	Says("kafka: error while consuming", ev.BrokerUnreachable).With(networkErrors...).
		Take("dial tcp <detail>", "consuming <topic>/<partition>").relaying().
		like("kafka: error while consuming orders/3: dial tcp 10.0.0.7:9092: connect: connection refused"),
	Says("kafka: error while consuming").With(saramaErrors...).Take("consuming <topic>/<partition>").relaying().
		like("kafka: error while consuming orders/3: kafka server: The provided member is not known in the current generation"),
	// What the handler returns is passed on in the same words as the client's own errors.
	Says("kafka: error while consuming", ev.HandlerFailed).Take("consuming <topic>/<partition>").relaying().
		like("kafka: error while consuming orders/3: no such order"),
	Says("shutting down because").With("consumer/").Take("consumer/<topic>/<partition>").
		like("consumer/orders/3 shutting down because kafka server: The requested offset is outside the range of offsets"),
	Says("FetchResponse throttled", ev.Throttled).Take("throttled <duration>").
		like("consumer/broker/1 FetchResponse throttled 900ms"),
	Says("JoinGroup failed: group instance id", ev.InstanceFenced).Take("instance id <instance>").
		like("JoinGroup failed: group instance id pod-0 has been fenced"),
	Throws("member is not known in the current generation", ev.MemberRejected).
		like("kafka server: The provided member is not known in the current generation"),
	Throws("generation id is not the current generation", ev.MemberRejected).
		like("kafka server: The provided generation id is not the current generation"),
	Throws("A rebalance for the group is in progress", ev.RebalanceNotice).
		like("kafka server: A rebalance for the group is in progress. Please re-join the group"),
	Throws("is not coordinated by this broker", ev.CoordinatorLost).
		like("kafka server: Request was for a consumer group that is not coordinated by this broker"),
	Throws("outside the range of offsets maintained", ev.OutOfRange).
		like("kafka server: The requested offset is outside the range of offsets maintained by the server"),
	Throws("run out of available brokers", ev.BrokerUnreachable).
		like("kafka: client has run out of available brokers to talk to"),
	Throws("client is not authorized to access this", ev.AccessDenied).
		like("kafka server: The client is not authorized to access this topic"),
	Throws("kafka server: SASL Authentication failed", ev.AccessDenied).
		like("kafka server: SASL Authentication failed"),
}

var saramaErrors = []string{": kafka: ", ": kafka server: ", "context canceled", "circuit breaker is open"}

var networkErrors = []string{"dial tcp", "read tcp", "write tcp", ": EOF", "broker not connected"}
