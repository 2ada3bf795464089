package rules

import (
	"fmt"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/facts"
	"github.com/lagmortem/lagmortem/internal/human"
)

// stuckProof is one way to show that a handler does not return. It is given the
// evictions with no return and the threads that stay in their handler.
type stuckProof func(g *facts.Group, gone []*facts.Eviction, held []*facts.Thread) *Finding

const (
	// silentRecords is how many usual record times make a silence that no slow record explains.
	silentRecords = 20
	// missedIntervals is how long a member must stay away: a batch that overruns its limit fourfold is rare.
	missedIntervals = 3
)

func recordLinesStop(g *facts.Group, gone []*facts.Eviction, held []*facts.Thread) *Finding {
	usual := g.UsualRecordTime()
	if !g.LogsRecords() || usual == 0 {
		return nil
	}
	for _, e := range gone {
		if !g.Traceable(e.Consumer) || e.At.IsZero() || workedSince(g, e.Consumer, e.At.Add(-e.Limit/4)) {
			continue
		}
		absence := g.Absence(e)
		work := g.WorkOf(e.Consumer, facts.Span{From: g.Span.From, To: e.At})
		silence := e.Limit + absence
		if work.Last != nil {
			silence = min(silence, e.At.Add(absence).Sub(work.To))
		}
		// Where others were as long over one record and came back, this one may yet.
		outlasted := slices.ContainsFunc(g.Evictions, func(o *facts.Eviction) bool { return o.Return != nil && 2*o.Batch().Duration() > silence })
		if silence < silentRecords*usual || outlasted {
			continue
		}
		f := &Finding{Confidence: likelyIf(absence >= e.Limit*4/5 || len(held) > 0 && absence > 0)}
		quotes := []facts.Quote{e.Quote()}
		if work.Last != nil {
			quotes = []facts.Quote{facts.ActivityQuote(work.Last), e.Quote()}
		}
		f.claim(fmt.Sprintf("The handler is stuck, not slow: records take up to %s, yet %s logged none for %s, left the group and never came back.",
			human.Duration(usual), e.Name, human.Duration(silence)), quotes...)
		return f
	}
	return nil
}

// callHangs rests on CPU time: a thread that wakes even once gains some.
func callHangs(g *facts.Group, gone []*facts.Eviction, held []*facts.Thread) *Finding {
	if membersReturn(g) || commitsMove(g) && len(gone) == 0 {
		return nil
	}
	for _, thread := range held {
		stay := thread.LastStay()
		asleep := unchangedTail(stay)
		first, last := asleep[0], asleep[len(asleep)-1]
		span := facts.Between(first, last)
		if len(asleep) < 2 || span < 3*time.Second || len(asleep) < 3 && len(stay) > 2 || span < silentRecords*g.UsualRecordTime()/4 {
			continue
		}
		// Waiting for a whole batch that a pool works on takes no CPU either.
		outlasted := slices.ContainsFunc(g.Evictions, func(e *facts.Eviction) bool {
			return e.Return != nil && (thread.Consumer == nil || e.Consumer == thread.Consumer) && e.Batch().Duration() > span
		})
		if outlasted || last.Wait == facts.Parked && facts.PoolWorks(first, last) {
			continue
		}
		f := &Finding{Confidence: likelyIf(!thread.Guessed && (len(gone) > 0 || len(g.TracksThat(facts.Frozen)) > 0 || inTrouble(g) && len(asleep) > 2))}
		f.claim(fmt.Sprintf("The handler is stuck, not slow: thread %s used no CPU at all in %s, so one call never returned.", thread.Name, human.Duration(span)),
			first.Quote(), last.Quote())
		return f
	}
	return nil
}

func unchangedTail(stay []facts.Sighting) []facts.Sighting {
	last := stay[len(stay)-1]
	slack := time.Duration(0)
	if last.Wait == facts.OnLock {
		slack = 5 * time.Millisecond // a blocked thread wakes now and then to try again
	}
	from := len(stay) - 1
	for from > 0 && last.CPU.Known && stay[from-1].CPU.Known && last.CPU.Value-stay[from-1].CPU.Value <= slack && slices.Equal(stay[from-1].Frames, last.Frames) {
		from--
	}
	return stay[from:]
}

// wakesOnSocket marks a thread that gets replies, as a slow caller does, or may for all that the dump says.
func wakesOnSocket(t *facts.Thread) bool {
	stay := t.LastStay()
	return len(stay) > 0 && facts.UsualWait(stay) == facts.OnSocket && len(unchangedTail(stay)) < 2
}

