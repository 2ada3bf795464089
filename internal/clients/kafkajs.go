package clients

import (
	"regexp"

	ev "github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/runtimes"
)

// KafkaJS.
var _ = register(&client{
	library: ev.KafkaJS,
	name:    "KafkaJS",
	runtime: runtimes.Node,

	traits: func(Version) Traits {
		return Traits{HeartbeatsStopInHandler: true, KeepAlive: "Call heartbeat() during a long handler or batch"}
	},
	commits: CommitHabit{Interval: everyFiveSeconds.Interval, Key: everyFiveSeconds.Key, EachBatch: true},
	evenAssignment: always("Remove any partitionAssigners option: KafkaJS's own round-robin assigner balances across topics. " +
		"Every member must subscribe to the same topics."),

	defaults:  fixed(map[string]int64{SessionTimeout: 30_000, HeartbeatInterval: 3000}),
	spellings: map[string]string{SessionTimeout: "sessionTimeout", HeartbeatInterval: "heartbeatInterval"},
	form:      alwaysIn(form{title: "kafka.consumer() options", language: "javascript", line: "%s: %d,"}),

	clientID: regexp.MustCompile(`^kafkajs$`),
})
