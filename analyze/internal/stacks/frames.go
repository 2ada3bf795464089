package stacks

import (
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/runtimes"
)

// Doing is what a consumer's thread is busy with.
type Doing string

// What a consumer's thread can be doing.
const (
	InPoll          Doing = "waiting in poll"
	InHandler       Doing = "in the handler"
	BackingOff      Doing = "backing off"
	Committing      Doing = "committing"
	JoiningGroup    Doing = "joining the group"
	SeekCoordinator Doing = "looking for the coordinator"
)

// Wait is what the top of a stack waits on.
type Wait string

// The kinds of wait.
const (
	Computing Wait = "computing"
	OnSocket  Wait = "waiting on a socket"
	Sleeping  Wait = "sleeping"
	OnLock    Wait = "waiting for a lock"
	Parked    Wait = "waiting for another thread"
)

// activities are tried in order; the first whose frame is anywhere in the stack decides.
var activities = []struct {
	doing  Doing
	frames []string
}{
	{"", []string{"$HeartbeatThread.run", "ConsumerNetworkThread.run", "AbstractFetcherThread.doWork"}},
	{InHandler, []string{"StoreChangelogReader.restore", ".invokePartitionsRevoked", ".invokePartitionsAssigned",
		".invokePartitionsLost", ".parseRecord"}},
	{Committing, []string{"KafkaConsumer.commitSync", "ConsumerCoordinator.commitOffsetsSync"}},
	{SeekCoordinator, []string{".ensureCoordinatorReady", ".ensureCoordinatorKnown"}},
	{JoiningGroup, []string{".joinGroupIfNeeded", ".ensureActiveGroup"}},
	{BackingOff, []string{"ErrorHandlingUtils.retryBatch"}},
	{InPoll, []string{"KafkaConsumer.poll", "ConsumerIterator.makeNext"}},
	{BackingOff, []string{"ListenerUtils.stoppableSleep", "FailedRecordTracker.recovered", "FailedRecordTracker.skip"}},
	{InHandler, []string{"$ListenerConsumer.invokeListener", "StreamTask.process", "StreamTask.punctuate", "WorkerSinkTask.deliverMessages",
		"WorkerSinkTask.convertMessages", "WorkerSinkTask.commitOffsets"}},
	{InPoll, []string{"$ListenerConsumer.run", "StreamThread.runLoop", "WorkerSinkTask.execute"}},
}

// doingOf returns "" for a stack that does not show itself to be a consumer's.
func doingOf(frames []evidence.Frame) (doing Doing, background bool) {
	if !slices.ContainsFunc(frames, func(f evidence.Frame) bool { return strings.Contains(f.Method, "kafka.") }) {
		return "", false
	}
	for _, activity := range activities {
		if hasFrame(frames, activity.frames) {
			return activity.doing, activity.doing == ""
		}
	}
	return "", false
}

func hasFrame(frames []evidence.Frame, endings []string) bool {
	return slices.ContainsFunc(frames, func(frame evidence.Frame) bool {
		return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(frame.Method, ending) })
	})
}

// Native waits that a dump reports as RUNNABLE.
var socketFrames = []string{
	".socketRead0", ".socketWrite0", "Dispatcher.read0", "Dispatcher.write0", "Net.poll", "EPoll.wait", ".epollWait",
	"KQueue.poll", ".kevent0", ".poll0", "WEPoll.wait", ".connect0", ".socketConnect", ".lookupAllHostAddr",
	"NioSocketImpl.park", ".accept", ".socketAccept",
}

var sleepFrames = []string{"Thread.sleep", "Thread.sleep0", "Thread.sleepNanos", "Thread.sleepNanos0"}

var parkFrames = []string{"Unsafe.park", "Object.wait", "Object.wait0", "VirtualThread.park", "VirtualThread.parkNanos"}

func waitOf(thread *evidence.Thread) Wait {
	const nearTop = 6 // a virtual thread parks a few frames above its socket
	top := lists.First(thread.Frames, 1)
	parked := hasFrame(top, parkFrames)
	switch {
	case thread.State == evidence.Blocked || thread.WaitsFor.Known:
		return OnLock
	case hasFrame(top, socketFrames), parked && hasFrame(lists.First(thread.Frames, nearTop), socketFrames):
		return OnSocket
	case hasFrame(top, sleepFrames):
		return Sleeping
	case parked || thread.State == evidence.Waiting || thread.State == evidence.TimedWaiting:
		return Parked
	}
	return Computing
}

func isApplication(frame evidence.Frame) bool { return runtimes.JVM.IsApplication(frame) }

// TopApplicationFrame is the user's code that is nearest the top of a stack.
func TopApplicationFrame(frames []evidence.Frame) (evidence.Frame, bool) {
	if i := slices.IndexFunc(frames, isApplication); i >= 0 {
		return frames[i], true
	}
	return evidence.Frame{}, false
}

// ShortFrame drops a frame's package: "Handler.save".
func ShortFrame(method string) string {
	parts := strings.Split(method, ".")
	return strings.Join(parts[max(len(parts)-2, 0):], ".")
}