// inTurn reports whether members fell one after another, as they do when a partition passes from each to the next.
func inTurn(gone []*facts.Eviction) bool {
	return len(gone) > 1 && (gone[0].At.IsZero() || gone[len(gone)-1].At.Sub(gone[0].At) >= gone[0].Limit/2)
}

func membersStayAway(g *facts.Group, gone []*facts.Eviction, held []*facts.Thread) *Finding {
	if len(gone) < len(g.Evictions) || slices.ContainsFunc(evictedThreads(g, gone), wakesOnSocket) {
		return nil
	}
	// Members that fall together share no record: everything has become slow, or a service that they all call hangs.
	if len(gone) > 1 && !inTurn(gone) && len(held) == 0 {
		return nil
	}
	for _, e := range gone {
		absence := g.Absence(e)
		watched := slices.ContainsFunc(held, func(t *facts.Thread) bool { return len(t.LastStay()) > 1 })
		supported := inTurn(gone) || watched
		if absence < missedIntervals*e.Limit || !supported && absence < 2*missedIntervals*e.Limit || workedSince(g, e.Consumer, e.At) {
			continue
		}
		f := &Finding{Confidence: likelyIf(inTurn(gone) && watched || watched && absence >= 2*missedIntervals*e.Limit)}
		f.claim(fmt.Sprintf("The handler is stuck, not slow: %s left the group and did not come back in %s, although its limit is %s.",
			e.Name, human.Duration(absence), human.Duration(e.Limit)), e.Quote())
		return f
	}
	return nil
}

// memberCounts are the censuses of the episode that count members.
func memberCounts(g *facts.Group) []facts.Census {
	return facts.Filter(g.EpisodeCensuses(), func(c facts.Census) bool { return c.Count.Known && !c.At.IsZero() })
}

// membersReturn reports whether tables show the group to grow again after it shrank.
func membersReturn(g *facts.Group) bool {
	counts, fell := memberCounts(g), false
	for i := 1; i < len(counts); i++ {
		if fell && counts[i].Count.Value > counts[i-1].Count.Value && len(g.Consumers) == 0 {
			return true
		}
		fell = fell || counts[i].Count.Value < counts[i-1].Count.Value
	}
	return len(g.Consumers) == 0 && g.Rejoins() > 0
}

func membersFallInTables(g *facts.Group, _ []*facts.Eviction, held []*facts.Thread) *Finding {
	if len(g.Evictions) > 0 || len(held) < 2 || membersReturn(g) || slices.ContainsFunc(held, wakesOnSocket) {
		return nil
	}
	counts := memberCounts(g)
	var falls []facts.Census
	for i := 1; i < len(counts); i++ {
		if counts[i].Count.Value < counts[i-1].Count.Value {
			falls = append(falls, counts[i])
		}
	}
	if len(falls) < 2 {
		return nil
	}
	// Each member falls one poll interval after the one before.
	interval := falls[len(falls)-1].At.Sub(falls[0].At) / time.Duration(len(falls)-1)
	absence := counts[len(counts)-1].At.Sub(falls[0].At)
	if absence < missedIntervals*interval {
		return nil
	}
	f := &Finding{Confidence: diagnosis.Possible}
	f.claim(fmt.Sprintf("The group shrank from %d members to %d, one every %s or so, and none came back in %s.",
		counts[0].Count.Value, counts[len(counts)-1].Count.Value, human.Duration(interval), human.Duration(absence)), falls[0].Quote, falls[len(falls)-1].Quote)
	return f
}

// groupStaysEmpty is for a capture that began after the last member fell.
func groupStaysEmpty(g *facts.Group, _ []*facts.Eviction, held []*facts.Thread) *Finding {
	// A view of offsets counts the members only when there are none, so the others must be looked at too.
	counts := facts.Filter(g.EpisodeCensuses(), func(c facts.Census) bool { return !c.At.IsZero() })
	if slices.ContainsFunc(g.Evictions, cameBack) || len(counts) < missedIntervals || len(held) == 0 || len(held[0].LastStay()) < 2 || slices.ContainsFunc(held, wakesOnSocket) ||
		slices.ContainsFunc(counts, func(c facts.Census) bool { return !c.Empty() }) || g.AssignsManually() {
		return nil
	}
	first, last := counts[0], counts[len(counts)-1]
	limit := g.Settings.PollInterval.Duration()
	if last.At.Sub(first.At) < missedIntervals*limit || last.At.Sub(first.At) > time.Duration(len(counts))*limit {
		return nil // too short a watch, or one with gaps in which a slow member could have come and gone
	}
	f := &Finding{Confidence: likelyIf(len(held) > 1 && !held[0].Guessed)}
	f.claim(fmt.Sprintf("The handler is stuck, not slow: its threads are alive, and no member came back in %s, although the limit is %s.",
		human.Duration(last.At.Sub(first.At)), limitWords(g, limit)), first.Quote, last.Quote)
	return f
}

