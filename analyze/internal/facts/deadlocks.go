package facts

import (
	"slices"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Deadlock is a lock cycle in a dump.
type Deadlock struct {
	Cycle []Sighting
	// Caught lists the consumers' threads that are in the cycle or wait on it.
	Caught []*Thread
}

func (g *Group) noteDeadlocks(dump *evidence.ThreadDump, consumerThread func(index int) *Thread) {
	for _, cycle := range dump.Deadlocks {
		var deadlock Deadlock
		for _, i := range cycle {
			deadlock.Cycle = append(deadlock.Cycle, sight(dump, i))
		}
		for i := range dump.Threads {
			if thread := consumerThread(i); thread != nil && reaches(dump, i, cycle) {
				deadlock.Caught = append(deadlock.Caught, thread)
			}
		}
		g.Deadlocks = append(g.Deadlocks, deadlock)
	}
}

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
