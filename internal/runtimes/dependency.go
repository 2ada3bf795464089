package runtimes

import (
	"regexp"
	"slices"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// library is code that a handler waits in, and what that waits on.
type library struct {
	kind evidence.DependencyKind
	name string
	// marks are parts of its frames' methods or, where a method names no package, of their paths.
	marks []string
}

func (l library) holds(frame evidence.Frame) bool {
	return holdsAny(frame.Method, l.marks...) || holdsAny(frame.Location, l.marks...)
}

// plainWaits name a wait in no known library.
var plainWaits = map[Wait]evidence.DependencyKind{
	OnSocket: evidence.OnSocket, OnLock: evidence.OnLock, OnChannel: evidence.OnChannel, Sleeping: evidence.OnSleep,
}

// ownPool matches the method by which an application takes something from a pool that it wrote itself.
var ownPool = regexp.MustCompile(`(?i)pool\)?\.(?:borrow|acquire|lease|checkout|take|get)\w*$`)

// DependencyOf says what a thread waits on, by the libraries that the application's innermost frame called.
// It is empty for a thread that computes, or waits for no more than another thread.
func (r *Runtime) DependencyOf(thread *evidence.Thread) evidence.Dependency {
	wait, called := r.WaitOf(thread), thread.Frames
	if wait == Computing {
		return evidence.Dependency{}
	}
	if own := slices.IndexFunc(called, r.IsApplication); own >= 0 {
		if wait != OnSocket && ownPool.MatchString(called[own].Method) {
			return evidence.Dependency{Kind: evidence.OnConnectionPool}
		}
		called = called[:own]
	}
	for _, l := range r.libraries {
		// Between two tries a driver sleeps, and waits on nothing.
		if slices.ContainsFunc(called, l.holds) && (wait != Sleeping || l.kind == evidence.OnSleep) {
			return evidence.Dependency{Kind: l.kind, Name: l.name}
		}
	}
	return evidence.Dependency{Kind: plainWaits[wait]}
}

// ServesOthers reports whether a stack is that of a request being served, or of a scheduled job.
func (r *Runtime) ServesOthers(frames []evidence.Frame) bool {
	return slices.ContainsFunc(frames, library{marks: r.servers}.holds)
}

func on(kind evidence.DependencyKind, name string, marks ...string) library {
	return library{kind, name, marks}
}
