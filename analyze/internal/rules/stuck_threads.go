package rules

import (
	"fmt"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/membership"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/analyze/internal/timespan"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// What dumps show of threads that stay in their handler.

// heldThreads returns the threads that are in one place of their handler in
// dump after dump, and that no log shows to have come back meanwhile.
func heldThreads(g *episode.Episode) []*stacks.Thread {
	return lists.Filter(g.Threads, func(t *stacks.Thread) bool {
		stay := t.LastStay()
		if len(stay) < min(len(t.Stacks), 2) {
			return false
		}
		first, last := stay[0], stay[len(stay)-1]
		returned := slices.ContainsFunc(g.Evictions, func(e *membership.Eviction) bool {
			return e.Return != nil && t.MayBe(e.Consumer) && !e.Return.At.Before(first.Dump.At)
		})
		working := t.Consumer != nil && last.Dump.Exact() && workedSince(g, t.Consumer, first.Dump.At.Add(last.Dump.At.Sub(first.Dump.At)/2))
		// A consumer that seeks or is refused is calling its client, and only pauses between tries.
		polling := t.Consumer != nil && slices.ContainsFunc(t.Consumer.Events, func(e *clientlog.Event) bool {
			return e.Is(evidence.Sought, evidence.BadRecord, evidence.AccessDenied) && e.OnPollThread() &&
				e.End().After(first.Dump.At.Add(-timespan.ClockSkew))
		})
		return !returned && !working && !polling && last.Dump == t.Stacks[len(t.Stacks)-1].Dump
	})
}

func inTroubledConsumer(t *stacks.Thread, gone []*membership.Eviction, still []*lag.Track) bool {
	return t.Consumer != nil && (slices.ContainsFunc(gone, func(e *membership.Eviction) bool { return e.Consumer == t.Consumer }) ||
		slices.ContainsFunc(still, func(track *lag.Track) bool { return track.Owner.Consumer == t.Consumer }))
}

// claimHeld names the frame that the threads never leave, and returns how they are stuck.
func (f *Finding) claimHeld(held []*stacks.Thread) string {
	// A member that took over a partition is in the handler too, at ordinary work.
	if asleep := lists.Filter(held, func(t *stacks.Thread) bool { return len(unchangedTail(t.LastStay())) > 1 }); len(asleep) > 0 {
		held = asleep
	}
	var stays []stacks.Stack
	for _, thread := range held {
		stays = append(stays, lateHalf(thread.LastStay())...)
	}
	frame, common := stacks.CommonFrame(stays)
	if !common {
		return ""
	}
	f.Frame = frame.Method
	f.addThreads(held)
	stay := held[0].LastStay()
	doing := string(stacks.UsualWait(stays))
	if stacks.UsualWait(stays) == stacks.Computing {
		doing = "looping"
	}
	text := fmt.Sprintf("%s in %s%s, %s, in %s",
		subjectOfThreads(held), frame.Method, inBrackets(frame.Location), doing, human.Count(len(stay), "dump"))
	if span := stacks.Between(stay[0], stay[len(stay)-1]); span > 0 {
		text += " over " + human.Duration(span)
	}
	f.claim(supports, text+".", stay[len(stay)-1].Quote())
	return " (" + doing + ")"
}

// lateHalf leaves out early sightings, which may be of ordinary work before the thread got stuck.
func lateHalf(stay []stacks.Stack) []stacks.Stack {
	return stay[min(len(stay)/3, max(len(stay)-2, 0)):]
}

func subjectOfThreads(threads []*stacks.Thread) string {
	if len(threads) == 1 {
		return "Thread " + threads[0].Name + " is"
	}
	return human.Count(len(threads), "consumer thread") + " are"
}

func unchangedTail(stay []stacks.Stack) []stacks.Stack {
	last := stay[len(stay)-1]
	slack := time.Duration(0)
	if last.Wait == stacks.OnLock {
		slack = 5 * time.Millisecond // a blocked thread wakes now and then to try again
	}
	from := len(stay) - 1
	unchanged := func(s stacks.Stack) bool {
		return last.CPU.Known && s.CPU.Known && last.CPU.Value-s.CPU.Value <= slack && slices.Equal(s.Frames, last.Frames)
	}
	for from > 0 && unchanged(stay[from-1]) {
		from--
	}
	return stay[from:]
}

// wakesOnSocket marks a thread that gets replies, as a slow caller does, or may for all that the dump says.
func wakesOnSocket(t *stacks.Thread) bool {
	stay := t.LastStay()
	return len(stay) > 0 && stacks.UsualWait(stay) == stacks.OnSocket && len(unchangedTail(stay)) < 2
}
