package kafka

import (
	"context"
	"fmt"
	"maps"
	"slices"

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

// questions holds the timestamp to look up in each partition, and answers what was found.
type (
	questions map[evidence.Partition]int64
	answers   map[evidence.Partition]*sarama.OffsetResponseBlock
)

// readEnds returns one end of every watched partition whose leader gives it, by topic.
func (c *Client) readEnds(ctx context.Context, which end) map[string]wire.Column {
	asked := questions{}
	for _, name := range c.watched {
		if topic := c.topics[name]; topic != nil {
			for _, partition := range topic.Partitions {
				asked[evidence.Partition{Topic: name, Number: partition.ID}] = which.timestamp
			}
		}
	}
	found, refused := c.listOffsets(ctx, asked, which.isolation)
	if len(refused) > 0 && c.refresh(ctx, c.watched) == nil { // A leader may just have moved.
		maps.DeleteFunc(asked, func(partition evidence.Partition, _ int64) bool { return refused[partition] == nil })
		var again answers
		again, refused = c.listOffsets(ctx, asked, which.isolation)
		maps.Copy(found, again)
	}
	for partition, block := range refused {
		c.warn(fmt.Sprintf("some offsets of topic %q are unknown: %s", partition.Topic, whyRefused(block.Err)))
	}
	columns := map[string]wire.Column{}
	for partition, block := range found {
		column := columns[partition.Topic]
		column.Set(partition.Number, block.Offset)
		columns[partition.Topic] = column
	}
	return columns
}

// listOffsets sends one request to each leader. A partition whose leader is
// missing or down is in neither result.
func (c *Client) listOffsets(ctx context.Context, asked questions, isolation sarama.IsolationLevel) (found, refused answers) {
	found, refused = answers{}, answers{}
	inParallel(c.byLeader(asked), func(address string, share questions) {
		reply, err := c.askOffsets(ctx, address, share, isolation)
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
				refused[partition] = block
			case reply.Version >= firstListByTime:
				found[partition] = block
			case timestamp < 0 && len(block.Offsets) > 0:
				found[partition] = &sarama.OffsetResponseBlock{Offset: block.Offsets[0]}
			}
		}
	})
	return found, refused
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
	for _, name := range c.watched {
		if c.topics[name] == nil {
			continue
		}
		for _, metadata := range c.topics[name].Partitions {
			partition := evidence.Partition{Topic: name, Number: metadata.ID}
			timestamp, isAsked := asked[partition]
			if address, hasLeader := c.brokers[metadata.Leader]; isAsked && hasLeader {
				if shares[address] == nil {
					shares[address] = questions{}
				}
				shares[address][partition] = timestamp
			}
		}
	}
	return shares
}

// readTopics describes the watched topics, given their high watermarks.
func (c *Client) readTopics(ctx context.Context, highWatermarks map[string]wire.Column) []wire.Topic {
	stable, starts := c.readEnds(ctx, lastStable), c.readEnds(ctx, earliest)
	c.readRetention(ctx)
	var topics []wire.Topic
	for _, name := range c.watched {
		metadata := c.topics[name]
		if metadata == nil {
			continue
		}
		topic := wire.Topic{
			Name: name, Partitions: len(metadata.Partitions), Retention: c.retention[name],
			HighWatermark: highWatermarks[name], LogStart: starts[name], LastStable: stable[name],
		}
		for _, partition := range metadata.Partitions {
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
