package zookeeper

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/lagmortem/lagmortem/ingest/internal/live/wire"
)

// readTopics returns the sizes of those topics that exist.
func (c *Client) readTopics(ctx context.Context, names []string) []wire.Topic {
	nodes, err := c.values(ctx, names, "brokers", "topics")
	if err != nil && ctx.Err() == nil {
		c.warn(fmt.Sprintf("%s: %v", c.path("brokers", "topics"), err))
	}
	var topics []wire.Topic
	for _, name := range names {
		var stored struct {
			Replicas map[int32][]int32 `json:"partitions"`
		}
		if json.Unmarshal(nodes[name].data, &stored) != nil {
			continue // A deleted topic's offsets stay behind for ever.
		}
		topic := wire.Topic{Name: name, Partitions: len(stored.Replicas)}
		for partition, replicas := range stored.Replicas {
			topic.Replicas.Set(partition, int64(len(replicas)))
		}
		topics = append(topics, topic)
	}
	return topics
}

// AddLeaders fills in the partitions' leaders, for when no broker can be asked.
func (c *Client) AddLeaders(ctx context.Context, topics []wire.Topic) {
	for i := range topics {
		topic := &topics[i]
		names := make([]string, topic.Partitions)
		for partition := range names {
			names[partition] = fmt.Sprintf("%d/state", partition)
		}
		nodes, _ := c.values(ctx, names, "brokers", "topics", topic.Name, "partitions") // What is not read stays unknown.
		for partition, name := range names {
			var state struct {
				Leader *int64  `json:"leader"`
				InSync []int32 `json:"isr"`
			}
			if json.Unmarshal(nodes[name].data, &state) != nil || state.Leader == nil {
				continue
			}
			topic.Leader.Set(int32(partition), *state.Leader)
			topic.InSync.Set(int32(partition), int64(len(state.InSync)))
			if *state.Leader < 0 {
				topic.Leaderless = append(topic.Leaderless, int32(partition))
			}
		}
	}
}
