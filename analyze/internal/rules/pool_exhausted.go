package rules

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/charts"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

var _ = register(Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.PoolExhausted,
		Title: "The handler gets no connection from its pool",
		What: "Every connection of a pool is taken, by web requests or jobs in the same process or because some were never " +
			"given back. The handler waits for one, or times out. The database behind the pool is up.",
		How: "The pool's own timeout in the log, or dumps with the handler in the pool's wait. The dumps also show who holds the " +
			"connections. If the handlers themselves do, and hang, the cause is stuck-handler.",
		Do:         "End or limit what holds the connections, or fix the leak. Then give the consumers a pool of their own.",
		GivesWayTo: causes(diagnosis.DownstreamFailure, diagnosis.StuckHandler),
	},
	Brings: effects(failsRecords, holdsHandler, slowsHandler, stopsConsumer),
	Shows:  effects(drainsPool),
	Remedy: tuning.WontFix("the handler waits for a connection at any batch size. Free the pool.").AtAnySpeed(),
	Charts: []charts.ID{charts.Threads},
	Detect: withMetrics(detectPoolExhausted, poolInMetrics),
})

func detectPoolExhausted(g *episode.Episode) Result {
	timeouts := clientlog.OncePerLine(lists.Filter(g.Events, func(e *clientlog.Event) bool { return e.Reason == evidence.PoolExhausted }))
	own := lists.Filter(timeouts, func(e *clientlog.Event) bool { return !e.Bystander() })
	lagging := laggingWhere(g, timeouts, evidence.OnConnectionPool)
	busy := handlerStacksOf(g, lagging)
	waiting := waitingOn(busy, evidence.OnConnectionPool)
	// One stack there may be chance, and a minority may only queue behind handlers that hang.
	seenWaiting := len(waiting) > 1 && 2*len(waiting) >= len(busy) || len(waiting) == 1 && waiting[0].Waited.Value > 0
	switch {
	case len(timeouts) == 0 && !seenWaiting && len(busy) > 1:
		return ruledOut(fmt.Sprintf("The handler waits for a pool in %d of %d stacks.", len(waiting), len(busy)))
	case g.Incident == nil, !seenWaiting && len(own) == 0 && (clientlog.Occurrences(timeouts) < retries || len(busy) > 1):
		return cannotTell(needDumps, needLog)
	}
	holders := holdersOf(g, waiting)
	if handlersHoldIt(g, holders) {
		return ruledOut("It is the handlers themselves that hold the pool's connections.")
	}

	f := &Finding{Step: "The connection pool runs out"}
	f.timeByOffsets(g, lagging)
	if len(timeouts) > 0 {
		f.Timing, f.timings = errorTiming(g, timeouts), nil
		f.Frame, f.WaitsOn, f.events = firstFrame(own), dependencyOfErrors(timeouts), timeouts
	} else {
		f.WaitsOn = waiting[0].WaitsOn()
	}
	if seenWaiting {
		f.claimWaiting(provesIf(inTrouble(g)), waiting, busy)
		f.Onset.Earliest = time.Time{} // a pool times out only long after it ran out
	}
	if len(timeouts) > 0 {
		f.claimPoolTimeouts(timeouts, own)
	}
	if seenWaiting || len(own) > 0 {
		f.ActsWithin = 0 // it fails whichever record comes next, however late
	}
	f.addPartitions(lag.Partitions(lagging)...)
	f.Summary = "The handler" + f.inFrame() + " can't get " + dependencyWords(f.WaitsOn) + "."
	f.blameHolders(g, holders, seenWaiting)
	f.claimLag(g, lagging)
	f.advise(diagnosis.Prevent, "Give the consumers a pool of their own, and alert on threads that wait for a connection.")
	return found(f, needDumps)
}

func (f *Finding) claimPoolTimeouts(all, own []*clientlog.Event) {
	who, errors := "The handler", own
	if len(own) == 0 {
		who, errors = "Other threads of the process", all
	}
	detail, same := commonDetail(errors)
	f.claim(provesIf(clientlog.Occurrences(own) >= 2), who+" timed out on the pool "+timesBetween(errors)+inBrackets(detail)+".", ends(same)...)
}

// holdersOf looks in the last dump that shows the handler waiting, or else in the last of all.
func holdersOf(g *episode.Episode, waiting []stacks.Stack) []stacks.Stack {
	switch {
	case len(waiting) > 0:
		return stacks.Holders(waiting[len(waiting)-1].Dump)
	case len(g.Dumps) > 0:
		return stacks.Holders(g.Dumps[len(g.Dumps)-1])
	}
	return nil
}

func handlersHoldIt(g *episode.Episode, holders []stacks.Stack) bool {
	handlers := stacks.Of(slices.Concat(g.Threads, g.Workers))
	own := lists.Filter(holders, func(holder stacks.Stack) bool {
		return slices.ContainsFunc(handlers, func(s stacks.Stack) bool { return s.Thread == holder.Thread })
	})
	return 2*len(own) > len(holders)
}

func (f *Finding) blameHolders(g *episode.Episode, holders []stacks.Stack, dumped bool) {
	switch {
	case len(holders) > 0:
		byPath := lists.Series(holders, stacks.Stack.Path, func(a, b stacks.Stack) int { return cmp.Compare(a.Name, b.Name) })
		most := lists.Most(byPath, func(same []stacks.Stack) int { return len(same) })
		f.claim(supports, fmt.Sprintf("%s %s its connections in %s, such as %s.", human.Count(len(most), "thread"),
			human.Verb(len(most), "holds", "hold"), most[0].Path(), most[0].Name), most[0].Quote())
		f.Summary += " The connections are held by " + human.Count(len(most), "other thread") + " in " + most[0].Path() + ". The database is up."
		f.advise(diagnosis.Mitigate, "Stop or limit the work in "+most[0].Path()+", which holds the pool. Skip no record: none is at fault.")
		if advice, known := lookInto[most[0].WaitsOn().Name]; known {
			f.adviseQuery(diagnosis.Investigate, advice, most[0].WaitsOn())
		}
	case dumped || len(g.Dumps) > 0:
		f.Summary += " No thread is seen to use one, so they may have been taken and never given back."
		f.adviseRestartOf(g, f.Hosts, "", ", which frees leaked connections for a while. Skip no record: none is at fault.")
		f.advise(diagnosis.Fix, "Find the path, often an error's, on which a connection, a transaction or a result is not closed.")
	default:
		f.Unknown = "Who holds the connections is not shown."
		f.advise(diagnosis.Mitigate, "Take a thread dump, then stop what holds the pool or restart the process. Skip no record: none is at fault.")
	}
}
