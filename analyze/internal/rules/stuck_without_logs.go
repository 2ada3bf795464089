package rules

import (
	"fmt"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/membership"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/internal/human"
)

// Proofs of a stuck handler that rest on tables and dumps.

// memberCounts are the samples of the episode that count members.
func memberCounts(g *episode.Episode) []membership.Sample {
	return lists.Filter(g.EpisodeMemberSamples(), func(c membership.Sample) bool { return c.Count.Known && !c.At.IsZero() })
}

// membersReturn reports whether tables show the group to grow again after it shrank.
func membersReturn(g *episode.Episode) bool {
	counts, fell := memberCounts(g), false
	for i := 1; i < len(counts); i++ {
		if fell && counts[i].Count.Value > counts[i-1].Count.Value && len(g.Consumers) == 0 {
			return true
		}
		fell = fell || counts[i].Count.Value < counts[i-1].Count.Value
	}
	return len(g.Consumers) == 0 && g.Rejoins() > 0
}

func membersFallInTables(g *episode.Episode, signs suspects) *Finding {
	held := signs.held
	if len(g.Evictions) > 0 || len(held) < 2 || membersReturn(g) || slices.ContainsFunc(held, wakesOnSocket) {
		return nil
	}
	counts := memberCounts(g)
	var falls []membership.Sample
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
	f := &Finding{}
	f.claim(supports,
		fmt.Sprintf("The group shrank from %d members to %d, one every %s or so, and none came back in %s.",
			counts[0].Count.Value, counts[len(counts)-1].Count.Value, human.Duration(interval), human.Duration(absence)), falls[0].Quote,
		falls[len(falls)-1].Quote)
	return f
}

// groupStaysEmpty is for a capture that began after the last member fell.
func groupStaysEmpty(g *episode.Episode, signs suspects) *Finding {
	held := signs.held
	// A view of offsets counts the members only when there are none, so the others must be looked at too.
	counts := lists.Only(g.EpisodeMemberSamples(), func(c membership.Sample) bool { return !c.At.IsZero() })
	watched := len(held) > 0 && len(held[0].LastStay()) >= 2 && !slices.ContainsFunc(held, wakesOnSocket)
	empty := len(counts) >= missedIntervals && len(lists.Filter(counts, membership.Sample.Empty)) == len(counts)
	if !watched || !empty || g.AssignsManually() || slices.ContainsFunc(g.Evictions, loggedItsReturn) {
		return nil
	}
	first, last := counts[0], counts[len(counts)-1]
	limit := g.Settings.PollInterval.Duration()
	if last.At.Sub(first.At) < missedIntervals*limit || last.At.Sub(first.At) > time.Duration(len(counts))*limit {
		return nil // too short a watch, or one with gaps in which a slow member could have come and gone
	}
	f := &Finding{}
	f.claim(provesIf(len(held) > 1 && !held[0].Guessed),
		fmt.Sprintf("The handler is stuck, not slow: its threads are alive, and no member came back in %s, although the limit is %s.",
			human.Duration(last.At.Sub(first.At)), g.Settings.LimitWords(limit)), first.Quote, last.Quote)
	return f
}

// slowestPlausible is more than records take in a group that has ever kept up.
const slowestPlausible = 3 * time.Second

// smallBatchNeverEnds needs no record lines: a batch holds no more than was waiting when the commits
// stopped, and the group's own commits show how fast a record used to be.
func smallBatchNeverEnds(g *episode.Episode, signs suspects) *Finding {
	held, records := signs.held, g.Settings.PollRecords
	answered := slices.ContainsFunc(held, func(t *stacks.Thread) bool { return wakesOnSocket(t) && !neverMoves(t) })
	if len(held) == 0 || len(g.Evictions) > 0 || membersReturn(g) || answered {
		return nil
	}
	fastest := g.FastestCommitRate()
	for _, track := range g.Still {
		phase, _ := g.StillPhase(track)
		inHand := max(phase.First.Lag.Value, 1) + records.Value/2
		if records.Assumed() {
			if !track.Moved() || len(held[0].LastStay()) < 2 {
				continue // nothing bounds the batch
			}
			inHand = max(phase.First.Lag.Value, 1)
		} else {
			inHand = min(inHand, records.Value)
		}
		perRecord := phase.Span().Duration() / time.Duration(inHand)
		outOfLine := fastest > 0 && perRecord.Seconds()*fastest >= silentRecords
		// A group that kept up showed only its producers' pace, so a long wait for each record will do if the dumps all agree.
		farSlower := fastest == 0 || neverMoves(held[0]) && perRecord.Seconds()*fastest >= silentRecords/4
		implausible := farSlower && perRecord >= slowestPlausible && len(held[0].LastStay()) >= 3
		if !outOfLine && !implausible {
			continue
		}
		text := fmt.Sprintf("A batch of about %s has not ended in %s", human.Count(inHand, "record"), human.Duration(phase.Span().Duration()))
		if outOfLine {
			text += ", although a consumer of this group has handled " + human.Rate(fastest)
		}
		f := &Finding{}
		f.claim(supports, text+".", records.Quote, phase.Last.Quote())
		return f
	}
	return nil
}
