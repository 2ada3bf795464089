package clients

import (
	"regexp"
	"strings"
	"time"

	ev "github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/runtimes"
)

// segmentio/kafka-go. It logs nothing unless it is given a Logger or an ErrorLogger.
var _ = register(&client{
	library: ev.KafkaGo,
	runtime: runtimes.Go,

	commits: CommitHabit{Interval: time.Second, Key: "CommitInterval", EachBatch: true},
	evenAssignment: always("kafka-go's balancers share out each topic on its own, so the first members get every topic's remainder. " +
		"Make each topic's partitions a multiple of the members, or write a GroupBalancer that counts across topics."),

	defaults:       fixed(map[string]int64{SessionTimeout: 30_000, HeartbeatInterval: 3000}),
	spellings:      map[string]string{SessionTimeout: "SessionTimeout", HeartbeatInterval: "HeartbeatInterval"},
	localSpellings: true,
	form:           alwaysIn(form{title: "kafka.ReaderConfig", language: "go", line: "%s: %d * time.Millisecond,"}),

	// The program, its host and the library: "shop@app-1 (github.com/segmentio/kafka-go)".
	clientID: regexp.MustCompile(`segmentio/kafka-go\)$`),

	frames: map[stage][]string{
		inCommit: {"kafka-go.(*Reader).CommitMessages"},
		inPoll:   {"kafka-go.(*Reader).FetchMessage"},
	},

	messages: kafkaGoMessages,
	wrote:    func(line Line) bool { return strings.Contains(line.Text, "segmentio/kafka-go") },
	names: func(line Line, who *ev.Event) {
		if match := kafkaGoMember.FindStringSubmatch(line.First); match != nil {
			who.Member = match[1]
		}
	},
})

// kafkaGoMember matches a member id, which has a space in it unless the client id was set.
var kafkaGoMember = regexp.MustCompile(`member (\S+ \(github\.com/segmentio/kafka-go\)-[0-9a-f-]+)`)

var kafkaGoMessages = []Message{
	// It logs a join twice, and the first time in lower case.
	Says("Joined group", ev.Joined).inThisCase().With(" as member ").With(" in generation ").
		Take("Joined group <group> as member <member>").like("Joined group shop as member m-1 in generation 4"),
	Says("joined group").With(" as member ").With(" in generation ").like("joined group shop as member m-1 in generation 4"),
	routine("assigned member/topic/partitions").like("assigned member/topic/partitions m-1/orders/[1 3]"),
	Says("subscribed to topics and partitions", ev.Assigned).Take("and partitions:<partitions>").
		like("subscribed to topics and partitions: map[{topic:orders partition:1}:74]"),
	Says("received empty assignments for group", ev.IdleThread).Take("for group, <group> as member <detail>").
		like("received empty assignments for group, shop as member m-1 for generation 4"),
	Says("committed offsets for group", ev.Committed).like("committed offsets for group shop:"),
	Says("Leaving group", ev.Left).With(", member ").Take("Leaving group <group>, member <member>").
		like("Leaving group shop, member m-1"),
	Says("Partition changes found, rebalancing group", ev.RebalanceNotice).Take("rebalancing group: <group>").
		like("Partition changes found, rebalancing group: shop."),
	Says("Unable to establish connection to consumer group coordinator", ev.CoordinatorLost).
		like("Unable to establish connection to consumer group coordinator for group shop: dial tcp " +
			"10.0.0.7:9092: i/o timeout"),
	Says("reading before the first offset for partition", ev.OutOfRange, ev.PositionReset).
		Take("partition <partition> of <topic>, skipping from offset <offset> to <target>").
		like("the kafka reader is reading before the first offset for partition 3 of orders, skipping from offset " +
			"74 to 900 (826 messages)"),
	Says("reading passed the last offset for partition", ev.OutOfRange).Take("partition <partition> of <topic> at offset <offset>").
		like("the kafka reader is reading passed the last offset for partition 3 of orders at offset 74"),
	routine("no messages received from kafka within the allocated time").
		like("no messages received from kafka within the allocated time for partition 3 of orders at offset 74: " +
			"[7] Request Timed Out"),
	Says("error initializing the kafka reader", ev.BrokerUnreachable).With(networkErrors...).Take("dial tcp <detail>").
		like("error initializing the kafka reader for partition 3 of orders: failed to dial: dial tcp " +
			"10.0.0.7:9092: i/o timeout"),
	Says("the kafka reader got an unknown error", ev.BrokerUnreachable).With(networkErrors...).
		like("the kafka reader got an unknown error reading partition 3 of orders at offset 74: read tcp " +
			"10.0.0.2:5100: i/o timeout"),
	Throws("member id is not in the current generation", ev.MemberRejected).
		like("[25] Unknown Member ID: the member id is not in the current generation"),
	Throws("provided in the request is not the current generation", ev.MemberRejected).
		like("[22] Illegal Generation: the generation id provided in the request is not the current generation"),
	Throws("coordinator has begun rebalancing the group", ev.RebalanceNotice).
		like("[27] Rebalance In Progress: the coordinator has begun rebalancing the group, the client should rejoin the group"),
	Throws("Not Coordinator For Group:", ev.CoordinatorLost).
		like("[16] Not Coordinator For Group: the broker returns this error code if it receives an offset fetch " +
			"or commit request"),
	Throws("not authorized to access the requested topic", ev.AccessDenied).
		like("[29] Topic Authorization Failed: the client is not authorized to access the requested topic"),
}
