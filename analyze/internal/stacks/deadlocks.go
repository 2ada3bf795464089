package stacks

import (
	"slices"

	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Deadlock is a lock cycle in a dump.
type Deadlock struct {
	Cycle []Stack
	// Caught lists the consumers' threads that are in the cycle or wait on it.
	Caught []*Thread
	// Inferred means that the dump names no holders, and that only Cycle's threads can have the locks.
	Inferred bool
}

// Holds reports whether a thread is in the cycle.
func (d Deadlock) Holds(thread *Thread) bool {
	return slices.ContainsFunc(thread.Stacks, func(s Stack) bool {
		return slices.ContainsFunc(d.Cycle, func(inCycle Stack) bool { return inCycle.Thread == s.Thread })
	})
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
	if inferred, found := inferDeadlock(dump, known); found {
		deadlocks = append(deadlocks, inferred)
	}
	return deadlocks
}

// inferDeadlock is for Go, which says how long a goroutine has waited for a lock and not who holds it. If goroutines
// have waited for a minute in different places, and none is in the middle of other work, nobody is left to release them.
func inferDeadlock(dump *evidence.ThreadDump, known *consumerThreads) (deadlock Deadlock, found bool) {
	if dump.Runtime != evidence.Go || dump.Partial {
		return deadlock, false
	}
	places := map[string]bool{}
	for i, thread := range lists.Pointers(dump.Threads) {
		switch s := stackOf(dump, i); {
		case len(s.Own) == 0:
		case s.Wait == OnLock && s.Waited.Value > 0:
			if consumer := known.threadAt(dump, i); consumer != nil {
				deadlock.Caught = append(deadlock.Caught, consumer)
			}
			if place := s.Own[0].Location; !places[place] {
				places[place], deadlock.Cycle = true, append(deadlock.Cycle, s)
			}
		case s.Wait != OnLock && s.Waited.Value > 0 && isMidCall(dump, thread):
			return Deadlock{}, false // it may hold the lock, and hang for a reason of its own
		}
	}
	deadlock.Inferred = true
	return deadlock, len(deadlock.Cycle) > 1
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
