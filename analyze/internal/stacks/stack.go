package stacks

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/runtimes"
)

// Stack is a thread in one dump.
type Stack struct {
	*evidence.Thread
	Dump  *evidence.ThreadDump
	Doing Doing
	Wait  Wait
	// Own holds the frames of the user's code, innermost first.
	Own []evidence.Frame
}

func stackOf(dump *evidence.ThreadDump, index int) Stack {
	thread, runtime := &dump.Threads[index], runtimeOf(dump)
	s := Stack{Thread: thread, Dump: dump, Wait: runtime.WaitOf(thread), Own: lists.Filter(thread.Frames, runtime.IsApplication)}
	doing, _ := clients.DoingOf(thread.Frames)
	switch s.Doing = cmp.Or(doing, InHandler); {
	case s.Doing != InHandler:
	case slices.ContainsFunc(lists.First(s.Frames, 2), isEventLoops):
		s.Doing = InEventLoop
	case s.awaitsRecords():
		s.Doing = InPoll
	}
	return s
}

func isEventLoops(f evidence.Frame) bool { return strings.Contains(f.Location, "asyncio/") }

// BlocksEventLoop reports whether the handler runs on an event loop, which can do nothing else meanwhile.
func (s Stack) BlocksEventLoop() bool {
	return s.Doing == InHandler && slices.ContainsFunc(s.Frames, isEventLoops)
}

// awaitsRecords spots a poll that no library's frame shows: a receive from the client's channel, or a call into C.
func (s Stack) awaitsRecords() bool {
	if len(s.Own) == 0 {
		return false
	}
	switch s.Dump.Runtime {
	case evidence.Go:
		return s.Wait == OnChannel && s.Status != "chan send" && len(s.Own) == 1 && s.Frames[0] == s.Own[0]
	case evidence.Python:
		return s.Frames[0] == s.Own[0] && s.Wait != Computing && !s.runsHandler() && loopLike.MatchString(s.Own[0].Method)
	}
	return false
}

// loopLike matches what people call the function that polls. A sleep or a driver's call into C looks the same as a poll.
var loopLike = regexp.MustCompile(`(?i)<module>|main|run|consum|poll|loop|listen|start|serve|work`)

// handlerLike matches what people call the functions that take a record.
var handlerLike = regexp.MustCompile(`(?i)handle|process|on_?message|on_?record|on_?event`)

// runsHandler goes by the names of the application's frames.
func (s Stack) runsHandler() bool {
	return slices.ContainsFunc(s.Own, func(f evidence.Frame) bool { return handlerLike.MatchString(ShortFrame(f.Method)) })
}

// WaitsOn is what the thread waits on; empty if it computes, or that can't be told.
func (s Stack) WaitsOn() evidence.Dependency { return runtimeOf(s.Dump).DependencyOf(s.Thread) }

// Path names the way through the user's code, from its outermost frame to its innermost.
func (s Stack) Path() string {
	inner, outer := ShortFrame(s.Own[0].Method), ShortFrame(s.Own[len(s.Own)-1].Method)
	if inner == outer {
		return inner
	}
	return outer + " → " + inner
}

// Quote shows the top of the stack and the application's frames below it.
func (s Stack) Quote() cite.Quote {
	const topFrames, ownFrames = 2, 3
	lines := []string{strings.TrimSpace(fmt.Sprintf(`"%s" %s`, s.Name, cmp.Or(s.Status, string(s.State))))}
	if s.CPU.Known {
		lines[0] += fmt.Sprintf(" cpu=%.2fms", float64(s.CPU.Value)/float64(time.Millisecond))
	}
	if s.Waited.Known {
		lines[0] += ", for " + human.Duration(s.Waited.Value)
	}
	own, skipped := 0, false
	for i, frame := range s.Frames {
		polls := runtimes.HasFrame(s.Frames[i:i+1], ".KafkaConsumer.poll", "ConsumerIterator.makeNext")
		worthShowing := polls || slices.Contains(s.Own, frame)
		telling := own < ownFrames && worthShowing
		if i >= topFrames && !telling {
			skipped = true
			continue
		}
		if skipped {
			lines, skipped = append(lines, "    ..."), false
		}
		if telling {
			own++
		}
		lines = append(lines, fmt.Sprintf("    at %s(%s)", frame.Method, frame.Location))
	}
	return cite.Quote{File: s.Dump.File, Line: s.Line, Text: strings.Join(lines, "\n"), Kind: evidence.KindThreadDump}
}

// Holder is the thread that has the lock which this one waits for. The dump must name one.
func (s Stack) Holder() Stack { return stackOf(s.Dump, s.WaitsFor.Value) }
