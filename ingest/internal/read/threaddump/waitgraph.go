package threaddump

import (
	"slices"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// linkWaiters sets WaitsFor. Lock addresses move with garbage collection, so
// they are joined within one dump only.
func linkWaiters(threads []*entry) {
	if !slices.ContainsFunc(threads, func(e *entry) bool { return e.wants != "" || e.ownerID != 0 || e.ownerName != "" }) {
		return
	}
	const several = -1
	holders, byID, byName := map[string]int{}, map[int64]int{}, map[string]int{}
	for i, thread := range threads {
		for _, lock := range thread.holds {
			if lock != thread.released && lock != thread.wants {
				holders[lock] = i
			}
		}
		if thread.ID != 0 {
			byID[thread.ID] = i
		}
		if _, taken := byName[thread.Name]; taken {
			byName[thread.Name] = several
		} else {
			byName[thread.Name] = i
		}
	}
	for i, thread := range threads {
		holder, found := byID[thread.ownerID]
		if !found && thread.wants != "" {
			holder, found = holders[thread.wants]
		}
		if !found && thread.ownerName != "" {
			holder, found = byName[thread.ownerName]
		}
		// A thread in Object.wait needs a notify, and not yet the monitor.
		awaitsNotify := thread.State != evidence.Blocked && len(thread.Frames) > 0 && isObjectWait(thread.Frames[0])
		if found && holder != several && holder != i && !awaitsNotify {
			thread.WaitsFor = evidence.Known(holder)
		}
	}
}

func isObjectWait(frame evidence.Frame) bool {
	return frame.Method == "java.lang.Object.wait" || frame.Method == "java.lang.Object.wait0" || frame.Method == "java.lang.Object.waitImpl"
}

// cycles finds the deadlocks. A thread waits for at most one other, so each
// walk ends, meets an earlier walk or closes a cycle.
func cycles(threads []evidence.Thread) [][]int {
	var found [][]int
	visited := make([]bool, len(threads))
	for start := range threads {
		var path []int
		next := evidence.Known(start)
		for ; next.Known && !visited[next.Value]; next = threads[next.Value].WaitsFor {
			visited[next.Value] = true
			path = append(path, next.Value)
		}
		if first := slices.Index(path, next.Value); next.Known && first >= 0 {
			found = append(found, path[first:])
		}
	}
	return found
}
