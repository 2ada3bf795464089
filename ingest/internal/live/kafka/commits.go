package kafka

import (
	"context"
	"time"

	"github.com/IBM/sarama"

	"github.com/lagmortem/lagmortem/ingest/internal/live/wire"
)

// commits are a group's committed offsets, by topic. nil means that they could not be read.
type commits map[string]wire.Column

// The versions of OffsetFetch from which it can be asked for all partitions, and for several groups.
const (
	firstFetchOfAll     = 2
	firstFetchOfSeveral = 8
)

// fetchCommits reads one coordinator's groups. The first group's answer shows
// whether the others can be asked for together.
func (c *Client) fetchCommits(ctx context.Context, address string, names []string) map[string]commits {
	all := map[string]commits{}
	for batch := 1; len(names) > 0; {
		asked := names[:min(batch, len(names))]
		names = names[len(asked):]
		reply, err := c.askCommits(ctx, address, asked)
		if err != nil {
			c.report(ctx, address, err)
			break
		}
		if reply.Version >= firstFetchOfSeveral {
			batch = len(names)
		} else {
			reply.Groups = []sarama.OffsetFetchResponseGroup{{GroupId: asked[0], Blocks: reply.Blocks, Err: reply.Err}}
		}
		for _, group := range reply.Groups {
			all[group.GroupId] = c.commitsOf(group)
			c.attempt.note(func(a *attempt) { a.committed[group.GroupId] = time.Now() })
		}
	}
	return all
}

func (c *Client) askCommits(ctx context.Context, address string, names []string) (*sarama.OffsetFetchResponse, error) {
	fetch := func(partitions map[string][]int32) (*sarama.OffsetFetchResponse, error) {
		return ask(ctx, c.pool, address, func(conn *connection) (*sarama.OffsetFetchResponse, error) {
			request := sarama.NewOffsetFetchRequest(c.version, names[0], partitions)
			for _, name := range names[1:] {
				request.Groups = append(request.Groups, sarama.OffsetFetchRequestGroup{GroupId: name})
			}
			return conn.broker.FetchOffset(request)
		})
	}
	reply, err := fetch(nil)
	if err == nil && reply.Version < firstFetchOfAll {
		return fetch(c.allPartitions()) // To 0.10.1, asking for all gives none, and no error.
	}
	return reply, err
}

func (c *Client) allPartitions() map[string][]int32 {
	all := map[string][]int32{}
	for name, topic := range c.topics {
		if topic == nil {
			continue
		}
		for _, partition := range topic.Partitions {
			all[name] = append(all[name], partition.ID)
		}
	}
	return all
}

func (c *Client) commitsOf(group sarama.OffsetFetchResponseGroup) commits {
	if group.Err != sarama.ErrNoError && group.Err != sarama.ErrGroupIDNotFound {
		c.reportRefusal(group.GroupId, group.Err)
		return nil
	}
	found := commits{}
	for topic, blocks := range group.Blocks {
		var column wire.Column
		for partition, block := range blocks {
			switch block.Err {
			case sarama.ErrNoError:
				column.Set(partition, block.Offset)
			case sarama.ErrUnknownTopicOrPartition, sarama.ErrGroupIDNotFound: // Old brokers' "never committed".
			case sarama.ErrTopicAuthorizationFailed:
				c.reportRefusal(group.GroupId, block.Err)
			default: // Old brokers put the group's error on each partition.
				c.reportRefusal(group.GroupId, block.Err)
				return nil
			}
		}
		if column != nil {
			found[topic] = column
		}
	}
	return found
}
