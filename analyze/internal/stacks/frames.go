package stacks

import (
	"cmp"
	"strings"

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
