package kafka

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/IBM/sarama"

	"github.com/lagmortem/lagmortem/ingest/internal/live/wire"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// A search by time makes the broker read from disk, and it may be struggling.
const (
	maxAgeSearches = 100
	maxAgeRounds   = 8 // each halves the logarithm of the range, which leaves 7% of a year to a second
	maxAgeTime     = 3 * time.Second
	// The range that is searched.
	youngest, oldest = time.Second, 365 * 24 * time.Hour
	// The ratios of a search's bounds at which it stops, and at which it is worth keeping.
	settledRatio, usefulRatio = 1.1, 1.5
)

// An ageSearch narrows down how old the record at a committed offset is.
type ageSearch struct {
	partition      evidence.Partition
	position       *wire.Position
	committed, lag int64
	rank           int // among its group's partitions, by lag
	low, high      time.Duration
}

// measureAges fills in the ages of the positions that lag most, without
// fetching a record. It reports whether any lagged.
func (c *Client) measureAges(ctx context.Context, sample wire.Sample) bool {
	searches := laggards(sample.Cluster)
	ctx, cancel := context.WithTimeout(ctx, maxAgeTime)
	defer cancel()
	for range maxAgeRounds {
		asked := questions{}
		for _, search := range searches {
			// A request holds one time for a partition, whose answer then serves every group.
			if _, taken := asked[search.partition]; !taken && !search.within(settledRatio) {
				asked[search.partition] = sample.At.Add(-search.middle()).UnixMilli()
			}
		}
		found := c.listOffsets(ctx, asked, sarama.ReadUncommitted).found
		if len(found) == 0 {
			break
		}
		for _, search := range searches {
			if answer, isFound := found[search.partition]; isFound {
				search.narrow(sample.At, time.UnixMilli(asked[search.partition]), answer.OffsetResponseBlock)
			}
		}
	}
	for _, search := range searches {
		if search.high < oldest && search.within(usefulRatio) {
			search.position.AgeMillis.Set(search.partition.Number, search.middle().Milliseconds())
		}
	}
	return len(searches) > 0
}

// laggards picks every group's worst partition, then every group's second worst, and so on.
func laggards(cluster *wire.Cluster) []*ageSearch {
	topics := map[string]wire.Topic{}
	for _, topic := range cluster.Topics {
		topics[topic.Name] = topic
	}
	var all []*ageSearch
	for _, group := range cluster.Groups {
		var own []*ageSearch
		for i, position := range group.Positions {
			topic := topics[position.Topic]
			for number := range int32(len(position.Committed)) {
				committed, isCommitted := position.Committed.Get(number)
				end, _ := topic.HighWatermark.Get(number)
				start, _ := topic.LogStart.Get(number)
				if isCommitted && start <= committed && committed < end {
					own = append(own, &ageSearch{
						partition: evidence.Partition{Topic: position.Topic, Number: number}, position: &group.Positions[i],
						committed: committed, lag: end - committed, high: oldest,
					})
				}
			}
		}
		slices.SortStableFunc(own, worstFirst)
		for rank, search := range own {
			search.rank = rank
		}
		all = append(all, own...)
	}
	slices.SortStableFunc(all, worstFirst)
	return all[:min(len(all), maxAgeSearches)]
}

func worstFirst(a, b *ageSearch) int {
	return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(b.lag, a.lag))
}

// narrow uses an answer: the first record at or after the time asked for.
func (s *ageSearch) narrow(now, asked time.Time, first *sarama.OffsetResponseBlock) {
	if first.Offset < 0 || first.Offset > s.committed {
		s.low = min(s.high, max(s.low, now.Sub(asked)))
		return
	}
	if first.Timestamp > 0 {
		asked = time.UnixMilli(first.Timestamp)
	}
	s.high = min(s.high, max(0, now.Sub(asked)))
	s.low = min(s.low, s.high)
	if first.Offset == s.committed {
		s.low = s.high
	}
}

func (s *ageSearch) within(ratio float64) bool {
	return s.high-s.low <= youngest || float64(s.high) <= ratio*float64(s.low)
}

func (s *ageSearch) middle() time.Duration {
	return min(s.high, time.Duration(math.Sqrt(float64(max(s.low, youngest))*float64(s.high))))
}
