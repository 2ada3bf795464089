package clients

import (
	"strings"

	ev "github.com/lagmortem/lagmortem/internal/evidence"
)

// reactor-kafka. An error ends a Flux, and with it the consumer, unless the application retries.
// It logs its pauses at DEBUG only.
var _ = register(&client{
	library:   ev.Java,
	framework: ev.Reactor,
	turn:      beforeItsLibrary,
	pollsOn:   func(thread string) bool { return strings.HasPrefix(thread, "reactive-kafka-") },
	messages: []Message{
		Says("Paused - back pressure", ev.Paused).like("Paused - back pressure"),
		Says("Paused - too many deferred commits", ev.Paused).like("Paused - too many deferred commits"),
		Says("Paused - commits are retrying", ev.Paused).like("Paused - commits are retrying"),
		Says("Resumed partitions: ", ev.Unpaused).Take("partitions: <partitions>").inCommonWords().like("Resumed partitions: [orders-0]"),
		Says("Commit failed with exception", ev.CommitDelayed).With("retries remaining").unlessThrown().
			like("Commit failed with exceptionorg.apache.kafka.common.KafkaException, retries remaining 99"),
		Says("Unexpected exception", ev.ConsumerDied).With("ConsumerEventLoop").Without("during close").
			like("r.k.r.internals.ConsumerEventLoop - Unexpected exception"),
	},
	loopFrames: []string{"reactor.kafka.receiver.internals."},
})
