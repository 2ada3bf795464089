package rules

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/facts"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

var stuckHandler = Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.StuckHandler,
		Title: "The handler never returns",
		What: "The handler is in an endless loop, or in a call that hangs. Its member leaves the group, the partition moves on, " +
			"and if one record is the reason, the next member meets it and falls too.",
		How: "It needs proof that the handler does not return: per-record lines that stop, members that never come back, or a thread " +
			"whose CPU time stays unchanged inside one call. Equal stacks alone prove nothing, as a slow handler has them too.",
		Do: "No consumer setting helps: a longer interval only hides it. Look at the records, fix the loop, put a timeout on the " +
			"handler and its calls, and send records that fail to a dead-letter topic.",
		GivesWayTo: causes(diagnosis.PollTimeout, diagnosis.Stalled),
	},
	Explains: haltsAnd(diagnosis.PollTimeout, diagnosis.SessionTimeout, diagnosis.CPUSaturated),
	Judge:    judgeStuckHandler,
}

func judgeStuckHandler(g *facts.Group) Outcome {
	gone := facts.Filter(g.Evictions, func(e *facts.Eviction) bool { return neverReturned(g, e) })
	held := heldThreads(g)
	still := standingStill(g)
	// One look at a thread that is in its handler says little, unless its member or its partition is in trouble.
	if suspects := facts.Filter(held, func(t *facts.Thread) bool { return inTroubledConsumer(t, gone, still) }); len(suspects) > 0 {
		held = suspects
	}
	for _, prove := range []stuckProof{recordLinesStop, callHangs, membersStayAway, membersFallInTables, groupStaysEmpty, ownerFallsSilent, smallBatchNeverEnds} {
		if f := prove(g, gone, held); f != nil {
			f.finishStuck(g, gone, held)
			return f.corroborated()
		}
	}
	returned := facts.Filter(g.Evictions, func(e *facts.Eviction) bool { return e.Return != nil })
	_, waiting := starved(g)
	switch {
	case len(returned) > 0 && len(gone) <= len(returned):
		return ruledOut("The handler came back after " + human.Count(facts.EvictionCount(returned), "eviction") + ".")
	case waiting && len(gone) == 0:
		return ruledOut("The consumer threads are waiting in poll, not in the handler.")
	case commitsMove(g) && len(g.Evictions) == 0:
		return ruledOut("Every partition's committed offset moves.")
	}
	return cannotTell(needDumps, needLog, needLongerWatch)
}

func neverReturned(g *facts.Group, e *facts.Eviction) bool {
	if e.Return != nil || e.Frozen || workedOn(g, e) {
		return false
	}
	// A consumer that is evicted again, with no restart in between, must have come back.
	if e.Count > 1 || e.Consumer != nil && e.ClientID != "" && slices.ContainsFunc(g.Evictions, func(other *facts.Eviction) bool {
		return other.Consumer == e.Consumer && other.At.After(e.At) && (e.Restart.IsZero() || e.Restart.After(other.At))
	}) {
		return false
	}
	// A thread that died leaves the same silence.
	return !slices.ContainsFunc(g.EventsOf(evidence.ConsumerDied, evidence.OutOfMemory), func(death *facts.Event) bool {
		return death.Consumer == nil || death.Consumer == e.Consumer
	})
}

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
			return e.Return != nil && (t.Consumer == nil || e.Consumer == t.Consumer) && !e.Return.At.Before(first.Dump.At)
		})
		working := t.Consumer != nil && last.Dump.Exact() && workedSince(g, t.Consumer, first.Dump.At.Add(last.Dump.At.Sub(first.Dump.At)/2))
		// A consumer that seeks or is refused is calling its client, and only pauses between tries.
		polling := t.Consumer != nil && slices.ContainsFunc(t.Consumer.Events, func(e *facts.Event) bool {
			return e.Is(evidence.Sought, evidence.BadRecord, evidence.AccessDenied) && e.OnPollThread() && e.End().After(first.Dump.At.Add(-facts.ClockSkew))
		})
		return !returned && !working && !polling && last.Dump == t.Sightings[len(t.Sightings)-1].Dump
	})
}

func inTroubledConsumer(t *facts.Thread, gone []*facts.Eviction, still []*facts.Track) bool {
	return t.Consumer != nil && (slices.ContainsFunc(gone, func(e *facts.Eviction) bool { return e.Consumer == t.Consumer }) ||
		slices.ContainsFunc(still, func(track *facts.Track) bool { return track.Owner.Consumer == t.Consumer }))
}

// workedSince looks only up to the consumer's next start, as a restart may have cured it.
func workedSince(g *facts.Group, c *facts.Consumer, since time.Time) bool {
	span := facts.Span{From: since, To: g.Span.To}
	if i := slices.IndexFunc(c.Starts, since.Before); i >= 0 {
		span.To = c.Starts[i]
	}
	return !span.To.Before(since) && g.WorkOf(c, span).Records > 0
}

func (f *Finding) finishStuck(g *facts.Group, gone []*facts.Eviction, held []*facts.Thread) {
	f.Step = "The handler never returns from a record"
	f.addEvents(evictionEvents(gone))
	f.claimFalls(gone)
	how := f.claimHeld(held)
	f.Partitions = suspectPartitions(g, gone, held)
	if len(f.Members) == 0 {
		f.addTracks(g.TracksWhere(func(t *facts.Track) bool { return slices.Contains(f.Partitions, t.Partition) }))
	}
	where := f.claimSuspects(g, gone)
	f.claimStill(g, g.TracksWhere(func(t *facts.Track) bool { return len(f.Partitions) == 0 || slices.Contains(f.Partitions, t.Partition) }))

	f.Summary = "The handler never returns" + prefixed(" from ", shortFrame(f.Frame)) + how + where
	if inTurn(gone) {
		f.Summary += fmt.Sprintf("; %s fell to it, one after another", human.Count(len(gone), "consumer"))
	}
	f.Summary += ". Tuning will not fix this."
	f.advise(diagnosis.Fix, "Fix "+cmp.Or(shortFrame(f.Frame), "the handler")+" so that it ends on every record, and deploy that. A restart alone meets the same record again.")
	f.advise(diagnosis.Prevent, "Give the handler a timeout, and send a record that exceeds it to a dead-letter topic.")
	f.adviseSplitting(g)
}

func (f *Finding) adviseSplitting(g *facts.Group) {
	const manyTopics = 5
	if topics := len(facts.Distinct(g.Tracks, func(t *facts.Track) string { return t.Topic })); topics > manyTopics {
		f.advise(diagnosis.Prevent, fmt.Sprintf("Split the group: it reads %d topics, and any member's trouble rebalances them all.", topics))
	}
}

func (f *Finding) claimFalls(gone []*facts.Eviction) {
	if !inTurn(gone) {
		return
	}
	var quotes []facts.Quote
	for _, e := range gone[:min(len(gone), 6)] {
		quotes = append(quotes, e.Quote())
	}
	text := human.Count(len(gone), "member") + " fell one after another"
	if first, last := gone[0].At, gone[len(gone)-1].At; !first.IsZero() {
		text += fmt.Sprintf(", about %s apart from %s on", human.Duration(last.Sub(first)/time.Duration(len(gone)-1)), human.Clock(first))
	}
	f.claim(text+", and none came back.", quotes...)
}

// claimHeld names the frame that the threads never leave, and returns how they are stuck.
func (f *Finding) claimHeld(held []*facts.Thread) string {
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
	text := fmt.Sprintf("%s in %s%s, %s, in %s", subjectOfThreads(held), frame.Method, inBrackets(frame.Location), doing, human.Count(len(stay), "dump"))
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
