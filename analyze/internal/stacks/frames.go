package stacks

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/runtimes"
)

// Doing is what a consumer's thread is busy with.
type Doing = clients.Doing

// What a consumer's thread can be doing.
const (
	InPoll          = clients.InPoll
	InHandler       = clients.InHandler
	BackingOff      = clients.BackingOff
	Committing      = clients.Committing
	JoiningGroup    = clients.JoiningGroup
	SeekCoordinator = clients.SeekCoordinator
	// InEventLoop says little: no stack shows whether a coroutine awaits records or its handler's calls.
	InEventLoop Doing = "idle in its event loop"
)

// Wait is what the top of a stack waits on.
type Wait = runtimes.Wait

// The kinds of wait.
const (
	Computing = runtimes.Computing
	OnSocket  = runtimes.OnSocket
	Sleeping  = runtimes.Sleeping
	OnLock    = runtimes.OnLock
	OnChannel = runtimes.OnChannel
	Parked    = runtimes.Parked
)

func runtimeOf(dump *evidence.ThreadDump) *runtimes.Runtime {
	return cmp.Or(runtimes.Of(dump.Runtime), runtimes.JVM)
}

var receiverMarks = strings.NewReplacer("(*", "", ")", "")

// ShortFrame drops a frame's package: "Handler.save".
func ShortFrame(method string) string {
	parts := strings.Split(receiverMarks.Replace(method[strings.LastIndexByte(method, '/')+1:]), ".")
	return strings.Join(parts[max(len(parts)-2, 0):], ".")
}

// wrapperLike matches the names of the helpers that many callers share.
var wrapperLike = regexp.MustCompile(`(?i)(?:^|\.)_?(?:get|post|put|call|request|execute|send|fetch|do|query|invoke)$`)

// CallerOfWrapper returns the one caller that stacks have for a frame whose own name says nothing, or "".
func CallerOfWrapper(sampled []Stack, frame evidence.Frame) string {
	callers := lists.Distinct(sampled, func(s Stack) string {
		if at := slices.IndexFunc(s.Own, func(f evidence.Frame) bool { return f.Method == frame.Method }); at >= 0 && at+1 < len(s.Own) {
			return s.Own[at+1].Method
		}
		return ""
	})
	if len(callers) != 1 || !wrapperLike.MatchString(frame.Method) {
		return ""
	}
	return callers[0]
}
