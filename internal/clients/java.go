package clients

import (
	"maps"
	"regexp"

	ev "github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/runtimes"
)

// java is Kafka's own consumer, from 0.9 to 4.x, on both group protocols.
var java = register(&client{
	library: ev.Java,
	name:    "the Java client",
	runtime: runtimes.JVM,

	traits: func(v Version) Traits {
		return Traits{
			HeartbeatsStopInHandler: v.Before(0, 10, 1), // KIP-62 brought the heartbeat thread
			WarnsOfPollTimeout:      v.AtLeast(3),
			MayLeaveSilently:        !v.AtLeast(3),
			LeavesOnHeartbeatThread: true,
			JoinsOnPollThread:       true,
			RepeatsRebalanceNotice:  true,
			RequestOutlastsLimits:   v.Before(2),
			PollGapMetric:           "time-between-poll-max",
		}
	},
	evenAssignment: javaEvenAssignment,

	defaults: javaDefaults,
	form:     alwaysIn(propertiesForm("consumer.properties", "")),

	clientID: regexp.MustCompile(`^consumer-(?:.+-)?\d+$`),
	frames: map[stage][]string{
		inBackground:        {"$HeartbeatThread.run", "ConsumerNetworkThread.run"},
		inCallback:          {".invokePartitionsRevoked", ".invokePartitionsAssigned", ".invokePartitionsLost", ".parseRecord"},
		inCommit:            {"KafkaConsumer.commitSync", "ConsumerCoordinator.commitOffsetsSync"},
		inCoordinatorSearch: {".ensureCoordinatorReady", ".ensureCoordinatorKnown"},
		inJoin:              {".joinGroupIfNeeded", ".ensureActiveGroup"},
		inPoll:              {"KafkaConsumer.poll"},
	},
})

func javaDefaults(v Version, values map[string]int64) {
	maps.Copy(values, map[string]int64{
		MaxPollRecords: 500, MaxPollInterval: 300_000, SessionTimeout: 45_000, HeartbeatInterval: 3000, RequestTimeout: 30_000,
	})
	if v.Before(3) {
		values[SessionTimeout] = 10_000
	}
	if v.Before(2) {
		values[RequestTimeout] = 305_000
	}
	if v.Before(0, 10, 1) {
		values[MaxPollRecords], values[SessionTimeout], values[RequestTimeout] = Unlimited, 30_000, 40_000
		delete(values, MaxPollInterval)
	}
	if v.Before(0, 10) {
		delete(values, MaxPollRecords)
	}
}

func javaEvenAssignment(p Profile) string {
	const set = "Set partition.assignment.strategy to org.apache.kafka.clients.consumer."
	// Members need an assignor in common. From 3.0 the default list holds the cooperative one too.
	if p.Version.Before(3) {
		return set + "RoundRobinAssignor, which balances across topics, on every member. " +
			"In a rolling restart, keep RangeAssignor second in the list."
	}
	return set + "CooperativeStickyAssignor, which balances across topics, on every member."
}
