package who

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// serverCode follows "kafka." in the loggers and frames that only a broker has. The old Scala consumer
// shares the rest of kafka.server and kafka.network, and kafka-python has a logger kafka.coordinator.
var serverCode = []string{
	"server.Kafka", "server.Replica", "server.Broker", "server.Controller", "server.LogDir", "server.metadata.", "Kafka$",
	"coordinator.group.", "coordinator.transaction.", "coordinator.common.", "coordinator.Group", "cluster.Partition",
	"controller.", "log.", "raft.", "storage.internals.", "network.Processor", "network.Acceptor", "network.SocketServer",
}

// serverPrefixes start a broker's messages, in layouts without a logger too.
var serverPrefixes = []string{
	"[GroupCoordinator ", "[GroupMetadataManager ", "[Group Metadata Manager on", "[TransactionCoordinator ",
	"[KafkaServer id=", "[BrokerServer id=", "[Controller id=", "[RaftManager ", "[ReplicaManager ", "[ReplicaFetcher ",
	"[KafkaApi-", "[SocketServer ", "data-plane-kafka-", "kafka-request-handler-",
}

func isBrokerText(text string) bool {
	if slices.ContainsFunc(serverPrefixes, func(prefix string) bool { return strings.Contains(text, prefix) }) {
		return true
	}
	for before, after, found := strings.Cut(text, "kafka."); found; before, after, found = strings.Cut(after, "kafka.") {
		// Applications have packages such as com.shop.kafka.controller.
		isApaches := !strings.HasSuffix(before, ".") || strings.HasSuffix(before, "org.apache.")
		if isApaches && slices.ContainsFunc(serverCode, func(code string) bool { return strings.HasPrefix(after, code) }) {
			return true
		}
	}
	return false
}

// isBrokerThread also knows the first 15 characters of a name, which is what top shows.
func isBrokerThread(name string) bool {
	return strings.HasPrefix(name, "data-plane-kafk") || strings.HasPrefix(name, "kafka-request-h")
}

var ownID = regexp.MustCompile(`(?:\[GroupCoordinator (?:id=)?|Manager on Broker |\[(?:Kafka|Broker)Server id=|` +
	`\[(?:GroupMetadata|Replica)Manager broker(?:Id)?=|\[ReplicaFetcher replicaId=|\[KafkaApi-)(\d{1,9})\b`)

func brokerIDIn(text string) evidence.Maybe[int32] {
	firstLine, _, _ := strings.Cut(text, "\n")
	match := ownID.FindStringSubmatch(firstLine)
	if match == nil {
		return evidence.Maybe[int32]{}
	}
	id, _ := strconv.ParseInt(match[1], 10, 32)
	return evidence.Known(int32(id))
}

// markBrokerLine goes by the record alone, as people paste a broker's lines among a consumer's.
func markBrokerLine(e *evidence.Event, text string) {
	if e.Client == evidence.Broker || e.ClientID == "" && isBrokerText(text) {
		e.Role, e.BrokerID = evidence.RoleBroker, cmp.Or(e.BrokerID, brokerIDIn(text))
	}
}

// brokerStreams finds the logs that have a broker's line, each with its id if a line gives one.
func brokerStreams(set *evidence.Set, log *Log) map[string]evidence.Maybe[int32] {
	streams := map[string]evidence.Maybe[int32]{}
	for i := range set.Events {
		if e := &set.Events[i]; e.Role == evidence.RoleBroker {
			streams[e.Stream] = cmp.Or(streams[e.Stream], e.BrokerID)
		}
	}
	for _, record := range log.Records {
		if !streams[record.Stream].Known && isBrokerText(record.Text) {
			streams[record.Stream] = brokerIDIn(record.Text)
		}
	}
	return streams
}
