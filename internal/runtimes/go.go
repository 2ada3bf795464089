package runtimes

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Go is the runtime of Go programs. A frame's Method is like "example.com/shop/orders.(*Handler).Save",
// and its Location like "/src/orders/handler.go:42".
var Go = &Runtime{
	ID: evidence.Go,
	Dump: Advice{
		Text:    "a goroutine dump, if the program serves net/http/pprof (SIGQUIT prints one too, but ends the process)",
		Command: "curl -s 'http://HOST:6060/debug/pprof/goroutine?debug=2' > goroutines.txt",
	},
	MoreMemory: Advice{Text: "Restart it with a higher container limit, and set GOMEMLIMIT a little below that."},
	FindLeak: Advice{
		Text:    "Find what fills the memory with a heap profile, if the program serves net/http/pprof.",
		Command: "go tool pprof -top http://HOST:6060/debug/pprof/heap",
	},
	trace:     regexp.MustCompile(`\bgoroutine \d+ \[|\w\.go:\d+\b|^panic: |\bruntime: out of memory|\b(?:dial|read|write) tcp \S+: `),
	isLibrary: isGoLibrary,
	waitOf:    goWait,
}

// goStandard are the top folders of the standard library that a consumer's stack may pass through.
var goStandard = strings.Fields(
	`bufio bytes compress context crypto database encoding fmt internal io log net os panic reflect regexp runtime sort strings sync syscall time`)

func isGoLibrary(frame evidence.Frame) bool {
	root, _, _ := strings.Cut(frame.Method, "/")
	if root == frame.Method {
		root, _, _ = strings.Cut(root, ".")
	}
	// A module's folder holds its version, with -trimpath too.
	return slices.Contains(goStandard, root) || holdsAny(frame.Location, "@v", "/vendor/")
}

func goWait(thread *evidence.Thread) Wait {
	const nearTop = 6
	frames := top(thread.Frames, nearTop)
	switch {
	case HasFrame(frames, "poll.runtime_pollWait"):
		return OnSocket
	case HasFrame(frames, "time.Sleep"):
		return Sleeping
	case HasFrame(frames, "Mutex).Lock", "Mutex).RLock", "Mutex).lockSlow"):
		return OnLock
	case HasFrame(frames, "runtime.chansend", "runtime.chanrecv", "runtime.selectgo"):
		return OnChannel
	case HasFrame(frames, "WaitGroup).Wait", "Cond).Wait", "runtime.gopark"):
		return Parked
	}
	// debug=2 hides the runtime's frames, so that a wait on a channel shows only in the state.
	if thread.State == evidence.Runnable {
		return Computing
	}
	return Parked
}
