package rules

import (
	"fmt"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/internal/human"
)

// Claims that several rules make.

// claimStill says that offsets stood still on those of the tracks where they did.
func (f *Finding) claimStill(bearing causal.Bearing, g *episode.Episode, tracks []*lag.Track) bool {
	still := lists.Filter(tracks, g.StoodStill)
	if len(still) == 0 {
		return false
	}
	track := worst(g, still)
	phase := longestStill(g, track)
	text := fmt.Sprintf("The committed offset of %s stayed at %d for %s", track, phase.First.Committed.Value, human.Duration(phase.Span().Duration()))
	if from, to := phase.First.Lag.Value, phase.Last.Lag.Value; track.Uncommitted {
		text = fmt.Sprintf("Nothing was ever committed on %s, although %s arrived in %s",
			track, human.Count(to, "record"), human.Duration(phase.Last.At.Sub(phase.Since)))
	} else if to > from {
		text += fmt.Sprintf(", while its lag rose from %s to %s", human.Number(from), human.Number(to))
	} else {
		text += fmt.Sprintf(", with %s waiting", human.Count(to, "record"))
	}
	if len(still) > 1 {
		text += fmt.Sprintf("; %s stood still too", human.Count(len(still)-1, "other partition"))
	}
	f.claim(bearing, text+".", phase.First.Quote(), phase.Last.Quote())
	return true
}

// longestStill is for a partition that stood still during the episode.
func longestStill(g *episode.Episode, track *lag.Track) lag.Phase {
	phases := lists.Filter(track.Phases, func(s lag.Phase) bool { return s.IsStill() && g.Window().Overlaps(s.Span()) })
	return lists.Most(phases, func(s lag.Phase) time.Duration { return s.Span().Duration() })
}

// claimGrowth sets the produce rate against the commit rate on the tracks that lose ground.
func (f *Finding) claimGrowth(bearing causal.Bearing, g *episode.Episode, tracks []*lag.Track) bool {
	behind := lists.Filter(tracks, g.LostGround)
	if len(behind) == 0 {
		return false
	}
	track := worst(g, behind)
	phase, _ := track.Phase(g.Window(), lag.Growing, lag.Standing)
	produced, consumed := rates(g, behind)
	f.claim(bearing, fmt.Sprintf("On %s, producers write %s and the group commits %s; the lag of %s went from %s to %s in %s.",
		trackNames(behind), human.Rate(produced), human.Rate(consumed), track,
		human.Number(phase.First.Lag.Value), human.Number(phase.Last.Lag.Value), human.Duration(phase.Span().Duration())),
		phase.First.Quote(), phase.Last.Quote())
	return true
}

// claimLag says what the tracks' offsets did, if they were watched.
func (f *Finding) claimLag(g *episode.Episode, tracks []*lag.Track) bool {
	return f.claimStill(showsImpact, g, tracks) || f.claimGrowth(showsImpact, g, tracks)
}

// rates adds up each track's produce and commit rate while it lost ground.
func rates(g *episode.Episode, tracks []*lag.Track) (produced, consumed float64) {
	for _, track := range tracks {
		span := g.Worsening()
		if phase, found := track.Phase(g.Window(), lag.Growing, lag.Standing); found {
			span = phase.Span()
		}
		produced, consumed = produced+track.ProduceRate(span).Value, consumed+track.CommitRate(span).Value
	}
	return produced, consumed
}

// waitingInPoll words the dumps of threads that are short of records.
func waitingInPoll(threads []*stacks.Thread) (string, cite.Quote) {
	all := stacks.Of(threads)
	idle := stacks.Idle(all)
	return fmt.Sprintf("The consumer threads were waiting for fetched data in %d of %d stacks.", len(idle), len(all)), idle[0].Quote()
}

// claimHotFrame names the frame where the threads' time goes.
func (f *Finding) claimHotFrame(bearing causal.Bearing, threads []*stacks.Thread) {
	busy := stacks.Busy(stacks.Of(threads))
	frame, showing := stacks.HotFrame(busy)
	if len(showing) == 0 {
		return
	}
	f.Frame, f.caller = frame.Method, stacks.CallerOfWrapper(showing, frame)
	f.addThreads(lists.Filter(threads, func(t *stacks.Thread) bool { return len(stacks.Busy(t.Stacks)) > 0 }))
	f.WaitsOn, _ = stacks.UsualDependency(showing)
	f.claim(bearing, fmt.Sprintf("The time goes to %s%s%s: %d of %s of a busy consumer thread show it.",
		frame.Method, inBrackets(frame.Location), prefixed(", ", waitWords(showing)), len(showing), human.Count(len(busy), "stack")), showing[0].Quote())
}

// ShowFrame adds the frame that the dumps point at to a general verdict that has none, as it is the best lead.
func (f *Finding) ShowFrame(g *episode.Episode) {
	if f.Frame == "" {
		f.claimFrameIfBusy(g.Doers(g.ThreadsOf(g.Lagging)))
	}
}

// claimFrameIfBusy names no frame that a few stacks were caught in by chance.
func (f *Finding) claimFrameIfBusy(threads []*stacks.Thread) {
	if sampled := stacks.Of(threads); 2*len(stacks.Busy(sampled)) >= len(sampled) {
		f.claimHotFrame(showsImpact, threads)
	}
}
