package evidence

import "time"

// ThreadDump is the threads of one process at one instant. One without a Runtime is a JVM's.
type ThreadDump struct {
	Origin
	Stamp
	Threads []Thread
	// Deadlocks lists each lock cycle as indexes into Threads, without the
	// threads that only wait on a cycle.
	Deadlocks [][]int
	// Partial marks threads that were pasted or picked, so that others may exist.
	// NoLocks marks a format that hides who holds them. Neither can rule a deadlock out.
	Partial, NoLocks bool
}

// ThreadState is a java.lang.Thread.State. Empty means that the dump has none.
type ThreadState string

// The states of a thread.
const (
	Runnable     ThreadState = "RUNNABLE"
	Blocked      ThreadState = "BLOCKED"
	Waiting      ThreadState = "WAITING"
	TimedWaiting ThreadState = "TIMED_WAITING"
)

// Thread is one thread in a dump.
type Thread struct {
	Name     string // not unique
	ID       int64  // Java's; 0 if unknown
	NativeID int64  // the operating system's; 0 if unknown
	Line     int
	State    ThreadState
	Virtual  bool
	CPU      Maybe[time.Duration] // since the thread started
	Elapsed  Maybe[time.Duration]
	// CPUShare is the part of one core that the thread used, where the tool measures it.
	CPUShare Maybe[float64]
	Frames   []Frame // top first; threads with equal stacks may share the slice
	// WaitsFor is the index of the thread that holds the lock that this one wants.
	WaitsFor Maybe[int]
	// Future is the identity hash of the future that it waits for, where the dump has one. A future serves one call.
	Future int64

	// Status is the runtime's own word for what the thread does: Go's "chan send", py-spy's "active+gil".
	Status string
	// Waited is how long it has been blocked, at least. Go states it in whole minutes.
	Waited Maybe[time.Duration]
	// Others counts the further threads with this very stack, where the dump lists them as one.
	Others    int
	CreatedBy Frame // the go statement that started a goroutine
}

// Frame is one call in a stack.
type Frame struct {
	Method   string // "com.shop.Handler.save", without module or lambda address
	Location string // "Handler.java:42", or outside the JVM the path as printed; may be empty
}

// GCPause is one stop of the whole JVM.
type GCPause struct {
	Origin
	Start    time.Time
	Uptime   Maybe[time.Duration] // at the start
	Duration time.Duration
	Full     bool
	// Stall marks ZGC's stop of the threads that allocate, while the others run on.
	Stall bool
	// CPUTime is the collector's user and system time, where logged.
	CPUTime Maybe[time.Duration]
	// Heap in bytes; 0 if unknown.
	HeapAfter, HeapSize int64
}

// GCCounter is one reading of a JVM's totals since it started.
type GCCounter struct {
	Origin
	Stamp
	Uptime Maybe[time.Duration]
	// Interval is the time since the reading before, where only the command says it.
	Interval    time.Duration
	Young, Full Maybe[int64]
	Time        time.Duration  // all pauses together
	OldUsed     Maybe[float64] // share of the old generation's capacity, 0 to 1
}
