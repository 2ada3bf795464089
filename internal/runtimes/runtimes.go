// Package runtimes knows what consumers run on, a file for each: which frames are the application's,
// what a stack waits on, and how to look inside a process without harming it.
package runtimes

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Runtime is what a consumer's process runs on.
type Runtime struct {
	ID evidence.Runtime

	// Dump shows where the process stands, and never ends it. Its Text completes "Get ...".
	Dump Advice
	// MoreMemory ends a shortage for now, FindLeak shows what fills the memory, and
	// ExitOnShortage keeps a process that lost its consumer from looking alive. The last may be empty.
	MoreMemory, FindLeak, ExitOnShortage Advice

	// trace matches text that only this runtime's errors and stack traces hold.
	trace *regexp.Regexp
	// isLibrary tells the frames of the runtime and of others' code from the user's own.
	isLibrary func(evidence.Frame) bool
	waitOf    func(*evidence.Thread) Wait
	// libraries are tried in order: a pool's wait for a connection first, then each before those that it is built on.
	libraries []library
	// servers mark the frames of web servers and schedulers.
	servers []string
}

// Advice is a step for the user.
type Advice struct {
	Text string
	// Command, if there is one, runs where the process does, and has PID for its id. SaveAs is the file for its output.
	Command, SaveAs string
}

// Wait is what the top of a stack waits on.
type Wait string

// The kinds of wait.
const (
	Computing Wait = "computing"
	OnSocket  Wait = "waiting on a socket"
	Sleeping  Wait = "sleeping"
	OnLock    Wait = "waiting for a lock"
	OnChannel Wait = "waiting on a channel"
	Parked    Wait = "waiting for another thread"
)

// Unknown stands for a runtime that the evidence does not show. Its advice is safe for any process:
// the signal that makes a JVM print its threads ends a Go, Python or Node program.
var Unknown = &Runtime{
	Dump: Advice{
		Text:    "stack dumps, with the tool for the consumer's language (this shows which it is, and harms no process)",
		Command: "ps -ww -o args= -p PID; ps -L -o tid,stat,pcpu,wchan:20,comm -p PID",
	},
	MoreMemory: Advice{Text: "Restart it with more memory (the container's limit, and the runtime's own if it has one)."},
	FindLeak:   Advice{Text: "Find what fills the memory with a heap profile. If it is fetched records, fetch fewer bytes at a time."},
	isLibrary:  func(evidence.Frame) bool { return true },
	waitOf:     func(*evidence.Thread) Wait { return "" },
}

// All are the runtimes that can be recognised.
var All = []*Runtime{JVM, Go, Python, Node}

// Of returns the runtime that the evidence names, or nil if it names none.
func Of(id evidence.Runtime) *Runtime {
	if i := slices.IndexFunc(All, func(r *Runtime) bool { return r.ID == id }); i >= 0 {
		return All[i]
	}
	return nil
}

// Recognise returns the runtime whose error or stack trace a text is from, or nil.
func Recognise(text string) *Runtime {
	for _, runtime := range All {
		if runtime.trace.MatchString(text) {
			return runtime
		}
	}
	return nil
}

// IsApplication reports whether a frame is the user's own: no library's, and not generated.
func (r *Runtime) IsApplication(frame evidence.Frame) bool { return !r.isLibrary(frame) }

// TopApplicationFrame is the user's code that is nearest the top of a stack.
func (r *Runtime) TopApplicationFrame(frames []evidence.Frame) (evidence.Frame, bool) {
	if i := slices.IndexFunc(frames, r.IsApplication); i >= 0 {
		return frames[i], true
	}
	return evidence.Frame{}, false
}

// WaitOf says what a thread waits on, or "" where its stack can't tell.
func (r *Runtime) WaitOf(thread *evidence.Thread) Wait { return r.waitOf(thread) }

// HasFrame reports whether the method of any frame ends in one of the endings.
func HasFrame(frames []evidence.Frame, endings ...string) bool {
	return slices.ContainsFunc(frames, func(frame evidence.Frame) bool {
		return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(frame.Method, ending) })
	})
}

func top(frames []evidence.Frame, count int) []evidence.Frame {
	return frames[:min(count, len(frames))]
}

func startsWithAny(text string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func holdsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
