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

// Between is the time from one stack of a thread to a later one; 0 if unknown.
func Between(a, b Stack) time.Duration {
	if a.Elapsed.Known && b.Elapsed.Known {
		return max(b.Elapsed.Value-a.Elapsed.Value, 0)
	}
	if a.Dump.Exact() && b.Dump.Exact() {
		return b.Dump.At.Sub(a.Dump.At)
	}
	return 0
}

// CPUShare is the part of one core that a thread used across its stacks.
func CPUShare(stacks []Stack) evidence.Maybe[float64] {
	first, last := stacks[0], stacks[len(stacks)-1]
	if span := Between(first, last); span > 0 && first.CPU.Known && last.CPU.Known {
		return evidence.Known(float64(last.CPU.Value-first.CPU.Value) / float64(span))
	}
	return last.Thread.CPUShare
}

// Of gathers the stacks of several threads.
func Of(threads []*Thread) []Stack {
	var all []Stack
	for _, thread := range threads {
		all = append(all, thread.Stacks...)
	}
	return all
}

// Busy keeps the stacks in which the thread was in its handler.
func Busy(stacks []Stack) []Stack {
	return lists.Filter(stacks, func(s Stack) bool { return s.Doing == InHandler })
}

// Idle keeps the stacks in which the thread was waiting in poll.
func Idle(stacks []Stack) []Stack {
	return lists.Filter(stacks, func(s Stack) bool { return s.Doing == InPoll })
}

// CommonFrame is the deepest application frame that all the stacks share:
// the loop or call that the thread never left.
func CommonFrame(stacks []Stack) (evidence.Frame, bool) {
	if len(stacks) == 0 {
		return evidence.Frame{}, false
	}
	for _, frame := range stacks[0].Own {
		lacks := func(s Stack) bool {
			return !slices.ContainsFunc(s.Frames, func(f evidence.Frame) bool { return f.Method == frame.Method })
		}
		if !slices.ContainsFunc(stacks, lacks) {
			return frame, true
		}
	}
	return evidence.Frame{}, false
}

// HotFrame is the application frame that is most often on top, with the stacks that show it.
func HotFrame(stacks []Stack) (evidence.Frame, []Stack) {
	byMethod := map[string][]Stack{}
	var hottest evidence.Frame
	for _, stack := range stacks {
		for _, frame := range lists.First(stack.Own, 1) {
			byMethod[frame.Method] = append(byMethod[frame.Method], stack)
			if len(byMethod[frame.Method]) > len(byMethod[hottest.Method]) {
				hottest = frame
			}
		}
	}
	return hottest, byMethod[hottest.Method]
}

// UsualWait is what most of the stacks wait on.
func UsualWait(stacks []Stack) Wait {
	counts := map[Wait]int{}
	var usual Wait
	for _, stack := range stacks {
		if counts[stack.Wait]++; counts[stack.Wait] > counts[usual] {
			usual = stack.Wait
		}
	}
	return usual
}

// UsualDependency is what most of the stacks wait on, with those that show it.
func UsualDependency(stacks []Stack) (evidence.Dependency, []Stack) {
	showing := map[evidence.Dependency][]Stack{}
	var usual evidence.Dependency
	for _, stack := range stacks {
		dependency := stack.WaitsOn()
		if showing[dependency] = append(showing[dependency], stack); len(showing[dependency]) > len(showing[usual]) {
			usual = dependency
		}
	}
	return usual, showing[usual]
}

// Unchanged returns the last stacks of a thread that are all of one call, as far as its dumps can tell.
func Unchanged(stay []Stack) []Stack {
	last := stay[len(stay)-1]
	slack := time.Duration(0)
	if last.Wait == OnLock {
		slack = 5 * time.Millisecond // a blocked thread wakes now and then to try again
	}
	unchanged := func(s Stack) bool {
		sameFuture := last.Future != 0 && s.Future == last.Future
		return (sameFuture || last.CPU.Known && s.CPU.Known && last.CPU.Value-s.CPU.Value <= slack) && slices.Equal(s.Frames, last.Frames)
	}
	from := len(stay) - 1
	for from > 0 && unchanged(stay[from-1]) {
		from--
	}
	return stay[from:]
}

// UnchangedWords says how Unchanged knew, for a stack that it returned: "used no CPU at all in 40 s".
func (s Stack) UnchangedWords(span time.Duration) string {
	if s.Future != 0 {
		return "waited for one and the same future for " + human.Duration(span)
	}
	return "used no CPU at all in " + human.Duration(span)
}

// Holder is the thread that has the lock which this one waits for. The dump must name one.
func (s Stack) Holder() Stack { return stackOf(s.Dump, s.WaitsFor.Value) }
