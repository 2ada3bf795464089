package zookeeper

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/live/wire"
	"github.com/lagmortem/lagmortem/ingest/internal/read/zkid"
)

// Sample reads the named groups, or all if names is empty, and the sizes of
// their topics. It also returns the names of all groups.
func (c *Client) Sample(ctx context.Context, names []string) (wire.Sample, []string, error) {
	if err := c.begin(ctx); err != nil {
		return wire.Sample{}, nil, err
	}
	all, err := c.children(ctx, "consumers")
	if err != nil {
		return wire.Sample{}, nil, fmt.Errorf("%s: %w", c.path("consumers"), err)
	}
	topics, err := c.children(ctx, "brokers", "topics")
	if err != nil && !errors.Is(err, errDenied) {
		return wire.Sample{}, nil, err
	}
	cluster := &wire.Cluster{}
	for _, name := range all {
		if len(names) > 0 && !slices.Contains(names, name) {
			continue
		}
		switch group, err := c.readGroup(ctx, name, topics); {
		case errors.Is(err, errDenied):
			c.warn(fmt.Sprintf("%s: %v", c.path("consumers", name), err))
		case err != nil:
			return wire.Sample{}, nil, err
		default:
			cluster.Groups = append(cluster.Groups, group)
		}
	}
	sample := wire.Sample{At: time.Now(), Cluster: cluster}
	cluster.Topics = c.readTopics(ctx, wire.TopicNames(cluster.Groups...))
	return sample, all, nil
}

func (c *Client) readGroup(ctx context.Context, name string, allTopics []string) (wire.Group, error) {
	group := wire.Group{Name: name, Protocol: wire.ZooKeeper, MembersKnown: true}
	registrations, err := c.childValues(ctx, "consumers", name, "ids")
	if err != nil {
		return group, err
	}
	for _, id := range slices.Sorted(maps.Keys(registrations)) {
		consumer := zkid.Member(name, id)
		if err := zkid.Register(&consumer, registrations[id].data, allTopics); err != nil {
			c.warn(err.Error())
		}
		member := wire.Member{ID: id, Address: consumer.Address, Threads: consumer.Threads}
		if !consumer.Started.IsZero() {
			member.StartedMillis = consumer.Started.UnixMilli()
		}
		group.Members = append(group.Members, member)
	}
	subscribed := wire.TopicNames(group)
	owned, err := c.children(ctx, "consumers", name, "owners")
	if err != nil {
		return group, err
	}
	committed, err := c.children(ctx, "consumers", name, "offsets")
	if err != nil {
		return group, err
	}
	for _, topic := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(subscribed, owned, committed)))) {
		position, err := c.readPosition(ctx, name, topic)
		if err != nil {
			return group, err
		}
		position.Subscribed = slices.Contains(subscribed, topic)
		if position.Subscribed || position.Committed != nil || len(position.Owners) > 0 {
			group.Positions = append(group.Positions, position)
		}
	}
	return group, nil
}

func (c *Client) readPosition(ctx context.Context, group, topic string) (wire.Position, error) {
	position := wire.Position{Topic: topic, Owners: map[int32]string{}}
	owners, err := c.childValues(ctx, "consumers", group, "owners", topic)
	if err != nil {
		return position, err
	}
	offsets, err := c.childValues(ctx, "consumers", group, "offsets", topic)
	if err != nil {
		return position, err
	}
	for name, owner := range owners {
		if partition, ok := partitionNumber(name); ok && len(owner.data) > 0 {
			position.Owners[partition] = string(owner.data)
		} else {
			c.warn(c.path("consumers", group, "owners", topic, name) + " is not a partition's owner, and was left out")
		}
	}
	for name, stored := range offsets {
		partition, ok := partitionNumber(name)
		offset, err := strconv.ParseInt(strings.TrimSpace(string(stored.data)), 10, 64)
		if !ok || err != nil {
			c.warn(c.path("consumers", group, "offsets", topic, name) + " is not a partition's offset, and was left out")
			continue
		}
		position.Committed.Set(partition, offset)
		position.WrittenMillis.Set(partition, stored.modifiedMillis)
	}
	return position, nil
}

func partitionNumber(name string) (int32, bool) {
	number, err := strconv.ParseInt(name, 10, 32)
	return int32(number), err == nil && 0 <= number && number <= wire.MaxPartition
}
