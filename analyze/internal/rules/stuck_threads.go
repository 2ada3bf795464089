package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/membership"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// What dumps show of threads that stay in their handler.

// heldThreads returns the threads that stay in their handler, or the workers that they wait for. One look at a thread
// in its handler says little, so those whose member or partition is in trouble are preferred.
func heldThreads(g *episode.Episode, gone []*membership.Eviction) []*stacks.Thread {
	held := lists.Filter(g.Threads, func(t *stacks.Thread) bool { return staysInHandler(g, t) })
	if troubled := lists.Filter(held, func(t *stacks.Thread) bool { return inTroubledConsumer(t, gone, g.Still) }); len(troubled) > 0 {
		held = troubled
	}
	if len(g.Still)+len(gone) == 0 {
		return held
	}
	workers := lists.Filter(g.Doers(g.ThreadsOf(g.Still)), func(t *stacks.Thread) bool {
		return t.Worker && (hangs(t) || neverMoves(t))
	})
	return append(workers, lists.Filter(held, func(t *stacks.Thread) bool {
		return !slices.ContainsFunc(workers, func(worker *stacks.Thread) bool { return worker.Process == t.Process })
	})...)
}

// staysInHandler reports whether a thread is in its handler in dump after dump, and no log shows it to have come back meanwhile.
func staysInHandler(g *episode.Episode, t *stacks.Thread) bool {
	stay := t.LastStay()
	if len(stay) < min(len(t.Stacks), 2) {
		return false
	}
	first, last := stay[0], stay[len(stay)-1]
	returned := slices.ContainsFunc(g.Evictions, func(e *membership.Eviction) bool {
		return e.Return != nil && t.MayBe(e.Consumer) && !e.Return.At.Before(first.Dump.At)
	})
	if returned || last.Dump != t.Stacks[len(t.Stacks)-1].Dump {
		return false
	}
	if t.Consumer == nil || last.Waited.Value > 0 { // a Go client has a goroutine for each partition, and the others work on
		return true
	}
	working := last.Dump.Exact() && workedSince(g, t.Consumer, first.Dump.At.Add(last.Dump.At.Sub(first.Dump.At)/2))
	// A consumer that seeks or is refused is calling its client, and only pauses between tries.
	polling := slices.ContainsFunc(t.Consumer.Events, func(e *clientlog.Event) bool {
		return e.Is(evidence.Sought, evidence.BadRecord, evidence.AccessDenied) && e.OnPollThread() &&
			e.End().After(first.Dump.At.Add(-timespan.ClockSkew))
	})
	return !working && !polling
}

// hangs reports whether dumps show a thread to be in one and the same call.
func hangs(t *stacks.Thread) bool {
	return len(stacks.Unchanged(t.LastStay())) > 1 || t.Stacks[len(t.Stacks)-1].Waited.Value > 0
}

// neverMoves is all that dumps without CPU times can show, and a slow handler looks the same.
func neverMoves(t *stacks.Thread) bool {
	last := t.Stacks[len(t.Stacks)-1]
	return len(t.Stacks) > 1 && !last.CPU.Known && !slices.ContainsFunc(t.Stacks, func(s stacks.Stack) bool { return !slices.Equal(s.Own, last.Own) })
}

func inTroubledConsumer(t *stacks.Thread, gone []*membership.Eviction, still []*lag.Track) bool {
	return t.Consumer != nil && (slices.ContainsFunc(gone, func(e *membership.Eviction) bool { return e.Consumer == t.Consumer }) ||
		slices.ContainsFunc(still, func(track *lag.Track) bool { return track.Owner.Consumer == t.Consumer }))
}

// claimHeld names the frame that the threads never leave, and returns how they are stuck.
func (f *Finding) claimHeld(held []*stacks.Thread) string {
	// A member that took over a partition is in the handler too, at ordinary work.
	if asleep := lists.Filter(held, hangs); len(asleep) > 0 {
		held = asleep
	}
	var stays []stacks.Stack
	for _, thread := range held {
		stays = append(stays, lateHalf(thread.LastStay())...)
	}
	frame, common := stacks.CommonFrame(stays)
	if !common {
		if frame, stays = stacks.HotFrame(stays); len(stays) == 0 {
			return ""
		}
	}
	f.WaitsOn, _ = stacks.UsualDependency(stays)
	f.Frame, f.caller = frame.Method, stacks.CallerOfWrapper(stays, frame)
	f.addThreads(held)
	stay := held[0].LastStay()
	doing := cmp.Or(waitWords(stays), "not moving")
	if stacks.UsualWait(stays) == stacks.Computing {
		doing = "looping"
	}
	text := fmt.Sprintf("%s in %s%s, %s, in %s",
		subjectOfThreads(held), frame.Method, inBrackets(frame.Location), doing, human.Count(len(stay), "dump"))
	if span := stacks.Between(stay[0], stay[len(stay)-1]); span > 0 {
		text += " over " + human.Duration(span)
	}
	f.claim(supports, text+".", stay[len(stay)-1].Quote())
	if last := stay[len(stay)-1]; last.WaitsFor.Known {
		holder := last.Holder()
		f.claim(showsImpact, "The lock is held by thread "+holder.Name+prefixed(", which is ", waitWords([]stacks.Stack{holder}))+".", holder.Quote())
	}
	return " (" + doing + ")"
}

// lateHalf leaves out early sightings, which may be of ordinary work before the thread got stuck.
func lateHalf(stay []stacks.Stack) []stacks.Stack {
	return stay[min(len(stay)/3, max(len(stay)-2, 0)):]
}

func subjectOfThreads(threads []*stacks.Thread) string {
	if len(threads) == 1 {
		return human.Capital(threadWords(threads[0].Name)) + " is"
	}
	if threads[0].Worker {
		return human.Count(len(threads), "worker thread") + " are"
	}
	return human.Count(len(threads), "consumer thread") + " are"
}

// wakesOnSocket marks a thread that gets replies, as a slow caller does, or may for all that the dump says.
func wakesOnSocket(t *stacks.Thread) bool {
	stay := t.LastStay()
	return len(stay) > 0 && stacks.UsualWait(stay) == stacks.OnSocket && !hangs(t)
}

// threadWords leaves Go's "goroutine 7" as it is.
func threadWords(name string) string {
	if strings.HasPrefix(name, "goroutine ") {
		return name
	}
	return "thread " + name
}
