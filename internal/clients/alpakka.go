package clients

import ev "github.com/lagmortem/lagmortem/internal/evidence"

// Alpakka Kafka, and Pekko's connector, which is its fork.
var _ = register(&client{
	library:   ev.Java,
	framework: ev.Alpakka,
	turn:      beforeItsLibrary,
	messages: []Message{
		Says("Exception when polling from consumer, stopping actor", ev.ConsumerDied).
			like("Exception when polling from consumer, stopping actor: org.apache.kafka.common.KafkaException"),
		Says("Kafka commit is to be retried", ev.CommitDelayed).
			like("Kafka commit is to be retried, after=20 ms, commitsInProgress=1, cause=null"),
		Says("Kafka commit took longer than", ev.CommitDelayed).Take("warning`: <ms>").
			like("Kafka commit took longer than `commit-time-warning`: 4100 ms, commitsInProgress=1"),
		Says("Kafka commit failed after=", ev.CommitDelayed).unlessThrown().
			like("Kafka commit failed after=20 ms, commitsInProgress=0, exception=org.apache.kafka.common.KafkaException"),
		Throws("establish connection with kafkaBroker after", ev.BrokerUnreachable).
			like("Can't establish connection with kafkaBroker after 3 attempts"),
	},
	loopFrames: []string{"kafka.internal.KafkaConsumerActor."},
})
