package clients

import (
	"regexp"

	ev "github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/runtimes"
)

// kafka-python, and aiokafka, which began as a copy of it.
var _ = register(&client{
	library: ev.KafkaPython,
	runtime: runtimes.Python,

	evenAssignment: always("Pass partition_assignment_strategy=[RoundRobinPartitionAssignor], which balances across topics, " +
		"on every member."),

	defaults: func(v Version, values map[string]int64) {
		values[MaxPollRecords], values[MaxPollInterval], values[HeartbeatInterval] = 500, 300_000, 3000
		values[SessionTimeout] = 10_000
		if v.AtLeast(3) {
			values[SessionTimeout] = 45_000
		}
	},
	spellings: map[string]string{
		MaxPollRecords: "max_poll_records", MaxPollInterval: "max_poll_interval_ms", SessionTimeout: "session_timeout_ms",
		HeartbeatInterval: "heartbeat_interval_ms", RequestTimeout: "request_timeout_ms",
	},
	form: alwaysIn(form{title: "KafkaConsumer arguments", language: "python", line: "%s=%d,"}),

	clientID: regexp.MustCompile(`^(?:kafka-python-(\d+\.\d+\.\d+)|aiokafka-\d)`),
})
