package cluster

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// metadataAge is how long a Java client goes, by default, without looking for new partitions.
const metadataAge = 5 * time.Minute

// Addition is the last partitions of a topic, which a group that reads all the others has neither owned nor committed.
// The group tool leaves such partitions out, so no lag is shown for them.
type Addition struct {
	Topic      string
	Partitions []evidence.Partition
	Owned      int // the number of the others
	// Span reaches from the first sight of the partitions to the last table of the group.
	timespan.Span
	// Unowned is how long after that first sight the group was seen without them. It is negative if its tables are older.
	Unowned time.Duration
	// OwnersShown is false for an exporter, which also leaves out partitions that are owned and were never committed.
	OwnersShown bool
	// Records is the sum of their end offsets.
	Records evidence.Maybe[int64]
	// Listed quotes where the partitions are seen, and Table the group's last row of the topic.
	Listed, Table cite.Quote
}

// FindAdditions leaves out partitions that are known to be empty.
func (l *Layout) FindAdditions(trends *lag.Trends) []Addition {
	var additions []Addition
	byNumber := func(a, b *lag.Series) int { return a.Compare(b.Partition) }
	for _, topic := range lists.Series(trends.Series, func(s *lag.Series) string { return s.Topic }, byNumber) {
		taken := lists.Filter(topic, func(s *lag.Series) bool { return len(s.Owned) > 0 || s.Last.Committed.Known })
		if len(taken) == 0 || int(taken[len(taken)-1].Number) != len(taken)-1 {
			continue
		}
		last := taken[len(taken)-1].Last
		a := Addition{Topic: topic[0].Topic, Owned: len(taken), Table: last.Quote(), OwnersShown: showsOwners(taken)}
		l.listAdded(&a, topic[len(taken):])
		if a.Known() && last.Snapshot.Exact() {
			a.Unowned, a.Span = last.At.Sub(a.From), a.With(last.At)
		}
		mayHoldRecords := a.OwnersShown && !a.Records.Known
		othersAreRead := a.OwnersShown || slices.ContainsFunc(taken, (*lag.Series).Moved)
		if len(a.Partitions) > 0 && (a.Records.Value > 0 || mayHoldRecords) && othersAreRead && a.Unowned > -metadataAge {
			additions = append(additions, a)
		}
	}
	return additions
}

func showsOwners(taken []*lag.Series) bool {
	return !slices.ContainsFunc(taken, func(s *lag.Series) bool { return s.Last.Row.Member() == "" || s.Last.Snapshot.Sampled })
}

// listAdded takes the partitions from the topic's descriptions, and from a live capture, which has rows for them.
func (l *Layout) listAdded(a *Addition, rows []*lag.Series) {
	const mostPartitions = 100_000 // a larger count is damage
	count := a.Owned
	for _, topic := range l.described {
		listed := max(topic.Partitions, len(topic.HighWatermarks), len(topic.Leaders)+len(topic.Leaderless))
		if topic.Name != a.Topic || listed <= a.Owned || listed > mostPartitions {
			continue
		}
		count, a.Span = listed, a.With(exactTime(topic))
		if len(topic.HighWatermarks) > 0 || !a.Records.Known {
			a.Listed = topicQuote(topic, "%s has %d partitions", a.Topic, listed)
		}
		if len(topic.HighWatermarks) > a.Owned {
			a.Records = evidence.Known[int64](0)
			for number := a.Owned; number < listed; number++ {
				a.Records.Value += topic.HighWatermarks[int32(number)]
			}
		}
	}
	rows = lists.Filter(rows, func(s *lag.Series) bool { return len(s.Samples) > 0 && !s.Last.Lag.Known })
	if len(rows) > 0 && a.OwnersShown {
		count, a.Listed, a.Records = max(count, a.Owned+len(rows)), rows[0].Last.Quote(), evidence.Maybe[int64]{}
		for _, s := range rows {
			end := s.Last.HighWatermark
			a.Span = a.With(s.Samples[0].At())
			a.Records = evidence.Maybe[int64]{Value: a.Records.Value + end.Value, Known: a.Records.Known || end.Known}
		}
	}
	for number := a.Owned; number < count; number++ {
		a.Partitions = append(a.Partitions, evidence.Partition{Topic: a.Topic, Number: int32(number)})
	}
}
