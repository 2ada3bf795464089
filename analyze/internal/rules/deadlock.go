package rules

import (
	"fmt"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/charts"
	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/membership"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/runtimes"
)

var _ = register(Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.Deadlock,
		Title: "The handler is in a deadlock",
		What:  "Threads hold locks that each other wants, and a consumer's thread is one of them or waits behind them. None will ever go on.",
		How: "One thread dump proves it, if the wait graph has a cycle. Threads that are BLOCKED while the lock changes hands are contention, " +
			"and a heartbeat thread queued on its client's lock is how an idle consumer looks.",
		Do:         "Restart the process, then take the locks in one order everywhere, or with a timeout. No consumer setting helps.",
		GivesWayTo: causes(diagnosis.StuckHandler),
	},
	Harm:   causal.Standstill,
	Brings: effects(holdsHandler),
	Remedy: tuning.WontFix("threads in a lock cycle wait forever. Restart the process, and fix the " +
		"order in which the locks are taken.").AtAnySpeed(),
	Charts:  []charts.ID{charts.UnfinishedBatches, charts.Members, charts.Threads},
	Applies: func(p clients.Profile) bool { return p.MayBeOnJVM() || p.Runtime() == runtimes.Go },
	Detect:  detectDeadlock,
})

func detectDeadlock(g *episode.Episode) Result {
	if len(g.Deadlocks) == 0 {
		dumps := onTroubledHosts(g, g.Dumps, func(d *evidence.ThreadDump) string { return d.Host })
		whole := lists.Filter(dumps, func(d *evidence.ThreadDump) bool { return !d.Partial && !d.NoLocks })
		if len(whole) > 0 {
			return ruledOut("There is no lock cycle in " + human.Count(len(whole), "thread dump") + ".")
		}
		return cannotTell(needDumps)
	}
	lock := g.Deadlocks[len(g.Deadlocks)-1]
	for _, candidate := range g.Deadlocks {
		if len(candidate.Caught) == 0 && len(g.Still) > 0 {
			candidate.Caught = lists.Filter(g.Doers(g.ThreadsOf(g.Still)), candidate.Holds)
		}
		if len(candidate.Caught) > 0 {
			lock = candidate
		}
	}
	f := &Finding{Step: "Threads wait for each other's locks"}
	var quotes []cite.Quote
	for _, stack := range lock.Cycle {
		f.Threads, quotes = merged(f.Threads, stack.Name), append(quotes, stack.Quote())
	}
	names, dump := human.List(f.Threads), lock.Cycle[0].Dump
	f.Hosts = merged(nil, dump.Host)
	f.Timing = seenAt(dump.At)
	bystanders := len(lock.Caught) == 0 && (len(g.Threads) > 0 || commitsMove(g) || g.Now() == lag.CaughtUp)
	f.claim(provesIf(len(lock.Caught) > 0 || bystanders), cycleWords(lock, names), quotes...)
	f.WaitsOn = evidence.Dependency{Kind: evidence.OnLock}
	f.Frame = deadlockFrame(lock)
	f.Summary = "Threads " + names + " are deadlocked" + f.inFrame() + prefixed(" on ", dump.Host)
	if lock.Inferred {
		f.Summary = "Goroutines are deadlocked" + prefixed(" on ", dump.Host) + " in " + lockPlaces(lock)
	}
	switch {
	case len(lock.Caught) > 0:
		f.addThreads(lock.Caught)
		gone := lists.Filter(g.Evictions, func(e *membership.Eviction) bool { return e.Return == nil })
		f.addEvents(evictionEvents(gone))
		f.addPartitions(suspectPartitions(g, gone, lock.Caught)...)
		f.claim(supports, subjectOfThreads(lock.Caught)+" in the cycle or behind it, and can never go on.")
		if len(gone) > 0 {
			f.claim(supports, "A member left the group "+timesBetween(evictionEvents(gone))+" for not polling.", gone[0].Quote())
		}
		f.claimStill(showsImpact, g, g.Tracks)
		f.Summary += ", so the handler never returns. Tuning will not fix this."
	case bystanders:
		f.Title = "Other threads are in a deadlock"
		f.is(causal.Latent)
		f.Summary += ". No consumer's thread is held up by their locks."
	default:
		f.Summary += ". The dump does not show whether a consumer's thread is among them."
	}
	f.adviseRestartOf(g, merged(nil, dump.Host), "", "; nothing else frees the locks. Keep the thread dump.")
	f.advise(diagnosis.Fix, "Take the locks"+prefixed(" around ", stacks.ShortFrame(f.Frame))+" in the same order everywhere, or with a timeout.")
	return found(f)
}

// deadlockFrame prefers where a consumer's thread waits.
func deadlockFrame(lock stacks.Deadlock) string {
	sampled := lock.Cycle
	if len(lock.Caught) > 0 {
		inDump := func(s stacks.Stack) bool { return s.Dump == lock.Cycle[0].Dump }
		sampled = append(lists.Filter(stacks.Of(lock.Caught), inDump), sampled...)
	}
	for _, stack := range sampled {
		if len(stack.Own) > 0 {
			return stack.Own[0].Method
		}
	}
	return ""
}

func cycleWords(lock stacks.Deadlock, names string) string {
	if !lock.Inferred {
		return "Threads " + names + " each wait for a lock that another of them holds."
	}
	return fmt.Sprintf("%s have waited for locks for at least %s, and no other goroutine is running that could release one.",
		human.Capital(names), human.Duration(lock.Cycle[0].Waited.Value))
}

// lockPlaces names each wait with its caller, as that is what holds the other lock.
func lockPlaces(lock stacks.Deadlock) string {
	return human.List(lists.Distinct(lock.Cycle, func(s stacks.Stack) string {
		place := stacks.ShortFrame(s.Own[0].Method)
		if len(s.Own) > 1 {
			place += " (from " + stacks.ShortFrame(s.Own[1].Method) + ")"
		}
		return place
	}))
}
