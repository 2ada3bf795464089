package facts

import "slices"

// Spell returns the track's latest spell of one of the courses within a span.
func (t *Track) Spell(span Span, courses ...Course) (Spell, bool) {
	for _, spell := range slices.Backward(t.Spells) {
		if slices.Contains(courses, spell.Course) && span.Overlaps(spell.Span()) {
			return spell, true
		}
	}
	return Spell{}, false
}

// Took reports whether a partition took one of the courses during the episode.
func (g *Group) Took(track *Track, courses ...Course) bool {
	_, found := track.Spell(g.Window(), courses...)
	return found && g.Episode != nil
}

// StillSpell returns the latest stretch of the episode in which a partition had no commit.
func (g *Group) StillSpell(track *Track) (Spell, bool) {
	return track.Spell(g.Window(), Frozen, Paused)
}

// StoodStill reports whether a partition went without commits during the episode, however briefly that was watched.
func (g *Group) StoodStill(track *Track) bool { return g.Took(track, Frozen, Paused) }

// LostGround reports whether a partition's owner worked during the episode and did not keep up.
func (g *Group) LostGround(track *Track) bool { return g.Took(track, Growing, Standing) }

func (g *Group) sortTracksByCourse() {
	g.Lagging, g.Frozen = g.lagging(), g.TracksThat(Frozen)
	g.Still, g.Losing = g.TracksWhere(g.StoodStill), g.TracksWhere(g.LostGround)
}

// TracksThat returns the partitions that took one of the courses during the episode.
func (g *Group) TracksThat(courses ...Course) []*Track {
	return g.TracksWhere(func(t *Track) bool { return g.Took(t, courses...) })
}

// StandOut is how many times the others' lag marks a backlog in a single view.
const StandOut = 4

// lagging returns the partitions that were behind during the episode. With one
// view only, those are the ones that stand out, or else all with more than a handful of records waiting.
func (g *Group) lagging() []*Track {
	if lagging := g.TracksThat(Frozen, Growing, Rising, Standing, Paused); len(lagging) > 0 {
		return lagging
	}
	waiting := g.TracksWhere(func(t *Track) bool { return t.Now != CaughtUp && t.Last.Lag.Value > smallLag })
	ordinary := ordinaryLag(waiting, StandOut)
	return Filter(waiting, func(t *Track) bool { return t.Last.Lag.Value > ordinary })
}

// ordinaryLag is the greatest lag below the widest gap among the tracks' lags; 0 if no gap reaches the factor.
func ordinaryLag(tracks []*Track, factor float64) int64 {
	lags := make([]int64, len(tracks))
	for i, track := range tracks {
		lags[i] = max(track.Last.Lag.Value, smallLag)
	}
	slices.Sort(lags)
	var ordinary int64
	for i := 1; i < len(lags); i++ {
		if gap := float64(lags[i]) / float64(lags[i-1]); gap >= factor {
			ordinary, factor = lags[i-1], gap
		}
	}
	return ordinary
}

// Now is the worst course of any partition at the end of the evidence. A
// partition too briefly seen to judge makes a calm group Unsure.
func (g *Group) Now() Course {
	if g.endsInTotals() {
		return g.totals.Now
	}
	worst, unsure := Unsure, false
	for _, track := range g.Tracks {
		worst = max(worst, track.Now)
		unsure = unsure || track.Now == Unsure && track.Last.Lag.Known
	}
	if unsure && worst == CaughtUp {
		return Unsure
	}
	return worst
}

// coursed returns the tracks that have a course, the whole group's included.
func (g *Group) coursed() []*Track {
	if g.totals == nil {
		return g.Tracks
	}
	return append([]*Track{g.totals}, g.Tracks...)
}

// endsInTotals reports whether a history of the whole group's lag is the latest word on it.
func (g *Group) endsInTotals() bool {
	return g.totals != nil && (!g.HasOffsetSeries() || g.totals.outlasts(g.offsetsSpan()))
}
