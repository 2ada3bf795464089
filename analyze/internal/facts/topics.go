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

// RetentionLeft is the time until a partition's oldest unread record is
// deleted if nothing changes, with the retention that it is measured against.
func (g *Group) RetentionLeft(t *Track) (left evidence.Maybe[time.Duration], retention time.Duration) {
	retention = g.Retention(t.Topic)
	if age := t.Age(); retention > 0 && age.Known {
		return evidence.Known(max(retention-age.Value.Duration, 0)), retention
	}
	points := Filter(t.positions, func(p Point) bool { return p.Detail().LogStart.Known })
	if len(points) < 2 {
		return left, 0
	}
	margin := func(p Point) float64 { return float64(p.Committed.Value - p.Detail().LogStart.Value) }
	first, last := points[0], points[len(points)-1]
	if closed := margin(first) - margin(last); closed > 0 && last.Detail().LogStart != first.Detail().LogStart {
		left = evidence.Known(human.Seconds(margin(last) / closed * last.At.Sub(first.At).Seconds()))
	}
	return left, 0
}
