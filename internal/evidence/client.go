package evidence

// Client is a family of Kafka client. Empty means unknown.
type Client string

// The client families.
const (
	Java        Client = "java"
	Scala       Client = "scala" // the ZooKeeper-based consumer
	Librdkafka  Client = "librdkafka"
	KafkaPython Client = "kafka-python"
	AIOKafka    Client = "aiokafka"
	KafkaJS     Client = "kafkajs"
	Sarama      Client = "sarama"
	FranzGo     Client = "franz-go"
	KafkaGo     Client = "kafka-go"
	RubyKafka   Client = "ruby-kafka"
	Broker      Client = "broker" // the group coordinator's side
)

// Framework is what drives a client library, or binds it to another language. Empty means none, or unknown.
type Framework string

// The frameworks.
const (
	Spring  Framework = "spring"
	Streams Framework = "streams"
	Connect Framework = "connect"

	Alpakka          Framework = "alpakka"
	Flink            Framework = "flink"
	Logstash         Framework = "logstash"
	MirrorMaker      Framework = "mirrormaker"
	ParallelConsumer Framework = "parallel-consumer"
	Reactor          Framework = "reactor-kafka"
	SmallRye         Framework = "smallrye"
	Spark            Framework = "spark"

	ConfluentJS   Framework = "confluent-js"
	DotNet        Framework = "dotnet"
	Karafka       Framework = "karafka"
	ClickHouse    Framework = "clickhouse"
	OTelCollector Framework = "otel-collector"
)
