package clients

import ev "github.com/lagmortem/lagmortem/internal/evidence"

// Logstash's Kafka input, which logs the Java client's lines as they are.
var _ = register(&client{
	library:   ev.Java,
	framework: ev.Logstash,
	turn:      beforeItsLibrary,
	messages: []Message{
		Says("Unable to poll Kafka consumer", ev.OtherError).unlessThrown().
			like("Unable to poll Kafka consumer {:kafka_error_message=>#<Java::OrgApacheKafkaCommon::KafkaException>, :cause=>nil}"),
		Says("consumer with same group.instance.id has connected", ev.InstanceFenced).
			like("Another consumer with same group.instance.id has connected"),
	},
})