// ownerFallsSilent is for a member that stays in its group, as after the interval was raised.
func ownerFallsSilent(g *facts.Group, _ []*facts.Eviction, held []*facts.Thread) *Finding {
	usual := g.UsualRecordTime()
	for _, thread := range held {
		stay := lateHalf(thread.LastStay())
		first, last := stay[0], stay[len(stay)-1]
		consumer := silentConsumer(g, thread, first.Dump.At)
		if usual == 0 || consumer == nil || !last.Dump.Exact() || len(g.Tracks) > 0 && len(standingStill(g)) == 0 {
			continue
		}
		silence, quotes := facts.Between(first, last), []facts.Quote{last.Quote()}
		if work := g.WorkOf(consumer, facts.Span{From: g.Span.From, To: last.Dump.At}); work.Last != nil {
			quotes = []facts.Quote{facts.ActivityQuote(work.Last), last.Quote()}
			// The log may just have been saved before the dumps, unless the commits stopped with its lines.
			if stoppedWith(g, consumer, work.To) {
				silence = last.Dump.At.Sub(work.To)
			}
		}
		if silence < max(silentRecords*usual, 3*time.Second) {
			continue
		}
		f := &Finding{Confidence: likelyIf(len(standingStill(g)) > 0)}
		f.claim(fmt.Sprintf("The handler is stuck, not slow: records take up to %s, yet %s logged none for %s and was still in it.",
			human.Duration(usual), consumer.Name, human.Duration(silence)), quotes...)
		return f
	}
	return nil
}

// silentConsumer finds the thread's consumer, by its partition where replicas share thread names.
func silentConsumer(g *facts.Group, thread *facts.Thread, since time.Time) *facts.Consumer {
	candidates := []*facts.Consumer{thread.Consumer}
	if thread.Consumer == nil {
		for _, track := range standingStill(g) {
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

func stoppedWith(g *facts.Group, c *facts.Consumer, lastLine time.Time) bool {
	return slices.ContainsFunc(standingStill(g), func(t *facts.Track) bool {
		spell, _ := t.Spell(g.Window(), facts.Frozen, facts.Paused)
		return t.Owner.Consumer == c && spell.Since.Sub(lastLine).Abs() <= 2*g.CommitCadence+facts.ClockSkew
	})
}

// smallBatchNeverEnds needs no record lines: the batch size is known, and the
// group's own commits show how fast a record used to be.
func smallBatchNeverEnds(g *facts.Group, _ []*facts.Eviction, held []*facts.Thread) *Finding {
	records := g.Settings.PollRecords
	if records.Assumed() || len(held) == 0 || len(g.Evictions) > 0 || membersReturn(g) || slices.ContainsFunc(held, wakesOnSocket) {
		return nil
	}
	fastest := 0.0
	for _, track := range g.Tracks {
		fastest = max(fastest, track.FastestCommitRate())
	}
	for _, track := range standingStill(g) {
		spell, _ := track.Spell(g.Window(), facts.Frozen, facts.Paused)
		perRecord := spell.Span().Duration() / time.Duration(min(records.Value, max(spell.First.Lag.Value, 1)+records.Value/2))
		outOfLine := fastest > 0 && perRecord.Seconds()*fastest >= silentRecords
		if !outOfLine && (fastest > 0 || perRecord < 3*time.Second || len(held[0].LastStay()) < 3) {
			continue
		}
		f := &Finding{Confidence: diagnosis.Possible}
		text := fmt.Sprintf("A batch of at most %s has not ended in %s", human.Count(records.Value, "record"), human.Duration(spell.Span().Duration()))
		if outOfLine {
			text += ", although a consumer of this group has handled " + human.Rate(fastest)
		}
		f.claim(text+".", records.Quote, spell.Last.Quote())
		return f
	}
	return nil
}
