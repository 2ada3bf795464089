package rules

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/charts"
	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/membership"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

var _ = register(Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.StuckHandler,
		Title: "The handler never returns",
		What: "The handler is in an endless loop, or in a call that hangs, on the polling thread or on the workers that it feeds. " +
			"If one record is the reason, each member that inherits its partition falls too. One call that hung and came back is this cause, resolved.",
		How: "It needs proof that the handler does not return: per-record lines that stop, members that never come back, or a thread " +
			"whose CPU time stays unchanged inside one call. Equal stacks alone prove nothing, as a slow handler has them too.",
		Do: "No consumer setting helps: a longer interval only hides it. Look at the records, fix the loop, put a timeout on the " +
			"handler and its calls, and send records that fail to a dead-letter topic.",
		GivesWayTo: causes(diagnosis.SlowProcessing, diagnosis.PollTimeout, diagnosis.Paused, diagnosis.Stalled),
	},
	Harm:   causal.Standstill,
	Brings: effects(stopsPolling, burnsCPU),
	Shows:  effects(holdsHandler),
	Remedy: tuning.WontFix("the handler never returns, so a smaller batch or a longer interval only " +
		"hides it. Fix the handler, give it a timeout, and send the record to a dead-letter topic.").AtAnySpeed(),
	Charts:  []charts.ID{charts.UnfinishedBatches, charts.Members, charts.Threads},
	Stopgap: Stopgap{Text: "Restart the consumers that hang. If they hang again at the same offset, keep that record from the handler.", AfterDumps: true},
	Detect:  withMetrics(detectStuckHandler, stuckInMetrics),
})

// suspects are the signs that a handler may not return.
type suspects struct {
	gone []*membership.Eviction // with no return
	held []*stacks.Thread       // that stay in their handler
}

func suspectsOf(g *episode.Episode) suspects {
	gone := lists.Filter(g.Evictions, func(e *membership.Eviction) bool { return neverReturned(g, e) })
	return suspects{gone, heldThreads(g, gone)}
}

func detectStuckHandler(g *episode.Episode) Result {
	signs := suspectsOf(g)
	// A proof outdoes a fit, and among equals the first says the most.
	var best *Finding
	for _, argue := range []stuckProof{
		recordLinesStop, callHangs, waitIsStated, membersStayAway, membersFallInTables, groupStaysEmpty, ownerFallsSilent,
		smallBatchNeverEnds, loopPassesOn,
	} {
		if f := argue(g, signs); f != nil && (best == nil || f.Claims[0].Bearing == proves && best.Claims[0].Bearing != proves) {
			best = f
		}
	}
	if best != nil {
		best.finishStuck(g, signs)
		return found(best, needOffsets)
	}
	if f := callCameBack(g); f != nil {
		return found(f)
	}
	returned := lists.Filter(g.Evictions, (*membership.Eviction).CameBack)
	waiting := g.Starved(g.Lagging)
	switch {
	case len(returned) > 0 && len(signs.gone) <= len(returned):
		return ruledOut("The handler came back after " + human.Count(membership.EvictionCount(returned), "eviction") + ".")
	case len(g.Evictions) == 0 && clientlog.Occurrences(g.EventsOf(evidence.CommitFailed, evidence.MemberRejected)) >= retries:
		return ruledOut("The handler keeps coming back, to find that its member was dropped.")
	case waiting && len(signs.gone) == 0:
		return ruledOut("The consumer threads are waiting in poll, not in the handler.")
	case commitsMove(g) && len(g.Evictions) == 0:
		return ruledOut(offsetsMove)
	}
	return cannotTell(needDumps, needLog, needLongerWatch)
}

func neverReturned(g *episode.Episode, e *membership.Eviction) bool {
	if e.Return != nil || e.Frozen || workedOn(g, e) {
		return false
	}
	// A consumer that is evicted again, with no restart in between, must have come back.
	again := func(other *membership.Eviction) bool {
		return other.Consumer == e.Consumer && other.At.After(e.At) && e.SameRunAt(other.At)
	}
	identified := e.Consumer.Named() && (e.ClientID != "" || e.Consumer.ClientID == "")
	if e.Count > 1 || identified && slices.ContainsFunc(g.Evictions, again) {
		return false
	}
	// A thread that died leaves the same silence.
	return !slices.ContainsFunc(ownErrors(g, evidence.ConsumerDied, evidence.OutOfMemory), func(death *clientlog.Event) bool {
		mayBeIts := death.Consumer == nil || death.Consumer == e.Consumer
		return mayBeIts && e.Batch().Widen(timespan.ClockSkew, timespan.ClockSkew).Holds(death.At)
	})
}

// workedSince looks only up to the consumer's next start, as a restart may have cured it.
func workedSince(g *episode.Episode, c *clientlog.Consumer, since time.Time) bool {
	span := timespan.Span{From: since, To: g.Span.To}
	if i := slices.IndexFunc(c.Starts, since.Before); i >= 0 {
		span.To = c.Starts[i]
	}
	return !span.To.Before(since) && g.WorkOf(c, span).Records > 0
}

