package rules

import (
	"fmt"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/facts"
	"github.com/lagmortem/lagmortem/internal/human"
)

// Claims that several rules make.

// claimStill says that offsets stood still on those of the tracks where they did.
func (f *Finding) claimStill(g *facts.Group, tracks []*facts.Track) bool {
	still := facts.Filter(tracks, g.StoodStill)
	if len(still) == 0 {
		return false
	}
	track := worst(g, still)
	spell := longestStill(g, track)
	text := fmt.Sprintf("The committed offset of %s stayed at %d for %s", track, spell.First.Committed.Value, human.Duration(spell.Span().Duration()))
	if from, to := spell.First.Lag.Value, spell.Last.Lag.Value; track.Uncommitted {
		text = fmt.Sprintf("Nothing was ever committed on %s, although %s arrived in %s",
			track, human.Count(to, "record"), human.Duration(spell.Last.At.Sub(spell.Since)))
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

// longestStill is for a partition that stood still during the episode.
func longestStill(g *facts.Group, track *facts.Track) facts.Spell {
	spells := facts.Filter(track.Spells, func(s facts.Spell) bool { return s.IsStill() && g.Window().Overlaps(s.Span()) })
	return facts.Most(spells, func(s facts.Spell) time.Duration { return s.Span().Duration() })
}

// claimGrowth sets the produce rate against the commit rate on the tracks that lose ground.
func (f *Finding) claimGrowth(g *facts.Group, tracks []*facts.Track) bool {
	behind := facts.Filter(tracks, g.LostGround)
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

// waitingInPoll words the dumps of threads that are short of records.
func waitingInPoll(threads []*facts.Thread) (string, facts.Quote) {
	all := facts.Sightings(threads)
	idle := facts.Idle(all)
	return fmt.Sprintf("The consumer threads were waiting for fetched data in %d of %d stacks.", len(idle), len(all)), idle[0].Quote()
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
