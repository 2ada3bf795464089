package clients

import (
	"strings"

	ev "github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/runtimes"
)

// Confluent's JavaScript client. It looks like KafkaJS, but heartbeats come from librdkafka's own thread.
var _ = register(&client{
	library:   ev.Librdkafka,
	framework: ev.ConfluentJS,
	name:      "Confluent's JavaScript client",
	runtime:   runtimes.Node,

	// Half of librdkafka's, as it passes on twice the value.
	most: map[string]int64{MaxPollInterval: 43_200_000},
	form: alwaysIn(form{
		title: "kafka.consumer() options, outside kafkaJS", language: "javascript", line: "'%s': %d,",
		caveat: "This client doubles max.poll.interval.ms to cover the records that it holds back, so its log shows twice your value.",
	}),

	messages: confluentJSMessages,
	turn:     first, // they quote librdkafka's
	wrote: func(line Line) bool {
		return strings.Contains(line.Body, "confluentinc/kafka-javascript") || strings.Contains(line.Body, "fac: '")
	},
	loopFrames: []string{"kafka-javascript/lib/kafkajs/_consumer"},
})

var confluentJSMessages = []Message{
	Says("Received rebalance event with message", ev.Lost).With("isLost: true").
		like("Received rebalance event with message: 'Local: Revoke partitions' and 2 partition(s), isLost: true"),
	Says("Received rebalance event with message", ev.Revoked).With("Revoke partitions").
		like("Received rebalance event with message: 'Local: Revoke partitions' and 2 partition(s), isLost: false"),
	Says("Received rebalance event with message", ev.Assigned).With("Assign partitions").
		like("Received rebalance event with message: 'Local: Assign partitions' and 2 partition(s), isLost: false"),
	Says("Consumer encountered error while processing message", ev.HandlerFailed).
		like("Consumer encountered error while processing message. Error details: TypeError: no such order"),
}
