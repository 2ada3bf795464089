package clients

import (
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

	clientID: regexp.MustCompile(`^connector-consumer-`),
	pollsOn: func(thread string) bool {
		return strings.HasPrefix(thread, "task-thread-") || strings.Contains(thread, "|task-")
	},
	frames: map[stage][]string{
		inHandler: {"WorkerSinkTask.deliverMessages", "WorkerSinkTask.convertMessages", "WorkerSinkTask.commitOffsets"},
		inLoop:    {"WorkerSinkTask.execute"},
	},
})

// connectGroupPrefix comes before a connector's name in that of its group.
const connectGroupPrefix = "connect-"

func restartTasks(group string) runtimes.Advice {
	connector, named := strings.CutPrefix(group, connectGroupPrefix)
	if !named {
		connector = "NAME"
	}
	address := "http://WORKER:8083/connectors/" + url.PathEscape(connector) + "/restart?includeTasks=true&onlyFailed=true"
	return runtimes.Advice{
		Text:    "Restart the failed task; Connect does not by itself.",
		Command: "curl -X POST " + shellescape.Quote(address),
	}
}
