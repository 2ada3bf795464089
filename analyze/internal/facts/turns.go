package facts

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// A consumer with a backlog works through one partition's fetch at a time, so
// each of its partitions stands still and leaps in turn. Only their sum shows a trend.

func (g *Group) poolByOwner(patience patience) {
	byOwner := map[string][]*Track{}
	for _, track := range g.Tracks {
		if len(track.owners) > 0 && len(track.positions) >= 2 {
			owner := track.owners[len(track.owners)-1].Row.Member
			byOwner[owner] = append(byOwner[owner], track)
		}
	}
	failures := map[evidence.Partition][]*Event{}
	for _, e := range ofKind(g.History, evidence.BadRecord, evidence.HandlerFailed, evidence.Sought) {
		for _, partition := range e.Partitions {
			failures[partition] = append(failures[partition], e)
		}
	}
	for _, siblings := range byOwner {
		if len(siblings) < 2 {
			continue
		}
		turns, worked := map[*Track][]Spell{}, backlogCommits(siblings)
		for _, track := range siblings {
			turns[track] = Filter(track.Spells, func(s Spell) bool {
				return s.IsStill() && waitsItsTurn(s, worked) && !failsThrough(s, failures[track.Partition])
			})
		}
		var busy []*Track
		for _, track := range siblings {
			stuck := slices.ContainsFunc(track.Spells, func(s Spell) bool {
				return s.IsStill() && s.Last.At.Equal(track.Last.At) && !slices.Contains(turns[track], s)
			})
			if !stuck && (len(track.Spells) > 0 || track.Now == Unsure) {
				busy = append(busy, track)
			}
		}
		if pool := sumOf(busy); pool != nil {
			pool.follow(patience.of(pool))
			for _, track := range busy {
				track.adopt(pool, turns[track])
			}
		}
	}
}

// backlogCommits lists, in order, when any of the tracks was committed while it was behind.
func backlogCommits(tracks []*Track) []time.Time {
	var times []time.Time
	for _, track := range tracks {
		for _, i := range Filter(commitIndexes(track.positions), track.behindAt) {
			times = append(times, track.positions[i].At)
		}
	}
	slices.SortFunc(times, time.Time.Compare)
	return slices.Compact(times)
}

// waitsItsTurn reports whether the owner worked on another backlog in the later half of a still spell.
func waitsItsTurn(spell Spell, worked []time.Time) bool {
	if spell.First.Row.Member != spell.Last.Row.Member && spell.Span().Duration() > 2*LongestCommitInterval {
		return false // one owner after another has passed it over
	}
	span := spell.Span()
	return slices.ContainsFunc(worked, Span{span.From.Add(span.Duration() / 2), span.To}.Holds)
}

// failsThrough reports whether a partition got its turn during a still spell, and failed time after time.
func failsThrough(spell Spell, failures []*Event) bool {
	return Occurrences(Filter(failures, func(e *Event) bool { return spell.Span().Overlaps(e.Span()) })) >= missedCommits
}

// sumOf adds tracks up at the times that they all have; nil if there is nothing to add.
func sumOf(tracks []*Track) *Track {
	if len(tracks) < 2 {
		return nil
	}
	pool := &Track{}
	for _, first := range tracks[0].positions {
		sum, complete := Point{At: first.At, Snapshot: first.Snapshot}, true
		for _, track := range tracks {
			points := track.During(Span{first.At, first.At})
			if complete = len(points) > 0; !complete {
				break
			}
			sum.Committed = evidence.Known(sum.Committed.Value + points[0].Committed.Value)
			sum.HighWatermark = evidence.Known(sum.HighWatermark.Value + points[0].HighWatermark.Value)
		}
		if sum.complete(); complete {
			pool.positions = append(pool.positions, sum)
		}
	}
	if len(pool.positions) < 2 {
		return nil
	}
	return pool
}

// adopt replaces a track's own trends, and the spells in which it waited its turn, by the pool's trends.
func (t *Track) adopt(pool *Track, turns []Spell) {
	t.Spells = Filter(t.Spells, func(s Spell) bool { return s.IsStill() && !slices.Contains(turns, s) })
	for _, spell := range Filter(pool.Spells, func(s Spell) bool { return !s.IsStill() }) {
		own := t.During(spell.Span())
		t.Spells = append(t.Spells, Spell{Course: spell.Course, First: own[0], Last: own[len(own)-1]})
	}
	if t.Last.Lag.Value > smallLag {
		t.Now = pool.Now
	}
}
