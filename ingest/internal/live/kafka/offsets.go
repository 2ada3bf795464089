package kafka

import (
	"context"
	"slices"
	"time"

	"github.com/IBM/sarama"

	"github.com/lagmortem/lagmortem/ingest/internal/live/wire"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// An end is one of the offsets that bound a partition.
type end struct {
	timestamp int64
	isolation sarama.IsolationLevel
}

var (
	latest     = end{timestamp: sarama.OffsetNewest}
	earliest   = end{timestamp: sarama.OffsetOldest}
	lastStable = end{timestamp: sarama.OffsetNewest, isolation: sarama.ReadCommitted}
)

// The versions of ListOffsets from which it searches by a record's time, and knows of transactions.
const (
	firstListByTime    = 1
	firstListIsolation = 2
)

// questions holds the timestamp to look up in each partition.
type questions map[evidence.Partition]int64

// answers are what the leaders said. A partition whose leader is missing or down is in neither map.
type answers struct {
	found   map[evidence.Partition]answer
	refused map[evidence.Partition]sarama.KError
}

type answer struct {
	*sarama.OffsetResponseBlock
	at time.Time
}

// firstAnswered is when the quickest leader answered, or now if none did.
func (a answers) firstAnswered() time.Time {
	first := time.Now()
	for _, found := range a.found {
		if found.at.Before(first) {
			first = found.at
		}
	}
	return first
}

func (a answers) copyTo(column *wire.Column, partition evidence.Partition) {
	if found, isFound := a.found[partition]; isFound {
		column.Set(partition.Number, found.Offset)
	}
}

// readEnds asks for one end of every watched partition.
func (c *Client) readEnds(ctx context.Context, which end) answers {
	asked := questions{}
	for partition := range c.watchedPartitions() {
		asked[partition] = which.timestamp
	}
	ends := c.listOffsets(ctx, asked, which.isolation)
	for _, code := range ends.refused {
		c.retryIfTransient(code)
	}
	return ends
}

// listOffsets sends one request to each leader.
func (c *Client) listOffsets(ctx context.Context, asked questions, isolation sarama.IsolationLevel) answers {
	found, refused := map[evidence.Partition]answer{}, map[evidence.Partition]sarama.KError{}
	inParallel(c.byLeader(asked), func(address string, share questions) {
		reply, err := c.askOffsets(ctx, address, share, isolation)
		at := time.Now()
		if err != nil {
			c.report(ctx, address, err)
			return
		}
		if isolation == sarama.ReadCommitted && reply.Version < firstListIsolation {
			return
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		for partition, timestamp := range share {
			switch block := reply.GetBlock(partition.Topic, partition.Number); {
			case block == nil:
			case block.Err != sarama.ErrNoError:
				refused[partition] = block.Err
			case reply.Version >= firstListByTime:
				found[partition] = answer{block, at}
			case timestamp < 0 && len(block.Offsets) > 0:
				found[partition] = answer{&sarama.OffsetResponseBlock{Offset: block.Offsets[0]}, at}
			}
		}
	})
	return answers{found, refused}
}

func (c *Client) askOffsets(
	ctx context.Context, address string, asked questions, isolation sarama.IsolationLevel,
) (*sarama.OffsetResponse, error) {
	list := func(version sarama.KafkaVersion) (*sarama.OffsetResponse, error) {
		request := sarama.NewOffsetRequest(version)
		request.IsolationLevel = isolation
		for partition, timestamp := range asked {
			request.AddBlock(partition.Topic, partition.Number, timestamp, 1)
		}
		return ask(ctx, c.pool, address, func(conn *connection) (*sarama.OffsetResponse, error) {
			return conn.broker.GetAvailableOffsets(request)
		})
	}
	reply, err := list(c.version)
	if err == nil && reply.Version == 0 && c.version.IsAtLeast(sarama.V0_10_1_0) {
		return list(sarama.V0_10_0_0) // A request that sarama lowered to version 0 asks for no offsets.
	}
	return reply, err
}

func (c *Client) byLeader(asked questions) map[string]questions {
	shares := map[string]questions{}
	for partition, leader := range c.watchedPartitions() {
		timestamp, isAsked := asked[partition]
		if address, hasLeader := c.brokers[leader]; isAsked && hasLeader {
			if shares[address] == nil {
				shares[address] = questions{}
			}
			shares[address][partition] = timestamp
		}
	}
	return shares
}

// readTopics describes the watched topics, given their log starts and high watermarks.
func (c *Client) readTopics(ctx context.Context, starts, ends answers) []wire.Topic {
	stable, sampled := c.readEnds(ctx, lastStable), ends.firstAnswered()
	c.readRetention(ctx)
	var topics []wire.Topic
	for _, name := range c.watched {
		metadata := c.topics[name]
		if metadata == nil {
			continue
		}
		topic := wire.Topic{Name: name, Partitions: len(metadata.Partitions), Retention: c.retention[name]}
		for _, partition := range metadata.Partitions {
			key := evidence.Partition{Topic: name, Number: partition.ID}
			starts.copyTo(&topic.LogStart, key)
			ends.copyTo(&topic.HighWatermark, key)
			stable.copyTo(&topic.LastStable, key)
			if end, isFound := ends.found[key]; isFound && delayMillis(end.at.Sub(sampled)) > 0 {
				topic.LateMillis.Set(partition.ID, delayMillis(end.at.Sub(sampled)))
			}
			topic.Leader.Set(partition.ID, int64(partition.Leader))
			topic.Replicas.Set(partition.ID, int64(len(partition.Replicas)))
			topic.InSync.Set(partition.ID, int64(len(partition.Isr)))
			if partition.Leader < 0 {
				topic.Leaderless = append(topic.Leaderless, partition.ID)
			}
		}
		slices.Sort(topic.Leaderless)
		topics = append(topics, topic)
	}
	return topics
}
