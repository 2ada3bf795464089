package facts

import (
	"strings"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

const heartbeatPrefix = "kafka-coordinator-heartbeat-thread"

// isHeartbeatThread also knows the name once a layout has cut it to its last 15 characters.
func isHeartbeatThread(name string) bool {
	return strings.Contains(name, "heartbeat") || strings.Contains(name, "| ")
}

// isBackgroundThread adds the new protocol's thread, whose name may be cut too.
func isBackgroundThread(name string) bool {
	return isHeartbeatThread(name) || strings.HasSuffix(name, "ckground_thread")
}

// sameThread matches a dump's thread name to a log's, which may be cut from the left.
func sameThread(inDump, logged string) bool {
	const shortestCut = 10
	return inDump == logged || len(logged) >= shortestCut && strings.HasSuffix(inDump, logged)
}

// heartbeatGroups names the groups that a JVM has joined.
func heartbeatGroups(dump *evidence.ThreadDump) []string {
	var groups []string
	for i := range dump.Threads {
		if group, found := strings.CutPrefix(dump.Threads[i].Name, heartbeatPrefix+" | "); found {
			groups = withName(groups, group)
		}
	}
	return groups
}
