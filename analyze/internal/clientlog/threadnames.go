package clientlog

import (
	"strings"

	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// HeartbeatPrefix begins the name of the Java client's heartbeat thread.
const HeartbeatPrefix = "kafka-coordinator-heartbeat-thread"

// IsHeartbeatThread also knows the name once a layout has cut it to its last 15 characters.
func IsHeartbeatThread(name string) bool {
	return strings.Contains(name, "heartbeat") || strings.Contains(name, "| ")
}

// IsBackgroundThread adds the new protocol's thread, whose name may be cut too.
func IsBackgroundThread(name string) bool {
	return IsHeartbeatThread(name) || strings.HasSuffix(name, "ckground_thread")
}

// SameThread matches a dump's thread name to a log's, which may be cut from the left.
func SameThread(inDump, logged string) bool {
	const shortestCut = 10 // a shorter ending, such as "-0-C-1", fits many threads
	cut := len(logged) >= shortestCut && strings.HasSuffix(inDump, logged)
	return inDump == logged || cut
}

// HeartbeatGroups names the groups that a JVM has joined.
func HeartbeatGroups(dump *evidence.ThreadDump) []string {
	var groups []string
	for i := range dump.Threads {
		if group, found := strings.CutPrefix(dump.Threads[i].Name, HeartbeatPrefix+" | "); found {
			groups = lists.WithName(groups, group)
		}
	}
	return groups
}
