// Package cluster says what the brokers' side means for a group: leaders, outages, new partitions and retention.
package cluster

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// Cluster is what is known about the topics that a group reads.
type Cluster struct {
	Topics []evidence.Topic

	backlog *lag.Backlog
	window  timespan.Span
}

// During relates the topics to an episode's backlog.
func During(topics []evidence.Topic, backlog *lag.Backlog, window timespan.Span) *Cluster {
	return &Cluster{Topics: topics, backlog: backlog, window: window}
}

// OutOfSync lists the brokers whose replicas of a topic have fallen out of sync.
func (c *Cluster) OutOfSync(name string) []int32 {
	var brokers []int32
	for _, topic := range c.Topics {
		if topic.Name == name {
			brokers = append(brokers, topic.OutOfSync...)
		}
	}
	slices.Sort(brokers)
	return slices.Compact(brokers)
}

// Retention is how long a topic keeps records; 0 if for ever or unknown.
func (c *Cluster) Retention(topic string) time.Duration {
	for _, known := range c.Topics {
		if known.Name == topic && known.Retention.Value > 0 && !known.Compacted {
			return known.Retention.Value
		}
	}
	return 0
}

// NearestRetention returns the lagging partition whose unread records will be deleted first
// if nothing changes, and how soon. It is nil if none is seen to head that way.
func (c *Cluster) NearestRetention() (nearest *lag.Track, soonest time.Duration) {
	for _, track := range c.backlog.Lagging {
		left := c.retentionLeft(track)
		recovering, sooner := track.Now == lag.Draining || track.Now == lag.CaughtUp, nearest == nil || left.Value < soonest
		if left.Known && sooner && !recovering {
			nearest, soonest = track, left.Value
		}
	}
	return nearest, soonest
}

func (c *Cluster) retentionLeft(t *lag.Track) evidence.Maybe[time.Duration] {
	retention, age := c.Retention(t.Topic), t.Age()
	if retention == 0 || !age.Known {
		return t.UntilLogStartPasses()
	}
	ageing := 1.0 // seconds a second: an owner that works moves on to younger records
	if t.Now != lag.Frozen && t.Now != lag.Paused {
		if committed := t.CommitRate(c.window).Value; committed > 0 {
			ageing -= committed / t.ProduceRate(c.window).Value
		}
	}
	if ageing <= 0 {
		return evidence.Maybe[time.Duration]{}
	}
	return evidence.Known(human.Seconds(max(retention-age.Value.Duration, 0).Seconds() / ageing))
}
