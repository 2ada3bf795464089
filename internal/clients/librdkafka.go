package clients

import (
	"regexp"

	ev "github.com/lagmortem/lagmortem/internal/evidence"
)

// librdkafka, and its bindings: Confluent's for Python, Go, .NET and JavaScript, rust-rdkafka and kcat.
var _ = register(&client{
	library: ev.Librdkafka,

	traits: func(Version) Traits {
		return Traits{AssignsOnOwnThread: true, PollsOneRecord: true, ReturnsPollTimeout: true, SessionWithinPollLimit: true}
	},
	evenAssignment: always("Set partition.assignment.strategy to cooperative-sticky, which balances across topics. " +
		"Stop all members first, as it can't share a group with range; roundrobin can be rolled out one by one."),

	defaults: func(v Version, values map[string]int64) {
		values[MaxPollInterval], values[SessionTimeout], values[HeartbeatInterval] = 300_000, 45_000, 3000
		if v.Before(1, 7) {
			values[SessionTimeout] = 10_000
		}
	},
	most: map[string]int64{MaxPollInterval: 86_400_000, SessionTimeout: 3_600_000, HeartbeatInterval: 3_600_000},
	form: alwaysIn(propertiesForm("librdkafka configuration", "")),

	clientID: regexp.MustCompile(`^rdkafka(?:$|#)`),
})
