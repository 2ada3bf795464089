package clients

import ev "github.com/lagmortem/lagmortem/internal/evidence"

// Flink's Kafka source. A failure ends the task, which the job's restart strategy may start again.
var _ = register(&client{
	library:   ev.Java,
	framework: ev.Flink,
	turn:      beforeItsLibrary,
	adjustTraits: func(t *Traits) {
		t.LeaveStoredOffsets = "Flink restores its offsets from its checkpoint, so moving the group's does not help. If the gap " +
			"is acceptable, set the source's auto.offset.reset to earliest, or start it from OffsetsInitializer.earliest() " +
			"without that state."
	},
	messages: []Message{
		Says("Failed to commit consumer offsets for checkpoint", ev.CommitDelayed).unlessThrown().
			like("Failed to commit consumer offsets for checkpoint 74"),
		Says("Received uncaught exception.", ev.ConsumerDied).With("SplitFetcher").
			like("o.a.f.c.b.s.r.f.SplitFetcherManager [] - Received uncaught exception."),
		Says("switched from RUNNING to FAILED", ev.ConsumerDied).With("Source:").
			like("Source: orders -> Map (1/2)#3 switched from RUNNING to FAILED with failure cause:"),
		Throws("Failed to deserialize consumer record", ev.BadRecord).
			like("java.io.IOException: Failed to deserialize consumer record due to"),
	},
	loopFrames: []string{"reader.fetcher.SplitFetcher.", "KafkaRecordEmitter.emitRecord"},
})
