package threaddump

import (
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// entry is a thread while it is being read, with what it says about locks.
type entry struct {
	evidence.Thread
	stack []uint32 // indexes into the builder's frames
	holds []string
	// released is the monitor that Object.wait gave up, which is still listed as locked.
	released string
	wants    string
	// The holder of the wanted lock, where the dump names it.
	ownerID   int64
	ownerName string
	// status is what the header says, for dumps that have no state line.
	status evidence.ThreadState
	// guessState marks a thread whose state only its top frame can tell.
	guessState bool
}

func (e *entry) settleState() {
	if e.State != "" || len(e.Frames) == 0 {
		return // the JVM's own threads say "runnable" even when idle
	}
	e.State = e.status
	if state := stateOfTopFrame(e.Frames[0].Method); state != "" && (e.guessState || e.status == evidence.Waiting) {
		e.State = state
	}
}

func stateOfTopFrame(method string) evidence.ThreadState {
	switch {
	case strings.HasPrefix(method, "java.lang.Thread.sleep"), method == "java.lang.VirtualThread.parkNanos":
		return evidence.TimedWaiting
	case strings.HasPrefix(method, "java.lang.Object.wait"), strings.HasSuffix(method, ".Unsafe.park"),
		method == "java.lang.VirtualThread.park":
		return evidence.Waiting
	}
	return ""
}

var states = []evidence.ThreadState{evidence.Runnable, evidence.Blocked, evidence.Waiting, evidence.TimedWaiting}

func threadState(name string) evidence.ThreadState {
	if i := slices.Index(states, evidence.ThreadState(strings.ToUpper(name))); i >= 0 {
		return states[i]
	}
	return ""
}
