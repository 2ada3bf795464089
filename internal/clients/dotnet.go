package clients

import (
	"strings"

	ev "github.com/lagmortem/lagmortem/internal/evidence"
)

// Confluent's .NET client. Its log lines are librdkafka's, so only its exceptions show it.
var _ = register(&client{
	library:   ev.Librdkafka,
	framework: ev.DotNet,
	name:      "Confluent.Kafka",

	evenAssignment: always("Set PartitionAssignmentStrategy to CooperativeSticky, which balances across topics. " +
		"Stop all members first, as it can't share a group with Range; RoundRobin can be rolled out one by one."),

	spellings: map[string]string{
		MaxPollInterval: "MaxPollIntervalMs", SessionTimeout: "SessionTimeoutMs", HeartbeatInterval: "HeartbeatIntervalMs",
	},
	form: alwaysIn(form{title: "ConsumerConfig", language: "csharp", line: "%s = %d,"}),

	wrote:      func(line Line) bool { return strings.Contains(line.Body, "Confluent.Kafka.") },
	loopFrames: []string{"Confluent.Kafka.Consumer"},
})
