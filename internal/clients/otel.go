package clients

import (
	"regexp"
	"strings"
	"time"

	ev "github.com/lagmortem/lagmortem/internal/evidence"
)

// The OpenTelemetry collector's Kafka receiver, as it is on franz-go.
var _ = register(&client{
	library:   ev.FranzGo,
	framework: ev.OTelCollector,
	name:      "the OpenTelemetry collector",

	commits: CommitHabit{Interval: time.Second, Key: "autocommit.interval"},
	evenAssignment: always("Put cooperative-sticky, the default, which balances across topics, first in the receiver's " +
		"group_rebalance_strategies on every collector. In a rolling restart, keep the present strategy second."),

	defaults:       fixed(map[string]int64{SessionTimeout: 10_000}),
	spellings:      map[string]string{SessionTimeout: "session_timeout", HeartbeatInterval: "heartbeat_interval"},
	localSpellings: true,
	form: alwaysIn(form{
		title: "collector configuration", language: "yaml", head: "receivers:\n  kafka:\n", line: "    %s: %ds",
		inSeconds: true,
	}),

	clientID: regexp.MustCompile(`^otel-collector$`),

	messages: otelMessages,
	wrote:    func(line Line) bool { return strings.Contains(line.Text, "kafkareceiver") },
})

var otelMessages = []Message{
	Says("Backing off due to error from the next consumer", ev.HandlerFailed, ev.BackPressure).
		like(`Backing off due to error from the next consumer. {"topic": "spans", "partition": 3, "error": "sending queue is full"}`),
	Says("skipping due to message_marking config", ev.RecordSkipped).
		like(`failed to consume message, skipping due to message_marking config {"topic": "spans", "partition": 3, "offset": 74}`),
	Says("rewinding partition to retry failed record", ev.HandlerFailed).
		like(`rewinding partition to retry failed record on next poll {"topic": "spans", "partition": 3, "offset": 74}`),
	// The record is never tried again, and its partition waits behind it.
	Says("pausing partition due to permanent processing error", ev.BadRecord, ev.Paused).
		like(`pausing partition due to permanent processing error, partition will remain paused until rebalance {"offset": 74}`),
	Says("pausing partition due to processing error", ev.HandlerFailed, ev.Paused).
		like(`pausing partition due to processing error (no backoff configured), partition will remain paused until rebalance`),
}
