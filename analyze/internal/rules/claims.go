package rules

import (
	"fmt"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/internal/facts"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// Claims that several rules make.

func worst(g *facts.Group, tracks []*facts.Track) *facts.Track {
	peaks := make([]int64, len(tracks))
	for i, track := range tracks {
		peaks[i] = track.PeakLag(g.Window())
	}
	return tracks[slices.Index(peaks, slices.Max(peaks))]
}

// claimStill says that offsets stood still on those of the tracks where they did.
func (f *Finding) claimStill(g *facts.Group, tracks []*facts.Track) bool {
	still := facts.Filter(tracks, func(t *facts.Track) bool { return g.Took(t, facts.Frozen, facts.Paused) })
	if len(still) == 0 {
		return false
	}
	track := worst(g, still)
	spell, _ := track.Spell(g.Window(), facts.Frozen, facts.Paused)
	text := fmt.Sprintf("The committed offset of %s stayed at %d for %s", track, spell.First.Committed.Value, human.Duration(spell.Span().Duration()))
	if from, to := spell.First.Lag.Value, spell.Last.Lag.Value; track.Uncommitted {
		text = fmt.Sprintf("Nothing was ever committed on %s, although %s arrived in %s", track, human.Count(to, "record"), human.Duration(spell.Last.At.Sub(spell.Since)))
	} else if to > from {
		text += fmt.Sprintf(", while its lag rose from %s to %s", human.Number(from), human.Number(to))
	} else {
		text += fmt.Sprintf(", with %s waiting", human.Count(to, "record"))
	}
	if len(still) > 1 {
		text += fmt.Sprintf("; %s stood still too", human.Count(len(still)-1, "other partition"))
	}
	f.claim(text+".", spell.First.Quote(), spell.Last.Quote())
	return true
}

// claimGrowth sets the produce rate against the commit rate on the tracks that lose ground.
func (f *Finding) claimGrowth(g *facts.Group, tracks []*facts.Track) bool {
	behind := facts.Filter(tracks, func(t *facts.Track) bool { return g.Took(t, facts.Growing, facts.Standing) })
	if len(behind) == 0 {
		return false
	}
	track := worst(g, behind)
	spell, _ := track.Spell(g.Window(), facts.Growing, facts.Standing)
	produced, consumed := rates(g, behind)
	f.claim(fmt.Sprintf("On %s, producers write %s and the group commits %s; the lag of %s went from %s to %s in %s.",
		trackNames(behind), human.Rate(produced), human.Rate(consumed), track,
		human.Number(spell.First.Lag.Value), human.Number(spell.Last.Lag.Value), human.Duration(spell.Span().Duration())),
		spell.First.Quote(), spell.Last.Quote())
	return true
}

// claimLag says what the tracks' offsets did, if they were watched.
func (f *Finding) claimLag(g *facts.Group, tracks []*facts.Track) bool {
	return f.claimStill(g, tracks) || f.claimGrowth(g, tracks)
}

// rates adds up each track's produce and commit rate while it lost ground.
func rates(g *facts.Group, tracks []*facts.Track) (produced, consumed float64) {
	for _, track := range tracks {
		span := g.Worsening()
		if spell, found := track.Spell(g.Window(), facts.Growing, facts.Standing); found {
			span = spell.Span()
		}
		produced, consumed = produced+track.ProduceRate(span).Value, consumed+track.CommitRate(span).Value
	}
	return produced, consumed
}

// losingGround returns the partitions whose members work and don't keep up.
func losingGround(g *facts.Group) []*facts.Track { return g.TracksThat(facts.Growing, facts.Standing) }

// standingStill returns the partitions without commits, however briefly that was watched.
func standingStill(g *facts.Group) []*facts.Track { return g.TracksThat(facts.Frozen, facts.Paused) }

// commitsMove reports whether offsets were watched and none stood still.
func commitsMove(g *facts.Group) bool {
	return g.HasOffsetSeries() && len(standingStill(g)) == 0 && slices.ContainsFunc(g.Tracks, (*facts.Track).Moved)
}

// inTrouble reports whether there is more than a hint of an episode.
func inTrouble(g *facts.Group) bool {
	return g.Episode != nil && (!g.Episode.Tentative || len(standingStill(g)) > 0)
}

// logCovers reports whether every troubled consumer's log spans the episode and
// shows routine group events, so that the absence of a line means something.
func logCovers(g *facts.Group) bool {
	routine := facts.Filter(g.History, func(e *facts.Event) bool { return e.Is(evidence.Joined, evidence.Assigned) && e.Consumer != nil })
	if len(routine) == 0 || !g.Window().Known() || routine[0].At.After(g.Worsening().To) {
		return false
	}
	reaches := slices.ContainsFunc(g.Consumers, func(c *facts.Consumer) bool { return !c.LogEnd.Before(g.Window().From) })
	unlogged := slices.ContainsFunc(g.Lagging(), func(t *facts.Track) bool {
		return t.Owner.Member != "" && t.Owner.Consumer == nil && len(g.Consumers) < g.MemberCount().Value
	})
	return reaches && !unlogged
}

// silentLog rules a cause out where it would have had to show in the log.
func silentLog(g *facts.Group, what string) Outcome {
	if logCovers(g) {
		return Outcome{Against: "The log covers the episode and has no " + what + ".", FromSilence: true}
	}
	return cannotTell(needLog)
}

// waitingInPoll words the dumps of threads that are short of records.
func waitingInPoll(threads []*facts.Thread) (string, facts.Quote) {
	all := facts.Sightings(threads)
	idle := facts.Filter(all, func(s facts.Sighting) bool { return s.Doing == facts.InPoll })
	return fmt.Sprintf("The consumer threads were waiting for fetched data in %d of %d stacks.", len(idle), len(all)), idle[0].Quote()
}

// starved returns the lagging partitions' threads, if they are short of records.
func starved(g *facts.Group) ([]*facts.Thread, bool) {
	lagging := g.Lagging()
	return g.ThreadsOf(lagging), g.Starved(lagging)
}

// keptBusy reports whether the handler, and not the supply of records, sets the lagging members' pace.
func keptBusy(g *facts.Group) bool {
	threads := g.ThreadsOf(g.Lagging())
	if used := g.Utilization(g.Lagging()); used.Known && used.Value < facts.IdleShare && len(facts.Busy(facts.Sightings(threads))) < len(facts.Sightings(threads)) {
		return false
	}
	return slices.ContainsFunc(threads, func(t *facts.Thread) bool {
		return len(t.Sightings) > 1 && 4*len(facts.Busy(t.Sightings)) >= 3*len(t.Sightings)
	})
}

// claimHotFrame names the frame where the threads' time goes.
func (f *Finding) claimHotFrame(threads []*facts.Thread) {
	busy := facts.Busy(facts.Sightings(threads))
	frame, showing := facts.HotFrame(busy)
	if len(showing) == 0 {
		return
	}
	f.Frame = frame.Method
	f.addThreads(facts.Filter(threads, func(t *facts.Thread) bool { return len(facts.Busy(t.Sightings)) > 0 }))
	f.claim(fmt.Sprintf("The time goes to %s%s, %s: %d of %s of a busy consumer thread show it.",
		frame.Method, inBrackets(frame.Location), facts.UsualWait(showing), len(showing), human.Count(len(busy), "stack")), showing[0].Quote())
}
