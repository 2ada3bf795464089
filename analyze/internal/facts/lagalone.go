package facts

import (
	"cmp"
	"slices"
	"time"
)

// noticeableLag is the least that counts as a backlog when no rate says what it is in time.
const noticeableLag = 100

// followLagAlone judges a history that has lag and no offsets. It follows the
// floor of the curve, which the sawtooth of commits does not lift.
func (t *Track) followLagAlone() {
	points := Filter(t.Points, func(p Point) bool { return p.Lag.Known })
	if len(points) < 3 {
		t.judgeOneView()
		return
	}
	floor := lagFloor(points)
	last := len(points) - 1
	// Three times the calmest level is more than a change in daily traffic.
	threshold := max(noticeableLag, min(3*slices.Min(floor), slices.Min(floor)+slices.Max(floor)/2), 2*sawtoothHeight(points))
	t.Now = Unsure
	if floor[last] <= threshold && (slices.Max(floor) > 2*threshold || floor[last] <= max(noticeableLag, sawtoothHeight(points))) {
		t.Now = CaughtUp
	}
	for from := 0; from <= last; from++ {
		if floor[from] <= threshold {
			continue
		}
		to := from
		for to < last && floor[to+1] > threshold {
			to++
		}
		course := t.noteHump(points, floor, from, to)
		if to == last {
			t.Now = course
		}
		from = to
	}
	if course := steadyTrend(floor); t.Now == Unsure && course != Unsure {
		t.Spells, t.Now = append(t.Spells, Spell{Course: course, First: points[0], Last: points[last]}), course
	}
}

func (t *Track) noteHump(points []Point, floor []int64, from, to int) Course {
	peak := from + slices.Index(floor[from:to+1], slices.Max(floor[from:to+1]))
	start := from
	for start > 0 && floor[start-1] < floor[start] {
		start--
	}
	course := Unsure
	if peak > start {
		course = Rising
		t.Spells = append(t.Spells, Spell{Course: Rising, First: points[start], Last: points[peak]})
	}
	if end := min(to+1, len(points)-1); float64(floor[end]) < 0.9*float64(floor[peak]) {
		course = Draining
		t.Spells = append(t.Spells, Spell{Course: Draining, First: points[peak], Last: points[end]})
	}
	return course
}

// lagFloor is, for each point, the lowest lag of the commit interval up to it.
func lagFloor(points []Point) []int64 {
	window := min(LongestCommitInterval, points[len(points)-1].At.Sub(points[0].At)/3)
	window = max(window, time.Second)
	floor := make([]int64, len(points))
	for i, point := range points {
		floor[i] = point.Lag.Value
		// The point before always counts, so that one stray sample is no backlog.
		for j := i - 1; j >= 0 && (j == i-1 || point.At.Sub(points[j].At) <= window); j-- {
			floor[i] = min(floor[i], points[j].Lag.Value)
		}
	}
	return floor
}

// sawtoothHeight is the usual size of a sudden fall, where those are frequent.
func sawtoothHeight(points []Point) int64 {
	var falls []int64
	for i := 2; i < len(points); i++ {
		a, b, c := points[i-2].Lag.Value, points[i-1].Lag.Value, points[i].Lag.Value
		if b >= a && c < b {
			falls = append(falls, b-c)
		}
	}
	if len(falls) < 3 {
		return 0
	}
	return Median(falls)
}

// steadyTrend is for a history that never comes near a calm level to compare with.
func steadyTrend(floor []int64) Course {
	change, enough := floor[len(floor)-1]-floor[0], max(noticeableLag, floor[0]/10)
	switch {
	case change > enough && slices.IsSorted(floor):
		return Rising
	case -change > enough && slices.IsSortedFunc(floor, func(a, b int64) int { return cmp.Compare(b, a) }):
		return Draining
	}
	return Unsure
}

// addHistories lets a history of lag alone tell of the time before and after the offsets were watched.
func (g *Group) addHistories() {
	for _, track := range g.TracksWhere(func(t *Track) bool { return len(t.positions) >= 2 && len(t.Points) > len(t.positions) }) {
		history := &Track{Points: track.Points, Last: track.Last}
		history.followLagAlone()
		track.Spells = append(history.spellsOutside(track.span()), track.Spells...)
		slices.SortStableFunc(track.Spells, func(a, b Spell) int { return a.First.At.Compare(b.First.At) })
		if history.outlasts(track.span()) {
			track.Now = history.Now
		}
	}
	if g.totals != nil && g.HasOffsetSeries() {
		g.totals.Spells = g.totals.spellsOutside(g.offsetsSpan())
	}
}

// spellsOutside leaves out those that offsets, which tell more, cover too.
func (t *Track) spellsOutside(watched Span) []Spell {
	watched = watched.Widen(LongestCommitInterval, LongestCommitInterval)
	return Filter(t.Spells, func(s Spell) bool { return !watched.Holds(s.First.At) || !watched.Holds(s.Last.At) })
}

// outlasts reports whether a history has a clear course well after the last view of the offsets.
func (t *Track) outlasts(watched Span) bool {
	return t.Now != Unsure && t.Points[len(t.Points)-1].At.Sub(watched.To) > LongestCommitInterval
}

// singleOutDeepBacklogs is for histories of lag alone in which some partitions
// dwarf the rest throughout: they are the trouble, and the others' ups and downs are not.
func (g *Group) singleOutDeepBacklogs() {
	const dwarfs = 100
	tracks := g.TracksWhere(func(t *Track) bool { return len(t.positions) < 2 && len(t.Points) >= 3 && t.Last.Lag.Known })
	ordinary := ordinaryLag(tracks, dwarfs)
	if ordinary == 0 {
		return
	}
	for _, track := range tracks {
		if track.Last.Lag.Value <= ordinary {
			track.Spells, track.Now = nil, CaughtUp
		} else if track.Now == Unsure {
			track.Spells, track.Now = []Spell{{Course: Rising, First: track.Points[0], Last: track.Last}}, Rising
		}
	}
}
