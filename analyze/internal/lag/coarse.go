package lag

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// Samples that are further apart than commits each show a new offset, also across a freeze. What gives
// it away is the age of the oldest waiting record, compared with what is ordinary for the partition.

const (
	// shortestDip is the least lag in time that makes one sample an incident; a rebalance costs less.
	shortestDip = 20 * time.Second
	// surgeFactor is how many times the usual traffic makes a rise in lag the producers' doing.
	surgeFactor = 1.5
)

// ages lists the lag in time at each sample that gives both offsets.
func (s *Series) ages() []time.Duration {
	ages := make([]time.Duration, len(s.positions))
	for i := range ages {
		ages[i] = s.ageAt(i).Duration
	}
	return ages
}

// upperQuartile is a value near the top of a sawtooth that a few outliers do not lift. There must be one.
func upperQuartile(ages []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(ages))[len(ages)*3/4]
}

// noteDips adds a phase for each sample, before the last, that was far behind for no surge of traffic.
func (t *Track) noteDips() {
	if len(t.Phases) == 0 && !slices.ContainsFunc(t.positions, func(p Sample) bool { return p.Lag().Value > SmallLag }) {
		return
	}
	ages := t.ages()
	ordinary, traffic := lists.Median(ages), t.ProduceRate(timespan.Span{}).Value
	if len(ages) > fewestSteady {
		ordinary = upperQuartile(ages)
	}
	for i := 1; i < len(ages)-1; i++ {
		before, point := t.positions[i-1], t.positions[i]
		if point.Lag().Value <= before.Lag().Value+SmallLag || ages[i] < max(shortestDip, StandOut*ordinary) {
			continue
		}
		known := slices.ContainsFunc(t.Phases, func(p Phase) bool { return p.Span().Holds(point.At()) })
		surged := t.ProduceRate(timespan.Of(before.At(), point.At())).Value > surgeFactor*traffic
		if known || surged || justMissesCommit(ages[i], t.pace.spacing) {
			continue
		}
		phase := Phase{Trend: Rising, First: before.Point(), Last: point.Point()}
		if point.Committed() == before.Committed() && ages[i] > LongestCommitInterval {
			phase.Trend, phase.Since = Frozen, before.At()
		}
		t.Phases = append(t.Phases, phase)
	}
	slices.SortStableFunc(t.Phases, func(a, b Phase) int { return a.First.At.Compare(b.First.At) })
}

// justMissesCommit reports whether a lag in time is one whole commit interval of a client that commits in step with
// the samples. They usually come just after its commit, and now and then just before.
func justMissesCommit(age, spacing time.Duration) bool {
	const slowIntervals = 30 * time.Second // Streams commits that often, and Connect half as often
	interval := age.Round(slowIntervals)
	inStep := interval > 0 && (spacing-spacing.Round(interval)).Abs() <= inFlight
	return inStep && age <= LongestCommitInterval && (age-interval).Abs() <= inFlight
}

// endsOnRise reports whether the lag in time rose throughout, or ends well above its earlier level.
func (t *Track) endsOnRise() bool {
	last := len(t.positions) - 1
	if t.positions[last].Lag().Value <= SmallLag || t.ageAt(last).Duration < ShortestStall {
		return false
	}
	ages, start := t.ages(), last
	for start > 0 && ages[start-1] < ages[start] {
		start--
	}
	growth := t.positions[last].Lag().Value - t.positions[start].Lag().Value
	unheardOf := start == 0 || ages[last] > 2*upperQuartile(ages[:start+1])+inFlight
	return unheardOf && t.changes(start, last, growth)
}
