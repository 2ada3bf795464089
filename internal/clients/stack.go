package clients

import (
	"slices"
	"strings"
	"sync"

	"github.com/lagmortem/lagmortem/internal/evidence"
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

// stage is a part of a consumer's work. Those that run inside another come before it,
// so the first that a stack shows is the one that it is in.
type stage int

const (
	inBackground stage = iota // a thread of the client's own
	inCallback                // the application's code, called from within a poll
	inCommit
	inCoordinatorSearch
	inJoin
	inPausedRetry // polls only to stay in the group
	inPoll
	inBackOff
	inHandler
	inLoop // between the others
	stages
)

var doings = [stages]Doing{
	inCallback: InHandler, inCommit: Committing, inCoordinatorSearch: SeekCoordinator, inJoin: JoiningGroup,
	inPausedRetry: BackingOff, inPoll: InPoll, inBackOff: BackingOff, inHandler: InHandler, inLoop: InPoll,
}

var stageFrames = sync.OnceValue(func() (frames [stages][]string) {
	for _, c := range all() {
		for s, endings := range c.frames {
			frames[s] = append(frames[s], endings...)
		}
	}
	return frames
})

// inKafkaLibrary spares most stacks the search through every client's frames.
func inKafkaLibrary(f evidence.Frame) bool {
	return strings.Contains(f.Method, "kafka") || strings.Contains(f.Method, "sarama") || strings.Contains(f.Method, "franz-go") ||
		strings.Contains(f.Location, "kafka/")
}

// DoingOf returns "" for a stack that does not show itself to be a consumer's,
// and tells whether it is a client's own background thread.
func DoingOf(frames []evidence.Frame) (doing Doing, background bool) {
	if !slices.ContainsFunc(frames, inKafkaLibrary) {
		return "", false
	}
	for s := range stages {
		if slices.ContainsFunc(frames, func(f evidence.Frame) bool { return showsStage(f, s) }) {
			return doings[s], s == inBackground
		}
	}
	return "", false
}

// showsStage goes by the file for Python, whose frames name no module.
func showsStage(frame evidence.Frame, s stage) bool {
	file, _, _ := strings.Cut(frame.Location, ":")
	return slices.ContainsFunc(stageFrames()[s], func(ending string) bool {
		return strings.HasSuffix(frame.Method, ending) || strings.HasSuffix(ending, ".py") && strings.HasSuffix(file, ending)
	})
}
