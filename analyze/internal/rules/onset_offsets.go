package rules

import (
	"cmp"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/membership"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// When trouble began, as offsets and member lists show it.

// commitJitter is how late a commit may be, beyond the group's habit, before anything is wrong.
const commitJitter = 5 * time.Second

// timeByOffsets times a finding by when each partition stood still or, failing that, lost ground.
func (f *Finding) timeByOffsets(g *episode.Episode, tracks []*lag.Track) {
	f.timeEach(tracks, func(t *lag.Track) causal.Timing {
		if g.StoodStill(t) {
			return stillTiming(g, t)
		}
		return growthTiming(g, t)
	})
}

func (f *Finding) timeEach(tracks []*lag.Track, timingOf func(*lag.Track) causal.Timing) {
	f.timings = map[evidence.Partition]causal.Timing{}
	for _, track := range tracks {
		if timing := timingOf(track); timing.Onset.Known() {
			f.timings[track.Partition], f.Timing = timing, firstOf(f.Timing, timing)
		}
	}
}

// timeAsStanding is for a limit that shows only once it is reached, and may have been there all along.
func (f *Finding) timeAsStanding(g *episode.Episode, tracks []*lag.Track) {
	f.timeByOffsets(g, tracks)
	f.Onset, f.timings = causal.Interval{Latest: cmp.Or(f.Onset.Latest, g.Window().From)}, nil
}

// firstOf is the timing of something that began with the earlier of two things, and lasts as long as either.
func firstOf(a, b causal.Timing) causal.Timing {
	switch {
	case !a.Onset.Known():
		return b
	case !b.Onset.Known():
		return a
	}
	both := causal.Timing{
		Onset: causal.Interval{
			Earliest: timespan.Earlier(a.Onset.Earliest, b.Onset.Earliest),
			Latest:   timespan.Earlier(a.Onset.Latest, b.Onset.Latest),
		},
		LastSeen: timespan.Later(a.LastSeen, b.LastSeen),
	}
	if !a.Over.IsZero() && !b.Over.IsZero() {
		both.Over = timespan.Later(a.Over, b.Over)
	}
	return both
}

// stillTiming begins no earlier than the last commit, and no later than when the next one was overdue.
func stillTiming(g *episode.Episode, t *lag.Track) causal.Timing {
	phase := longestStill(g, t)
	overdue := phase.First.At.Add(commitAllowance(g, phase))
	return causal.Timing{Onset: causal.Interval{Earliest: sampleBefore(t, phase.Since), Latest: overdue}, LastSeen: phase.Last.At}
}

// growthTiming allows for a commit or two on either side, as a trend is only seen from commit to commit.
func growthTiming(g *episode.Episode, t *lag.Track) causal.Timing {
	losing := lists.Filter(t.Phases, func(p lag.Phase) bool {
		return slices.Contains([]lag.Trend{lag.Growing, lag.Standing, lag.Rising}, p.Trend) && g.Window().Overlaps(p.Span())
	})
	if len(losing) == 0 {
		return causal.Timing{}
	}
	phase := lists.Most(losing, func(p lag.Phase) time.Duration { return p.Span().Duration() })
	allowance := commitAllowance(g, phase)
	onset := causal.Interval{Earliest: sampleBefore(t, phase.First.At.Add(-allowance)), Latest: phase.First.At.Add(allowance)}
	return causal.Timing{Onset: onset, LastSeen: phase.Last.At}
}

// commitAllowance is how long after a commit a fault can have come, and still have cost the next one.
func commitAllowance(g *episode.Episode, phase lag.Phase) time.Duration {
	usual := lag.LongestCommitInterval
	if g.CommitCadence > 0 {
		usual = 2*g.CommitCadence + commitJitter
	}
	return min(usual, phase.Span().Duration()/2)
}

// sampleBefore is zero if the partition was not yet watched.
func sampleBefore(t *lag.Track, at time.Time) time.Time {
	i, _ := slices.BinarySearchFunc(t.Samples, at, func(p lag.Sample, at time.Time) int { return p.At().Compare(at) })
	if i == 0 {
		return time.Time{}
	}
	return t.Samples[i-1].At()
}

// emptyTiming begins with what made the last member go, which the broker acts on only a timeout later.
func emptyTiming(g *episode.Episode, empty []membership.Sample) causal.Timing {
	timing := causal.Timing{Onset: causal.Interval{Latest: empty[0].At}, LastSeen: empty[len(empty)-1].At}
	timeout := max(g.Settings.PollInterval.Duration(), g.Settings.SessionTimeout.Duration())
	for _, sample := range g.MemberSamples {
		if len(sample.Members) > 0 && !sample.At.IsZero() && sample.At.Before(empty[0].At) {
			timing.Onset.Earliest = sample.At.Add(-timeout)
		}
	}
	return timing
}

// jumpTiming lies between the two samples.
func jumpTiming(jump lag.Jump) causal.Timing {
	return causal.Timing{Onset: causal.Interval{Earliest: jump.Before.At, Latest: jump.After.At}, LastSeen: jump.After.At}
}

// seenAt is the timing of a state that one reading shows, and that may be far older.
func seenAt(t time.Time) causal.Timing {
	return causal.Timing{Onset: causal.Interval{Latest: t}, LastSeen: t}
}
