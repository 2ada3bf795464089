package stacks

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// What several stacks show together.

// Share is the part of the stacks in which the thread was doing one thing; 0 if there are none.
func Share(stacks []Stack, doing Doing) float64 {
	matching := lists.Filter(stacks, func(s Stack) bool { return s.Doing == doing })
	return float64(len(matching)) / float64(max(len(stacks), 1))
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
	each := make([][]Stack, len(threads))
	for i, thread := range threads {
		each[i] = thread.Stacks
	}
	return slices.Concat(each...)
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
