package clientlog

import "strings"

// IsHeartbeatThread also knows the name once a layout has cut it to its last 15 characters.
func IsHeartbeatThread(name string) bool {
	return strings.Contains(name, "heartbeat") || strings.Contains(name, "| ")
}

// IsBackgroundThread adds the new protocol's thread, whose name may be cut too.
func IsBackgroundThread(name string) bool {
	return IsHeartbeatThread(name) || strings.HasSuffix(name, "ckground_thread")
}
