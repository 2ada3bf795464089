package rules

import (
	"fmt"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/handling"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/membership"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// stuckProof is one way to show that a handler does not return.
type stuckProof func(*episode.Episode, suspects) *Finding

const (
	// silentRecords is how many usual record times make a silence that no slow record explains.
	silentRecords = 20
	// missedIntervals is how long a member must stay away: a batch that overruns its limit fourfold is rare.
	missedIntervals = 3
)

func recordLinesStop(g *episode.Episode, signs suspects) *Finding {
	gone, held := signs.gone, signs.held
	usual := g.UsualRecordTime()
	if !g.LogsRecords() || usual == 0 {
		return nil
	}
	for _, e := range gone {
		if !g.Traceable(e.Consumer) || e.At.IsZero() || workedSince(g, e.Consumer, e.At.Add(-e.Limit/4)) {
			continue
		}
		absence := g.Absence(e)
		work := g.WorkOf(e.Consumer, timespan.Span{From: g.Span.From, To: e.At})
		silence := e.Limit + absence
		if work.Last != nil {
			silence = min(silence, e.At.Add(absence).Sub(work.To))
		}
		// Where others were as long over one record and came back, this one may yet.
		outlasted := slices.ContainsFunc(g.Evictions, func(o *membership.Eviction) bool { return o.Return != nil && 2*o.Batch().Duration() > silence })
		if silence < silentRecords*usual || outlasted {
			continue
		}
		f := &Finding{}
		quotes := []cite.Quote{e.Quote()}
		if work.Last != nil {
			quotes = []cite.Quote{handling.ActivityQuote(work.Last), e.Quote()}
		}
		f.claim(provesIf(absence >= e.Limit*4/5 || len(held) > 0 && absence > 0),
			fmt.Sprintf("The handler is stuck, not slow: records take up to %s, yet %s logged none for %s, left the group and never came back.",
				human.Duration(usual), e.Name, human.Duration(silence)), quotes...)
		return f
	}
	return nil
}

// callHangs rests on CPU time: a thread that wakes even once gains some.
func callHangs(g *episode.Episode, signs suspects) *Finding {
	gone, held := signs.gone, signs.held
	if membersReturn(g) || commitsMove(g) && len(gone) == 0 {
		return nil
	}
	for _, thread := range held {
		stay := thread.LastStay()
		asleep := stacks.Unchanged(stay)
		first, last := asleep[0], asleep[len(asleep)-1]
		span := stacks.Between(first, last)
		// Two equal dumps out of many may be chance.
		repeated := len(asleep) >= min(max(len(stay), 2), 3)
		if !repeated || span < max(3*time.Second, silentRecords*g.UsualRecordTime()/4) {
			continue
		}
		// Waiting for a whole batch that a pool works on takes no CPU either.
		outlasted := slices.ContainsFunc(g.Evictions, func(e *membership.Eviction) bool {
			return e.Return != nil && thread.MayBe(e.Consumer) && e.Batch().Duration() > span
		})
		awaitsThread := !thread.Worker && last.Wait == stacks.Parked && last.WaitsOn().Kind == ""
		if outlasted || awaitsThread && len(g.WorkersOf([]*stacks.Thread{thread})) > 0 {
			continue
		}
		harms := len(gone) > 0 || len(g.Frozen) > 0 || inTrouble(g) && len(asleep) > 2
		f := &Finding{}
		f.claim(provesIf(harms && !thread.Guessed),
			fmt.Sprintf("The handler is stuck, not slow: %s %s, so one call never returned.",
				threadWords(thread.Name), last.UnchangedWords(span)), first.Quote(), last.Quote())
		return f
	}
	return nil
}

// waitIsStated rests on Go's own word for how long a goroutine has been blocked, which needs only one dump.
func waitIsStated(g *episode.Episode, signs suspects) *Finding {
	for _, thread := range signs.held {
		last := thread.Stacks[len(thread.Stacks)-1]
		if last.Waited.Value < max(time.Minute, silentRecords*g.UsualRecordTime()) || commitsMove(g) {
			continue
		}
		f := &Finding{}
		f.claim(provesIf(!thread.Guessed), fmt.Sprintf("The handler is stuck, not slow: %s has been blocked in one call for at least %s.",
			thread.Name, human.Duration(last.Waited.Value)), last.Quote())
		return f
	}
	return nil
}

// inTurn reports whether members were evicted one after another, as they do when a partition passes from each to the next.
func inTurn(gone []*membership.Eviction) bool {
	return len(gone) > 1 && (gone[0].At.IsZero() || gone[len(gone)-1].At.Sub(gone[0].At) >= gone[0].Limit/2)
}

func membersStayAway(g *episode.Episode, signs suspects) *Finding {
	gone, held := signs.gone, signs.held
	if len(gone) < len(g.Evictions) || slices.ContainsFunc(evictedThreads(g, gone), wakesOnSocket) {
		return nil
	}
	// Members that fall together share no record: everything has become slow, or a service that they all call hangs.
	if len(gone) > 1 && !inTurn(gone) && len(held) == 0 {
		return nil
	}
	for _, e := range gone {
		absence := g.Absence(e)
		watched := slices.ContainsFunc(held, func(t *stacks.Thread) bool { return len(t.LastStay()) > 1 })
		brief, long := absence < missedIntervals*e.Limit, absence >= 2*missedIntervals*e.Limit
		supported := inTurn(gone) || watched || long
		if brief || !supported || workedSince(g, e.Consumer, e.At) {
			continue
		}
		f := &Finding{}
		f.claim(provesIf(watched && (inTurn(gone) || long)),
			fmt.Sprintf("The handler is stuck, not slow: %s left the group and did not come back in %s, although its limit is %s.",
				e.Name, human.Duration(absence), g.Settings.LimitWords(e.Limit)), e.Quote())
		return f
	}
	return nil
}

// loopPassesOn needs no long watch: a member that kept up fell into the same loop as soon as it got a fallen member's partitions.
// A handler that has become slow is slow in all members at once.
func loopPassesOn(g *episode.Episode, signs suspects) *Finding {
	gone := signs.gone
	if !inTurn(gone) || len(gone) < len(g.Evictions) {
		return nil
	}
	first, next := gone[0], gone[1]
	// The second member did ordinary work until it got the partitions, and for a part of that batch.
	ordinaryUntil := timespan.Later(first.At, next.At.Add(-next.Limit/2))
	var seen []stacks.Stack
	looping := 0
	for _, thread := range signs.held {
		stay := thread.LastStay()
		for len(stay) > 2 && stay[0].Dump.Exact() && stay[0].Dump.At.Before(ordinaryUntil) {
			stay = stay[1:]
		}
		if len(stay) > 1 && needsNoAnswer(stay) {
			seen, looping = append(seen, stay...), looping+1
		}
	}
	frame, inFrame := stacks.HotFrame(seen)
	if looping < 2 || len(inFrame) < len(seen) {
		return nil
	}
	keptUp := slices.ContainsFunc(g.Tracks, func(t *lag.Track) bool {
		points := t.During(timespan.Of(first.At.Add(-first.Limit/2), first.At))
		return len(points) > 1 && points[0].Committed() != points[len(points)-1].Committed() && points[len(points)-1].Lag().Value <= lag.SmallLag
	})
	passedOn := slices.ContainsFunc(g.Still, func(t *lag.Track) bool {
		phase, _ := g.StillPhase(t)
		perRecord := first.At.Add(g.Absence(first)).Sub(phase.First.At) / time.Duration(max(phase.First.Lag.Value, 1))
		return slices.Contains(first.Partitions, t.Partition) && slices.Contains(next.Partitions, t.Partition) &&
			phase.Span().Holds(first.At) && phase.Last.At.After(next.At.Add(-next.Limit/2)) &&
			perRecord.Seconds()*g.FastestCommitRate() >= silentRecords
	})
	if !keptUp || !passedOn {
		return nil
	}
	f := &Finding{}
	f.claim(supports, fmt.Sprintf("The handler looks stuck, not slow: the group kept up elsewhere until an evicted member's partitions "+
		"moved. Then their new owner fell too, and all %s show them %s in %s.",
		human.Count(len(seen), "stack"), stacks.UsualWait(seen), stacks.ShortFrame(frame.Method)), next.Quote(), seen[len(seen)-1].Quote())
	return f
}

// needsNoAnswer reports whether a thread spins or sleeps. One that waits for a service may only be slow, and make that slower still.
func needsNoAnswer(stay []stacks.Stack) bool {
	wait := stacks.UsualWait(stay)
	return wait == stacks.Computing || wait == stacks.Sleeping
}

// ownerFallsSilent is for a member that stays in its group, as after the interval was raised.
func ownerFallsSilent(g *episode.Episode, signs suspects) *Finding {
	held := signs.held
	usual := g.UsualRecordTime()
	for _, thread := range held {
		stay := lateHalf(thread.LastStay())
		first, last := stay[0], stay[len(stay)-1]
		consumer := silentConsumer(g, thread, first.Dump.At)
		if usual == 0 || consumer == nil || !last.Dump.Exact() || len(g.Tracks) > 0 && len(g.Still) == 0 {
			continue
		}
		silence, quotes := stacks.Between(first, last), []cite.Quote{last.Quote()}
		if work := g.WorkOf(consumer, timespan.Span{From: g.Span.From, To: last.Dump.At}); work.Last != nil {
			quotes = []cite.Quote{handling.ActivityQuote(work.Last), last.Quote()}
			// The log may just have been saved before the dumps, unless the commits stopped with its lines.
			if stoppedWith(g, consumer, work.To) {
				silence = last.Dump.At.Sub(work.To)
			}
		}
		if silence < max(silentRecords*usual, 3*time.Second) {
			continue
		}
		f := &Finding{}
		f.claim(provesIf(len(g.Still) > 0),
			fmt.Sprintf("The handler is stuck, not slow: records take up to %s, yet %s logged none for %s and was still in it.",
				human.Duration(usual), consumer.Name, human.Duration(silence)), quotes...)
		return f
	}
	return nil
}

// silentConsumer finds the thread's consumer, by its partition where replicas share thread names.
func silentConsumer(g *episode.Episode, thread *stacks.Thread, since time.Time) *clientlog.Consumer {
	candidates := []*clientlog.Consumer{thread.Consumer}
	if thread.Consumer == nil {
		for _, track := range g.Still {
			candidates = append(candidates, track.Owner.Consumer)
		}
	}
	for _, consumer := range candidates {
		if g.Traceable(consumer) && !workedSince(g, consumer, since) {
			return consumer
		}
	}
	return nil
}

func stoppedWith(g *episode.Episode, c *clientlog.Consumer, lastLine time.Time) bool {
	return slices.ContainsFunc(g.Still, func(t *lag.Track) bool {
		phase, _ := g.StillPhase(t)
		return t.Owner.Consumer == c && phase.Since.Sub(lastLine).Abs() <= 2*g.CommitCadence+timespan.ClockSkew
	})
}
