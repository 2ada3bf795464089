package stacks

import (
	"slices"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Deadlock is a lock cycle in a dump.
type Deadlock struct {
	Cycle []Stack
	// Caught lists the consumers' threads that are in the cycle or wait on it.
	Caught []*Thread
}

func deadlocksIn(dump *evidence.ThreadDump, known *consumerThreads) []Deadlock {
	var deadlocks []Deadlock
	for _, cycle := range dump.Deadlocks {
		var deadlock Deadlock
		for _, i := range cycle {
			deadlock.Cycle = append(deadlock.Cycle, stackOf(dump, i))
		}
		for i := range dump.Threads {
			if thread := known.threadAt(dump, i); thread != nil && reaches(dump, i, cycle) {
				deadlock.Caught = append(deadlock.Caught, thread)
			}
		}
		deadlocks = append(deadlocks, deadlock)
	}
	return deadlocks
}

// reaches reports whether a thread is in a cycle, or waits on it through the holders of locks.
func reaches(dump *evidence.ThreadDump, from int, cycle []int) bool {
	for range dump.Threads {
		if slices.Contains(cycle, from) {
			return true
		}
		if !dump.Threads[from].WaitsFor.Known {
			return false
		}
		from = dump.Threads[from].WaitsFor.Value
	}
	return false
}
