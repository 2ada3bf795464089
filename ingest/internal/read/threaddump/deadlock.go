package threaddump

import (
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// The JVM ends a dump with its own account of each deadlock, which people also paste alone:
//
//	"worker-1":
//	  waiting to lock monitor 0x7f (object 0x76, a java.lang.Object),
//	  which is held by "worker-2"

const heldBy = `which is held by "`

// reportsWait reports whether a thread's entry in such an account starts at a line.
func reportsWait(lines []string, index int) bool {
	if line := lines[index]; !strings.HasPrefix(line, `"`) || !strings.HasSuffix(line, `":`) {
		return false
	}
	next := nextLine(lines, index)
	return strings.HasPrefix(next, "waiting to lock ") || strings.HasPrefix(next, "waiting for ownable synchronizer")
}

// readWaiter reads a thread's name in the account. One that the dump lacks is
// added, and gets the stack that the account may go on to give.
func (r *textReader) readWaiter(index int) {
	r.waiter, r.thread = strings.TrimSuffix(r.lines[index][1:], `":`), nil
	known := r.named[r.waiter]
	switch {
	case len(known) == 0 && reportsWait(r.lines, index):
		if len(r.entries) == 0 {
			r.startDump(index, true)
		}
		thread := evidence.Thread{Name: r.waiter, State: evidence.Blocked, Line: r.part.FirstLine + index}
		if strings.Contains(nextLine(r.lines, index), "ownable synchronizer") {
			thread.State = evidence.Waiting
		}
		r.named[r.waiter] = []*entry{r.add(&entry{Thread: thread, wants: "a lock that the JVM reports"})}
	case len(known) == 1 && len(known[0].stack) == 0 && startsBody(nextLine(r.lines, index)):
		r.thread, r.interrupted = known[0], false
	}
}

// noteReportedWait keeps an edge from the account, as without -l nothing else names the holder of a ReentrantLock.
func (r *textReader) noteReportedWait(holder string) {
	waiters := slices.DeleteFunc(r.named[r.waiter], func(thread *entry) bool { return thread.wants == "" })
	if r.named[r.waiter] = waiters; len(waiters) == 1 {
		waiters[0].ownerName = holder
	}
}
