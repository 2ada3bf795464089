package lag

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// poolByOwner judges the partitions of one member together. A consumer with a backlog works through one
// partition's fetch at a time, so each stands still and leaps in turn. Only their sum shows a trend.
func poolByOwner(tracks []*Track, habit commitHabit, log *clientlog.Log) {
	byOwner := map[string][]*Track{}
	for _, track := range tracks {
		if member, owned := track.LastMember(); owned && track.showsCommits() {
			byOwner[member] = append(byOwner[member], track)
		}
	}
	failures := map[evidence.Partition][]*clientlog.Event{}
	for _, e := range clientlog.OfKind(log.History, evidence.BadRecord, evidence.HandlerFailed, evidence.Sought) {
		for _, partition := range e.Partitions {
			failures[partition] = append(failures[partition], e)
		}
	}
	shares := slices.Collect(maps.Values(byOwner))
	eachInParallel(shares, func(siblings []*Track) {
		if len(siblings) > 1 {
			poolSiblings(siblings, habit, failures)
		}
	})
}

func poolSiblings(siblings []*Track, habit commitHabit, failures map[evidence.Partition][]*clientlog.Event) {
	turns := map[*Track][]Phase{}
	worked := sync.OnceValue(func() []time.Time { return backlogCommits(siblings) })
	var busy []*Track
	for _, track := range siblings {
		turns[track] = lists.Filter(track.Phases, func(p Phase) bool {
			return p.IsStill() && !track.passedOver(p) && waitsItsTurn(p, worked()) && !failsThrough(p, failures[track.Partition])
		})
		stuck := slices.ContainsFunc(track.Phases, func(p Phase) bool {
			return p.IsStill() && p.Last.At.Equal(track.span().To) && !slices.Contains(turns[track], p)
		})
		mayLag := len(track.Phases) > 0 || track.Now == Unknown
		if mayLag && !stuck {
			busy = append(busy, track)
		}
	}
	if sum := sumOf(busy); sum != nil {
		pool := &Track{Series: sum}
		pool.followCommits(habit.limitFor(sum))
		for _, track := range busy {
			track.adopt(pool, turns[track])
		}
	}
}

// repeatedFailures is the number of failures on one partition that is more than a retry that worked.
const repeatedFailures = 3

// backlogCommits lists, in order, when any of the tracks was committed while it was behind.
func backlogCommits(tracks []*Track) []time.Time {
	var times []time.Time
	for _, track := range tracks {
		for i := range commitIndexes(track.positions) {
			if track.behindAt(i) {
				times = append(times, track.positions[i].At())
			}
		}
	}
	slices.SortFunc(times, time.Time.Compare)
	return slices.Compact(times)
}

// passedOver reports whether one owner after another left a partition where it was, although each starts on all of its own afresh.
func (t *Track) passedOver(phase Phase) bool {
	const manyOwners = 3 // a deploy makes two
	owners := len(lists.Distinct(t.During(phase.Span()), func(p Sample) string { return p.Row().Member() }))
	changedOwner := phase.First.Row.Member() != phase.Last.Row.Member()
	return owners >= manyOwners || changedOwner && phase.Span().Duration() > 2*LongestCommitInterval
}

// waitsItsTurn reports whether the owner worked on another backlog in the later half of a still phase.
func waitsItsTurn(phase Phase, worked []time.Time) bool {
	span := phase.Span()
	return slices.ContainsFunc(worked, timespan.Of(span.From.Add(span.Duration()/2), span.To).Holds)
}

// failsThrough reports whether a partition got its turn during a still phase, and failed time after time.
func failsThrough(phase Phase, failures []*clientlog.Event) bool {
	during := lists.Filter(failures, func(e *clientlog.Event) bool { return phase.Span().Overlaps(e.Span()) })
	return clientlog.Occurrences(during) >= repeatedFailures
}

// sumOf adds tracks up at the times that they all have; nil if there is nothing to add.
func sumOf(tracks []*Track) *Series {
	if len(tracks) < 2 {
		return nil
	}
	pool := &Series{}
	for _, first := range tracks[0].positions {
		sum, complete := Point{At: first.At(), Snapshot: first.Snapshot()}, true
		for _, track := range tracks {
			points := track.During(timespan.At(first.At()))
			if complete = len(points) > 0; !complete {
				break
			}
			sum.Committed = evidence.Known(sum.Committed.Value + points[0].Committed().Value)
			sum.HighWatermark = evidence.Known(sum.HighWatermark.Value + points[0].HighWatermark().Value)
		}
		if sum.complete(); complete {
			pool.positions = append(pool.positions, pointSample(sum))
		}
	}
	if len(pool.positions) < 2 {
		return nil
	}
	pool.measurePace()
	return pool
}

// adopt replaces a track's own trends, and the phases in which it waited its turn, by the pool's trends.
func (t *Track) adopt(pool *Track, turns []Phase) {
	t.Phases = lists.Filter(t.Phases, func(p Phase) bool { return p.IsStill() && !slices.Contains(turns, p) })
	for _, phase := range lists.Filter(pool.Phases, func(p Phase) bool { return !p.IsStill() }) {
		own := t.During(phase.Span())
		t.Phases = append(t.Phases, Phase{Trend: phase.Trend, First: own[0].Point(), Last: own[len(own)-1].Point()})
	}
	if t.Last.Lag.Value > SmallLag {
		t.Now = pool.Now
	}
}
