package stacks

import (
	"slices"

	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/runtimes"
)

// reading is what the frames of a stack show, whichever thread has them.
type reading struct {
	doing        Doing
	background   bool   // it is a client's own thread
	hasOwn       bool   // some frame is the application's
	outermost    string // the method of the lowest such frame
	servesOthers bool
}

// readings reads each stack once. The threads of a pool share theirs, and so do the dumps of one file.
type readings map[stackKey]reading

type stackKey struct {
	top     *evidence.Frame
	depth   int
	runtime *runtimes.Runtime
}

func (r readings) of(dump *evidence.ThreadDump, thread *evidence.Thread) reading {
	if len(thread.Frames) == 0 {
		return reading{}
	}
	key := stackKey{&thread.Frames[0], len(thread.Frames), runtimeOf(dump)}
	read, known := r[key]
	if !known {
		read.doing, read.background = clients.DoingOf(thread.Frames)
		for _, frame := range slices.Backward(thread.Frames) {
			if key.runtime.IsApplication(frame) {
				read.hasOwn, read.outermost = true, frame.Method
				break
			}
		}
		read.servesOthers = key.runtime.ServesOthers(thread.Frames)
		r[key] = read
	}
	return read
}

// remembering is for a pattern that is tried on the same names in every dump.
func remembering[V any](of func(name string) V) func(name string) V {
	done := map[string]V{}
	return func(name string) V {
		value, known := done[name]
		if !known {
			value = of(name)
			done[name] = value
		}
		return value
	}
}