func (f *Finding) finishStuck(g *episode.Episode, signs suspects) {
	f.Step = "The handler never returns"
	f.addEvents(evictionEvents(signs.gone))
	f.claimFalls(signs.gone)
	how := f.claimHeld(signs.held)
	f.Partitions = suspectPartitions(g, signs.gone, signs.held)
	blamed := mayBeOneRecord(g, signs, f.WaitsOn)
	if !blamed && len(signs.gone) > 0 {
		f.addEvictions(signs.gone)
	} else if !blamed {
		f.addPartitions(lag.Partitions(stillUnder(g, signs.held))...)
	}
	if len(f.Members) == 0 {
		f.addTracks(g.TracksWhere(func(t *lag.Track) bool { return slices.Contains(f.Partitions, t.Partition) }))
	}
	f.Timing = stuckTiming(g, signs.gone, signs.held, f.Partitions)
	f.Summary = "The handler is stuck" + prefixed(" in ", f.frameWords()) + how
	if isOngoing(g) {
		f.adviseLookingInto(diagnosis.Mitigate)
	}
	if blamed {
		f.Step += " from a record"
		f.Summary += f.claimSuspects(g, signs.gone)
	}
	if inTurn(signs.gone) {
		f.Summary += fmt.Sprintf("; it got %s evicted, one after another", human.Count(len(signs.gone), "consumer"))
	}
	f.Summary += ". Tuning will not fix this."
	f.claimStill(showsImpact, g, g.TracksWhere(func(t *lag.Track) bool { return len(f.Partitions) == 0 || slices.Contains(f.Partitions, t.Partition) }))
	f.Settled = f.WaitsOn.Kind == evidence.OnDatabase && slices.ContainsFunc(signs.held, hangs)
	f.adviseOnHang(g, blamed)
	f.adviseSplitting(g)
}

// mayBeOneRecord is false where several handlers stopped together, or where any record would wait alike.
func mayBeOneRecord(g *episode.Episode, signs suspects, waitsOn evidence.Dependency) bool {
	if inTurn(signs.gone) {
		return !isShared(waitsOn)
	}
	hanging := lists.Filter(signs.held, func(t *stacks.Thread) bool { return hangs(t) || len(signs.gone) == 0 && !commitsMove(g) })
	together := len(signs.gone) > 1 || len(hanging) > 1 && waitsOn.Kind != ""
	return !together && !isShared(waitsOn)
}

func (f *Finding) adviseOnHang(g *episode.Episode, blamesRecord bool) {
	caller, timeout := f.handlerName(), timeoutFor(f.WaitsOn)
	if !blamesRecord {
		f.adviseRestartOf(g, f.Hosts, "Keep the thread dumps. If you can't end the wait from the other side, ",
			". Skip no record: none is shown to be at fault.")
		f.advise(diagnosis.Fix, "Give the wait in "+caller+" "+cmp.Or(timeout, "a limit")+", so that it fails instead of hanging.")
		f.Remedy = new(tuning.WontFix("the handler waits without end, and a smaller batch or a longer interval only hides that.").AtAnySpeed())
		return
	}
	fix := "Fix " + caller + " so that it ends on every record"
	if timeout != "" {
		fix = "Give the call in " + caller + " " + timeout
	}
	f.advise(diagnosis.Fix, fix+", and deploy that. A restart alone may meet the same record again.")
	f.advise(diagnosis.Prevent, "Give the handler a timeout, and send a record that exceeds it to a dead-letter topic.")
}

func (f *Finding) adviseSplitting(g *episode.Episode) {
	const manyTopics = 5
	if topics := len(lists.Distinct(g.Tracks, func(t *lag.Track) string { return t.Topic })); topics > manyTopics {
		f.advise(diagnosis.Prevent, fmt.Sprintf("Split the group: it reads %d topics, and any member's trouble rebalances them all.", topics))
	}
}

func (f *Finding) claimFalls(gone []*membership.Eviction) {
	if !inTurn(gone) {
		return
	}
	var quotes []cite.Quote
	for _, e := range lists.First(gone, 6) {
		quotes = append(quotes, e.Quote())
	}
	text := human.Count(len(gone), "member") + " were evicted one after another"
	if first, last := gone[0].At, gone[len(gone)-1].At; !first.IsZero() {
		text += fmt.Sprintf(", about %s apart from %s on", human.Duration(last.Sub(first)/time.Duration(len(gone)-1)), human.Clock(first))
	}
	f.claim(supports, text+", and none came back.", quotes...)
}

// stuckTiming is that of the first sign: a batch that overran, a partition that stopped, or a thread that stays.
func stuckTiming(g *episode.Episode, gone []*membership.Eviction, held []*stacks.Thread, suspects []evidence.Partition) causal.Timing {
	var timing causal.Timing
	if len(gone) > 0 {
		timing = evictionTiming(g, gone)
	}
	for _, track := range lists.Filter(g.Still, func(t *lag.Track) bool { return slices.Contains(suspects, t.Partition) }) {
		timing = firstOf(timing, stillTiming(g, track))
	}
	if !timing.Onset.Known() && len(held) > 0 {
		return seenAt(held[0].LastStay()[0].Dump.At)
	}
	return timing
}
