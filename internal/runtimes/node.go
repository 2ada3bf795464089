package runtimes

import (
	"regexp"
	"strings"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Node is Node.js. A frame's Method is like "Handler.save", and its Location like "/srv/shop/handler.js:42:7".
var Node = &Runtime{
	ID: evidence.Node,
	// SIGUSR2 writes a report only under --report-on-signal, and otherwise ends the process.
	Dump: Advice{
		Text:    "the event loop's stack (type pause, bt and cont; this opens a debugger's port on 127.0.0.1 until the next restart)",
		Command: "grep -q '^node' /proc/PID/comm && node inspect -p PID",
	},
	MoreMemory: Advice{Text: "Restart it with more memory (--max-old-space-size, and the container's limit)."},
	FindLeak:   Advice{Text: "Find what fills the memory: run with --heapsnapshot-near-heap-limit=1, and open the snapshot."},
	trace:      regexp.MustCompile(`\bnode:internal/|/node_modules/|\.[cm]?[jt]s:\d+:\d+|JavaScript heap out of memory`),
	isLibrary: func(frame evidence.Frame) bool {
		builtIn := frame.Location == "<anonymous>" || strings.HasPrefix(frame.Location, "node:")
		return builtIn || strings.Contains(frame.Location, "/node_modules/")
	},
	waitOf: nodeWait,
}

// nodeWait can tell little: a handler that awaits is on no stack, so any stack is code that holds the event loop.
func nodeWait(thread *evidence.Thread) Wait {
	if len(thread.Frames) == 0 {
		return ""
	}
	return Computing
}
