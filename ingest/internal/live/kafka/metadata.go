package kafka

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/IBM/sarama"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// firstSafeMetadata is the version from which a request can forbid creating the topics that it names.
const firstSafeMetadata = 4

// refresh learns the brokers and the named topics, or all topics if none is named.
func (c *Client) refresh(ctx context.Context, topics []string) error {
	reply, err := c.fetchMetadata(ctx, topics)
	if err != nil {
		return err
	}
	c.brokers = map[int32]string{}
	for _, broker := range reply.Brokers {
		c.brokers[broker.ID()] = broker.Addr()
	}
	clear(c.topics)
	for _, name := range topics {
		c.topics[name] = nil
	}
	for _, topic := range reply.Topics {
		if len(topic.Partitions) > 0 {
			c.topics[topic.Name] = topic
		}
	}
	return nil
}

// fetchMetadata asks whoever answered last, and failing that everyone at once.
func (c *Client) fetchMetadata(ctx context.Context, topics []string) (*sarama.MetadataResponse, error) {
	if c.answered != "" {
		if reply, err := c.askMetadata(ctx, c.answered, topics); err == nil {
			return reply, nil
		}
	}
	racing, settle := context.WithCancel(ctx)
	defer settle()
	var first *sarama.MetadataResponse
	failures := map[string]error{}
	everyone := slices.Concat(c.bootstrap, c.brokerAddresses())
	inParallel(setOf(everyone), func(address string, _ bool) {
		reply, err := c.askMetadata(racing, address, topics)
		c.mu.Lock()
		defer c.mu.Unlock()
		failures[address] = err
		if err == nil && first == nil {
			first, c.answered = reply, address
			settle()
		}
	})
	if first != nil {
		return first, nil
	}
	var reasons []string
	for _, address := range c.bootstrap {
		reasons = append(reasons, failures[address].Error())
	}
	return nil, errors.New(strings.Join(reasons, ". "))
}

func (c *Client) askMetadata(ctx context.Context, address string, topics []string) (*sarama.MetadataResponse, error) {
	return ask(ctx, c.pool, address, func(conn *connection) (*sarama.MetadataResponse, error) {
		request := sarama.NewMetadataRequest(c.version, nil)
		if conn.namesSafely {
			request.Topics = topics
		}
		request.AllowAutoTopicCreation = false
		reply, err := conn.broker.GetMetadata(request)
		conn.namesSafely = err == nil && reply.Version >= firstSafeMetadata
		return reply, err
	})
}

// watch makes topics the ones whose offsets are read, and reports whether any was not before.
func (c *Client) watch(ctx context.Context, topics []string) (added bool) {
	watched := setOf(c.watched)
	added = slices.ContainsFunc(topics, func(name string) bool { return !watched[name] })
	c.watched = topics
	isNew := func(name string) bool { _, known := c.topics[name]; return !known }
	if slices.ContainsFunc(topics, isNew) {
		if err := c.refresh(ctx, topics); err != nil {
			if ctx.Err() == nil {
				c.warn(err.Error())
			}
			return added
		}
	}
	for _, name := range topics {
		if c.topics[name] == nil {
			c.warn(fmt.Sprintf("topic %q is not visible, so its lag is unknown: "+
				"it does not exist, or this user lacks the Describe ACL on it", name))
		}
	}
	return added
}

// watchedPartitions yields each partition of the watched topics, with its leader's id.
func (c *Client) watchedPartitions() iter.Seq2[evidence.Partition, int32] {
	return func(yield func(evidence.Partition, int32) bool) {
		for _, name := range c.watched {
			if c.topics[name] == nil {
				continue
			}
			for _, partition := range c.topics[name].Partitions {
				if !yield(evidence.Partition{Topic: name, Number: partition.ID}, partition.Leader) {
					return
				}
			}
		}
	}
}

// brokerAddresses are those that the cluster advertises.
func (c *Client) brokerAddresses() []string { return slices.Collect(maps.Values(c.brokers)) }
