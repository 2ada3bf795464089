package clients

import (
	"cmp"
	"net"
	"net/url"
	"regexp"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"

	ev "github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/runtimes"
)

// Kafka Connect's sink tasks.
var _ = register(&client{
	library:   ev.Java,
	framework: ev.Connect,

	commits: CommitHabit{Interval: time.Minute, Key: "offset.flush.interval.ms", Always: true},
	evenAssignment: always("Set consumer.override.partition.assignment.strategy to " +
		"org.apache.kafka.clients.consumer.RoundRobinAssignor, which balances across topics, in the connector's configuration."),
	restart: restartTasks,

	form: alwaysIn(form{
		title: "connector configuration", language: "json", head: "{\n", foot: "}\n",
		prefix: "consumer.override.", line: `  "%s": "%d"`, separator: ",",
		caveat: "The worker needs connector.client.config.override.policy=All, the default from 3.0. " +
			`Otherwise put these in the worker's own properties, prefixed with "consumer.".`,
	}),
	keys:  []string{"offset.flush.interval.ms", "tasks.max"},
	ranks: map[string]rank{"consumer.": rankConsumer, "consumer.override.": rankOverride},
	groupKey: func(written map[string]string) (key, prefix string) {
		if _, isConnector := written["connector.class"]; isConnector {
			return "name", connectGroupPrefix
		}
		return "", ""
	},
	// A distributed worker is in a group of its own.
	keepsPlainKeys: func(written map[string]string) bool {
		_, distributed := written["offset.storage.topic"]
		return distributed
	},

	clientID: regexp.MustCompile(`^connector-consumer-`),
	pollsOn: func(thread string) bool {
		return strings.HasPrefix(thread, "task-thread-") || strings.Contains(thread, "|task-")
	},
	frames: map[stage][]string{
		inHandler: {"WorkerSinkTask.deliverMessages", "WorkerSinkTask.convertMessages", "WorkerSinkTask.commitOffsets"},
		inLoop:    {"WorkerSinkTask.execute"},
	},

	messages:    connectMessages,
	turn:        beforeItsLibrary,
	prefixes:    []string{"WorkerSinkTask{"},
	marks:       []string{"workersinktask"},
	threadMarks: []string{"task-thread-", "|task-"},
	wrote:       func(line Line) bool { return strings.Contains(line.First, "WorkerSinkTask{") },
	names: func(line Line, who *ev.Event) {
		if match := sinkTask.FindStringSubmatch(line.First); match != nil {
			who.Group, who.ClientID = connectGroupPrefix+match[1], "connector-consumer-"+match[1]+"-"+match[2]
		}
	},
	loopFrames:   []string{"WorkerSinkTask."},
	notConsumers: []string{"[Worker ", "WorkerCoordinator", "DistributedHerder"},
})

// connectGroupPrefix comes before a connector's name in that of its group.
const connectGroupPrefix = "connect-"

// OwnPartOfGroup is the part of a group's name that the user chose. For a connector, its threads are named after that.
func OwnPartOfGroup(group string) string {
	return cmp.Or(strings.TrimPrefix(group, connectGroupPrefix), group)
}

var workerThread = regexp.MustCompile(`^[A-Z][A-Za-z]+-connect-`)

// WithoutWorkerThread leaves the host of a Connect worker's thread, such as DistributedHerder-connect-app-1.
func WithoutWorkerThread(name string) string { return workerThread.ReplaceAllString(name, "") }

func restartTasks(group, worker string) runtimes.Advice {
	connector, named := strings.CutPrefix(group, connectGroupPrefix)
	if !named {
		connector = "NAME"
	}
	address := "http://" + net.JoinHostPort(cmp.Or(worker, "WORKER"), "8083") + "/connectors/" + url.PathEscape(connector) +
		"/restart?includeTasks=true&onlyFailed=true"
	return runtimes.Advice{
		Text:    "Restart the failed task; Connect does not by itself. The command assumes its default port.",
		Command: "curl -X POST " + shellescape.Quote(address),
	}
}

var sinkTask = regexp.MustCompile(`WorkerSinkTask\{id=([^}]+)-(\d+)\}`)

var connectMessages = []Message{
	routine("Joined group at generation").
		like("Joined group at generation 4 with protocol version 2 and got assignment: Assignment{error=0}"),
	Says("uncaught and unrecoverable exception", ev.ConsumerDied).Without("WorkerSourceTask").
		like("WorkerSinkTask{id=jdbc-0} Task threw an uncaught and unrecoverable exception"),
	Says("will not recover until manually restarted", ev.ConsumerDied).Without("WorkerSourceTask").
		like("WorkerSinkTask{id=jdbc-0} Task is being killed and will not recover until manually restarted"),
	Says("RetriableException from SinkTask", ev.HandlerFailed).
		like("WorkerSinkTask{id=jdbc-0} RetriableException from SinkTask:"),
	Says("records failed, remainingRetries", ev.HandlerFailed).
		like("Write of 500 records failed, remainingRetries=9"),
	Says("Commit of offsets timed out", ev.CommitDelayed).
		like("WorkerSinkTask{id=jdbc-0} Commit of offsets timed out"),
	Says("Commit of offsets threw an unexpected", ev.CommitDelayed).unlessThrown().
		like("WorkerSinkTask{id=jdbc-0} Commit of offsets threw an unexpected exception for sequence number 4: null"),
	Says("rewinding to last committed offsets", ev.HandlerFailed).unlessThrown().
		like("WorkerSinkTask{id=jdbc-0} Offset commit failed, rewinding to last committed offsets"),
	Says("Committing offsets", ev.Committed).With("WorkerSinkTask").With("sequence number").
		like("WorkerSinkTask{id=jdbc-0} Committing offsets asynchronously using sequence number 4: " +
			"{orders-0=OffsetAndMetadata{offset=74}}"),
	Throws("failed due to serialization error", ev.BadRecord).With("Kafka Connect").
		like("Converting byte[] to Kafka Connect data failed due to serialization error:"),
	Throws("Tolerance exceeded in error handler", ev.BadRecord).
		like("org.apache.kafka.connect.errors.ConnectException: Tolerance exceeded in error handler"),
}

// IsWorkersOwn recognises the consumers with which a Connect worker reads its own three topics. They never join their group.
func IsWorkersOwn(clientID, group string) bool {
	store, named := strings.CutPrefix(clientID, group+"-")
	return named && (store == "offsets" || store == "configs" || store == "statuses")
}
