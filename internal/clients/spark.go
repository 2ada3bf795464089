package clients

import ev "github.com/lagmortem/lagmortem/internal/evidence"

// Spark's Kafka source for Structured Streaming. Where offsets are gone, failOnDataLoss
// decides whether the query fails or skips, and the message ends in how to change that.
var _ = register(&client{
	library:   ev.Java,
	framework: ev.Spark,
	turn:      beforeItsLibrary,
	adjustTraits: func(t *Traits) {
		t.LeaveStoredOffsets = "Spark keeps its offsets in its checkpoint, so moving the group's does not help. If the gap " +
			"is acceptable, run the query once with failOnDataLoss=false, and it goes on from the oldest record that is left."
	},
	messages: []Message{
		Says("Some data may be lost. Recovering from the earliest", ev.OutOfRange, ev.PositionReset).Take("earliest offset: <target>").
			like("Some data may be lost. Recovering from the earliest offset: 900"),
		Throws("If you don't want your streaming query to fail", ev.OutOfRange, ev.ConsumerDied).
			Take(sparkPlaces...).Because(ev.NoResetPolicy).
			like("Cannot fetch offset 74 (GroupId: shop, TopicPartition: orders-0). Some data may have been lost because they are not " +
				"available in Kafka any more; If you don't want your streaming query to fail on such cases"),
		Throws("If you want your streaming query to fail", ev.OutOfRange).Take(sparkPlaces...).
			like("Partition orders-0's offset was changed from 900 to 74, some data may have been missed. Some data may have been " +
				"lost because they are not available in Kafka any more; If you want your streaming query to fail on such cases"),
		Throws("Cannot fetch record for offset", ev.BrokerUnreachable).With("milliseconds").
			like("java.util.concurrent.TimeoutException: Cannot fetch record for offset 74 in 120000 milliseconds"),
	},
})

var sparkPlaces = []string{
	"Cannot fetch offset <offset>", "(GroupId: <group>", "TopicPartition: <topic>-<partition>)",
	"Partition <topic>-<partition>'s offset was changed from <offset>",
}
