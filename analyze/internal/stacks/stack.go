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
	"github.com/lagmortem/lagmortem/internal/runtimes"
)

// Stack is a thread in one dump.
type Stack struct {
	*evidence.Thread
	Dump  *evidence.ThreadDump
	Doing Doing
	Wait  Wait
}

func stackOf(dump *evidence.ThreadDump, index int) Stack {
	thread := &dump.Threads[index]
	doing, _ := clients.DoingOf(thread.Frames)
	return Stack{Thread: thread, Dump: dump, Doing: cmp.Or(doing, InHandler), Wait: runtimes.JVM.WaitOf(thread)}
}

// Quote shows the top of the stack and the application's frames below it.
func (s Stack) Quote() cite.Quote {
	const topFrames, ownFrames = 2, 3
	lines := []string{strings.TrimSpace(fmt.Sprintf(`"%s" %s`, s.Name, s.State))}
	if s.CPU.Known {
		lines[0] += fmt.Sprintf(" cpu=%.2fms", float64(s.CPU.Value)/float64(time.Millisecond))
	}
	own, skipped := 0, false
	for i, frame := range s.Frames {
		polls := runtimes.HasFrame(s.Frames[i:i+1], ".KafkaConsumer.poll", "ConsumerIterator.makeNext")
		worthShowing := polls || isApplication(frame)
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
	for _, frame := range lists.Filter(stacks[0].Frames, isApplication) {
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
		if frame, found := TopApplicationFrame(stack.Frames); found {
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

var poolLike = regexp.MustCompile(`(?i)pool|executor|worker`)

// PoolWorks reports whether, from one stack's dump to another's, a pool's thread ran the application's code.
func PoolWorks(first, last Stack) bool {
	return slices.ContainsFunc(last.Dump.Threads, func(now evidence.Thread) bool {
		doing, _ := clients.DoingOf(now.Frames)
		inPool := poolLike.MatchString(now.Name) && doing == "" && now.Name != last.Name
		usedLess := func(then evidence.Thread) bool { return then.Name == now.Name && then.CPU.Value < now.CPU.Value }
		return inPool && slices.ContainsFunc(now.Frames, isApplication) &&
			slices.ContainsFunc(first.Dump.Threads, usedLess)
	})
}
