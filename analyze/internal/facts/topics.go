package facts

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// Leaderless reports whether a partition had no leader during the episode.
func (g *Group) Leaderless(t *Track) bool {
	none := func(p Point) bool { return p.Detail().Leader == evidence.Known[int32](-1) && g.Window().Holds(p.At) }
	// One sample without a leader is an ordinary election.
	return none(t.Last) || len(Filter(t.Points, none)) > 1 ||
		slices.ContainsFunc(g.Topics, func(topic evidence.Topic) bool {
			return topic.Name == t.Topic && slices.Contains(topic.Leaderless, t.Number)
		})
}

// Retention is how long a topic keeps records; 0 if for ever or unknown.
func (g *Group) Retention(topic string) time.Duration {
	for _, known := range g.Topics {
		if known.Name == topic && known.Retention.Value > 0 && !known.Compacted {
			return known.Retention.Value
		}
	}
	return 0
}

// NearestRetention returns the lagging partition whose unread records will be deleted first
// if nothing changes, and how soon. It is nil if none is seen to head that way.
func (g *Group) NearestRetention() (nearest *Track, soonest time.Duration) {
	for _, track := range g.Lagging {
		left := g.retentionLeft(track)
		if track.Now != Draining && track.Now != CaughtUp && left.Known && (nearest == nil || left.Value < soonest) {
			nearest, soonest = track, left.Value
		}
	}
	return nearest, soonest
}

func (g *Group) retentionLeft(t *Track) evidence.Maybe[time.Duration] {
	retention, age := g.Retention(t.Topic), t.Age()
	if retention == 0 || !age.Known {
		return t.untilLogStartPasses()
	}
	ageing := 1.0 // seconds a second: an owner that works moves on to younger records
	if t.Now != Frozen && t.Now != Paused {
		if committed := t.CommitRate(g.Window()).Value; committed > 0 {
			ageing -= committed / t.ProduceRate(g.Window()).Value
		}
	}
	if ageing <= 0 {
		return evidence.Maybe[time.Duration]{}
	}
	return evidence.Known(human.Seconds(max(retention-age.Value.Duration, 0).Seconds() / ageing))
}

// untilLogStartPasses follows the start of the log as it closes in on the committed offset.
func (t *Track) untilLogStartPasses() evidence.Maybe[time.Duration] {
	points := Filter(t.positions, func(p Point) bool { return p.Detail().LogStart.Known })
	if len(points) < 2 {
		return evidence.Maybe[time.Duration]{}
	}
	margin := func(p Point) float64 { return float64(p.Committed.Value - p.Detail().LogStart.Value) }
	first, last := points[0], points[len(points)-1]
	closed := margin(first) - margin(last)
	if closed <= 0 || last.Detail().LogStart == first.Detail().LogStart {
		return evidence.Maybe[time.Duration]{}
	}
	return evidence.Known(human.Seconds(max(margin(last), 0) / closed * last.At.Sub(first.At).Seconds()))
}
