package clients

import (
	"strings"

	ev "github.com/lagmortem/lagmortem/internal/evidence"
)

// Confluent's Parallel Consumer. It retries a failed record for ever, and goes on with those of other keys.
var _ = register(&client{
	library:   ev.Java,
	framework: ev.ParallelConsumer,
	turn:      beforeItsLibrary,
	pollsOn:   func(thread string) bool { return strings.HasPrefix(thread, "pc-broker-poll") },
	messages: []Message{
		Says("Exception caught in user function running stage", ev.HandlerFailed).Take("(tp:<topic>-<partition>:o:<offset>").
			like("Exception caught in user function running stage, registering WC as failed, returning to mailbox. " +
				"Context: WorkContainer(tp:orders-0:o:74:k:a)"),
		Says("Error from poll control thread", ev.ConsumerDied).
			like("Error from poll control thread, will attempt controlled shutdown, then rethrow. Error: null"),
		Says("records in the queue have been waiting longer than", ev.BackPressure).
			like("Warning: 12 records in the queue have been waiting longer than 10s for following topics [orders]."),
		Says("Transitioning parallel consumer to state paused", ev.Paused).like("Transitioning parallel consumer to state paused."),
		Says("Transitioning parallel consumer to state running", ev.Unpaused).like("Transitioning parallel consumer to state running."),
	},
})
