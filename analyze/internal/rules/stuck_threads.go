package rules

import (
	"fmt"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/facts"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// What dumps show of threads that stay in their handler.

// heldThreads returns the threads that are in one place of their handler in
// dump after dump, and that no log shows to have come back meanwhile.
func heldThreads(g *facts.Group) []*facts.Thread {
	return facts.Filter(g.Threads, func(t *facts.Thread) bool {
		stay := t.LastStay()
		if len(stay) < min(len(t.Sightings), 2) {
			return false
		}
		first, last := stay[0], stay[len(stay)-1]
		returned := slices.ContainsFunc(g.Evictions, func(e *facts.Eviction) bool {
			return e.Return != nil && t.MayBe(e.Consumer) && !e.Return.At.Before(first.Dump.At)
		})
		working := t.Consumer != nil && last.Dump.Exact() && workedSince(g, t.Consumer, first.Dump.At.Add(last.Dump.At.Sub(first.Dump.At)/2))
		// A consumer that seeks or is refused is calling its client, and only pauses between tries.
		polling := t.Consumer != nil && slices.ContainsFunc(t.Consumer.Events, func(e *facts.Event) bool {
			return e.Is(evidence.Sought, evidence.BadRecord, evidence.AccessDenied) && e.OnPollThread() &&
				e.End().After(first.Dump.At.Add(-facts.ClockSkew))
		})
		return !returned && !working && !polling && last.Dump == t.Sightings[len(t.Sightings)-1].Dump
	})
}

func inTroubledConsumer(t *facts.Thread, gone []*facts.Eviction, still []*facts.Track) bool {
	return t.Consumer != nil && (slices.ContainsFunc(gone, func(e *facts.Eviction) bool { return e.Consumer == t.Consumer }) ||
		slices.ContainsFunc(still, func(track *facts.Track) bool { return track.Owner.Consumer == t.Consumer }))
}

// claimHeld names the frame that the threads never leave, and returns how they are stuck.
func (f *Finding) claimHeld(held []*facts.Thread) string {
	// A member that took over a partition is in the handler too, at ordinary work.
	if asleep := facts.Filter(held, func(t *facts.Thread) bool { return len(unchangedTail(t.LastStay())) > 1 }); len(asleep) > 0 {
		held = asleep
	}
	var stays []facts.Sighting
	for _, thread := range held {
		stays = append(stays, lateHalf(thread.LastStay())...)
	}
	frame, common := facts.CommonFrame(stays)
	if !common {
		return ""
	}
	f.Frame = frame.Method
	f.addThreads(held)
	stay := held[0].LastStay()
	doing := string(facts.UsualWait(stays))
	if facts.UsualWait(stays) == facts.Computing {
		doing = "looping"
	}
	text := fmt.Sprintf("%s in %s%s, %s, in %s",
		subjectOfThreads(held), frame.Method, inBrackets(frame.Location), doing, human.Count(len(stay), "dump"))
	if span := facts.Between(stay[0], stay[len(stay)-1]); span > 0 {
		text += " over " + human.Duration(span)
	}
	f.claim(text+".", stay[len(stay)-1].Quote())
	return " (" + doing + ")"
}

// lateHalf leaves out early sightings, which may be of ordinary work before the thread got stuck.
func lateHalf(stay []facts.Sighting) []facts.Sighting {
	return stay[min(len(stay)/3, max(len(stay)-2, 0)):]
}

func subjectOfThreads(threads []*facts.Thread) string {
	if len(threads) == 1 {
		return "Thread " + threads[0].Name + " is"
	}
	return human.Count(len(threads), "consumer thread") + " are"
}

func unchangedTail(stay []facts.Sighting) []facts.Sighting {
	last := stay[len(stay)-1]
	slack := time.Duration(0)
	if last.Wait == facts.OnLock {
		slack = 5 * time.Millisecond // a blocked thread wakes now and then to try again
	}
	from := len(stay) - 1
	unchanged := func(s facts.Sighting) bool {
		return last.CPU.Known && s.CPU.Known && last.CPU.Value-s.CPU.Value <= slack && slices.Equal(s.Frames, last.Frames)
	}
	for from > 0 && unchanged(stay[from-1]) {
		from--
	}
	return stay[from:]
}

// wakesOnSocket marks a thread that gets replies, as a slow caller does, or may for all that the dump says.
func wakesOnSocket(t *facts.Thread) bool {
	stay := t.LastStay()
	return len(stay) > 0 && facts.UsualWait(stay) == facts.OnSocket && len(unchangedTail(stay)) < 2
}
