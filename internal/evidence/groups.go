package evidence

import (
	"maps"
	"slices"
	"strings"
)

// HeartbeatThread starts the name of the thread that a Java consumer has for each group that it joined.
const HeartbeatThread = "kafka-coordinator-heartbeat-thread"

// Groups names the groups that a JVM has joined.
func (d *ThreadDump) Groups() []string {
	var groups []string
	for i := range d.Threads {
		if group, found := strings.CutPrefix(d.Threads[i].Name, HeartbeatThread+" | "); found && !slices.Contains(groups, group) {
			groups = append(groups, group)
		}
	}
	if !d.hasThread("DistributedHerder-") {
		return groups
	}
	// A Connect worker sends heartbeats to a group of its own, which consumes nothing.
	return slices.DeleteFunc(groups, func(group string) bool { return !d.hasThread("task-thread-" + strings.TrimPrefix(group, "connect-")) })
}

func (d *ThreadDump) hasThread(prefix string) bool {
	return slices.ContainsFunc(d.Threads, func(t Thread) bool { return strings.HasPrefix(t.Name, prefix) })
}

// Groups lists every group that the evidence names, in order.
func (s *Set) Groups() []string {
	names := map[string]bool{}
	for _, snapshot := range s.AllSnapshots {
		names[snapshot.Group] = true
	}
	for i := range s.Totals {
		names[s.Totals[i].Group] = true
	}
	for i := range s.Events {
		names[s.Events[i].Group] = true
	}
	for i := range s.Settings {
		names[s.Settings[i].Group()] = true
	}
	for i := range s.Dumps {
		for _, group := range s.Dumps[i].Groups() {
			names[group] = true
		}
	}
	delete(names, "")
	return slices.Sorted(maps.Keys(names))
}
