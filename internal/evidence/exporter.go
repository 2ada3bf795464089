package evidence

// Exporter is the program whose metric names a lag history has. Empty means unknown.
type Exporter string

// The exporters that alerts can be written for.
const (
	KafkaExporter    Exporter = "kafka_exporter"
	KMinion          Exporter = "kminion"
	KafkaLagExporter Exporter = "kafka-lag-exporter"
	BurrowExporter   Exporter = "burrow"
	GroupExporter    Exporter = "prometheus-kafka-consumer-group-exporter"
	Redpanda         Exporter = "redpanda"
	ConfluentCloud   Exporter = "confluent-cloud"
)
