package clients

import (
	"strings"

	ev "github.com/lagmortem/lagmortem/internal/evidence"
)

// SmallRye Reactive Messaging, which is Quarkus's Kafka connector. By default one failed record stops its channel for good.
var _ = register(&client{
	library:   ev.Java,
	framework: ev.SmallRye,
	turn:      beforeItsLibrary,
	pollsOn:   func(thread string) bool { return strings.HasPrefix(thread, "smallrye-kafka-consumer-thread-") },
	messages: []Message{
		Says("has been nacked, fail-stop", ev.ConsumerDied).
			like("SRMSG18203: A message sent to channel `orders` has been nacked, fail-stop"),
		Says("has been nacked, ignored failure", ev.RecordSkipped).
			like("SRMSG18204: A message sent to channel `orders` has been nacked, ignored failure is: no stock."),
		Says("has been nacked, sending the record to a dead", ev.RecordSkipped).
			like("SRMSG18202: A message sent to channel `orders` has been nacked, sending the record to a dead letter topic orders-dlq"),
		Says("A failure has been reported for Kafka topics", ev.HandlerFailed).unlessThrown().
			like("SRMSG18228: A failure has been reported for Kafka topics '[orders]'"),
		Says("seconds to be acknowledged", ev.BackPressure).Take("record <offset> from topic-partition '<topic>-<partition>'").
			like("SRMSG18231: The record 74 from topic-partition 'orders-0' has waited for 60 seconds to be acknowledged."),
		Says("Unable to recover from the deserialization failure", ev.BadRecord).Take("(topic: <topics>), configure").
			like("SRMSG18249: Unable to recover from the deserialization failure (topic: orders), configure a handler"),
		Says("Pausing Kafka consumption for", ev.Paused).
			like("SRMSG18246: Pausing Kafka consumption for client orders (kafka-consumer-orders), queue size 1000 >= 1000"),
		Says("Resuming Kafka consumption for", ev.Unpaused).
			like("SRMSG18247: Resuming Kafka consumption for channel orders (kafka-consumer-orders), queue size 500 <= 500"),
	},
})
