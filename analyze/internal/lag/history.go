package lag

import (
	"cmp"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

const (
	// noticeableLag is the least that counts as a backlog when no rate says what it is in time.
	noticeableLag = 100
	// fewestInHistory is the number of samples that it takes to tell a trend from one stray value.
	fewestInHistory = 3
	// offPeak is the share of its peak below which lag has fallen by more than jitter.
	offPeak = 0.9
	// fewestFalls is the number of sudden falls that make a sawtooth.
	fewestFalls = 3
)

// followLagAlone judges a history that has lag and no offsets. It follows the
// floor of the curve, which the sawtooth of commits does not lift.
func (t *Track) followLagAlone() {
	points := t.withLag()
	if len(points) < fewestInHistory {
		t.judgeOneSample()
		return
	}
	floor := lagFloor(points)
	last := len(points) - 1
	// Three times the calmest level is more than a change in daily traffic.
	calmest, sawtooth := slices.Min(floor), sawtoothHeight(points)
	threshold := max(noticeableLag, min(3*calmest, calmest+slices.Max(floor)/2), 2*sawtooth)
	// A flat history may be a backlog throughout, unless it is low or has come down from a peak.
	looksCalm := slices.Max(floor) > 2*threshold || floor[last] <= max(noticeableLag, sawtooth)
	// One high sample is no backlog, but as the last one it is no calm either.
	if points[last].Lag().Value <= threshold && looksCalm {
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
		trend := t.noteHump(points, floor, from, to)
		if to == last {
			t.Now = trend
		}
		from = to
	}
	if trend := steadyTrend(floor); t.Now == Unknown && trend != Unknown {
		t.Phases, t.Now = append(t.Phases, Phase{Trend: trend, First: points[0].Point(), Last: points[last].Point()}), trend
	}
}

func (t *Track) judgeOneSample() {
	age := t.Last.Detail().Age
	switch {
	case !t.Last.Lag.Known:
	case t.Last.Lag.Value <= SmallLag, age.Known && age.Value <= LongestCommitInterval:
		t.Now = CaughtUp
	}
}

// noteHump notes the rise and the fall of a run of high samples, and returns its trend at the end.
func (t *Track) noteHump(points []Sample, floor []int64, from, to int) Trend {
	peak := from + slices.Index(floor[from:to+1], slices.Max(floor[from:to+1]))
	start := from
	for start > 0 && floor[start-1] < floor[start] {
		start--
	}
	trend := Unknown
	if peak > start {
		trend = Rising
		t.Phases = append(t.Phases, Phase{Trend: Rising, First: points[start].Point(), Last: points[peak].Point()})
	}
	if end := min(to+1, len(points)-1); float64(floor[end]) < offPeak*float64(floor[peak]) {
		trend = Draining
		t.Phases = append(t.Phases, Phase{Trend: Draining, First: points[peak].Point(), Last: points[end].Point()})
	}
	return trend
}

// lagFloor is, for each point, the lowest lag of the commit interval up to it.
func lagFloor(points []Sample) []int64 {
	window := min(LongestCommitInterval, points[len(points)-1].At().Sub(points[0].At())/3)
	window = max(window, time.Second)
	floor := make([]int64, len(points))
	for i, point := range points {
		floor[i] = point.Lag().Value
		// The point before always counts, so that one stray sample is no backlog.
		for j := i - 1; j >= 0 && (j == i-1 || point.At().Sub(points[j].At()) <= window); j-- {
			floor[i] = min(floor[i], points[j].Lag().Value)
		}
	}
	return floor
}

// sawtoothHeight is the usual size of a sudden fall, where those are frequent.
func sawtoothHeight(points []Sample) int64 {
	var falls []int64
	for i := 2; i < len(points); i++ {
		a, b, c := points[i-2].Lag().Value, points[i-1].Lag().Value, points[i].Lag().Value
		if b >= a && c < b {
			falls = append(falls, b-c)
		}
	}
	if len(falls) < fewestFalls {
		return 0
	}
	return lists.Median(falls)
}

// steadyTrend is for a history that never comes near a calm level to compare with.
func steadyTrend(floor []int64) Trend {
	change, enough := floor[len(floor)-1]-floor[0], max(noticeableLag, floor[0]/10)
	switch {
	case change > enough && slices.IsSorted(floor):
		return Rising
	case -change > enough && slices.IsSortedFunc(floor, func(a, b int64) int { return cmp.Compare(b, a) }):
		return Draining
	}
	return Unknown
}

// addHistory lets a history of lag alone tell of the time before and after the offsets were watched.
func (t *Track) addHistory() {
	if !t.showsCommits() || len(t.Samples) <= len(t.positions)+1 {
		return
	}
	history := &Track{Series: t.Series}
	history.followLagAlone()
	t.Phases = append(history.phasesOutside(t.span()), t.Phases...)
	slices.SortStableFunc(t.Phases, func(a, b Phase) int { return a.First.At.Compare(b.First.At) })
	if history.outlasts(t.span()) {
		t.Now = history.Now
	}
}

// phasesOutside leaves out those that offsets, which tell more, cover too.
func (t *Track) phasesOutside(watched timespan.Span) []Phase {
	watched = watched.Widen(LongestCommitInterval, LongestCommitInterval)
	return lists.Filter(t.Phases, func(p Phase) bool { return !watched.Holds(p.First.At) || !watched.Holds(p.Last.At) })
}

// outlasts reports whether a history has a clear trend well after the last sample of the offsets.
func (t *Track) outlasts(watched timespan.Span) bool {
	return t.Now != Unknown && t.Samples[len(t.Samples)-1].At().Sub(watched.To) > LongestCommitInterval
}

// singleOutDeepBacklogs is for histories of lag alone in which some partitions
// dwarf the rest throughout: they are the trouble, and the others' ups and downs are not.
func singleOutDeepBacklogs(all []*Track) {
	const dwarfs = 100
	tracks := lists.Filter(all, func(t *Track) bool {
		return !t.showsCommits() && len(t.Samples) >= fewestInHistory && t.Last.Lag.Known
	})
	ordinary := ordinaryLag(tracks, dwarfs)
	if ordinary == 0 {
		return
	}
	for _, track := range tracks {
		if track.Last.Lag.Value <= ordinary {
			track.Phases, track.Now = nil, CaughtUp
		} else if track.Now == Unknown {
			track.Phases, track.Now = []Phase{{Trend: Rising, First: track.Samples[0].Point(), Last: track.Last}}, Rising
		}
	}
}
