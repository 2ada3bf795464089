package kafka

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/lagmortem/lagmortem/ingest/internal/live/wire"
)

// stateDead is what a broker calls a group that it has no classic description of.
const stateDead = "Dead"

// Absent reports whether the brokers were asked for a group and have never had it.
func (c *Client) Absent(name string) bool {
	_, isListed := c.listed[name]
	return c.absent[name] && !isListed && !c.seen[name]
}

func (c *Client) readGroups(ctx context.Context, names []string) ([]wire.Group, error) {
	clear(c.absent)
	located, missed := c.locate(ctx, names)
	described := map[string]wire.Group{}
	committed := map[string]commits{}
	inParallel(located, func(address string, names []string) {
		members := c.describe(ctx, address, names)
		offsets := c.fetchCommits(ctx, address, names)
		c.mu.Lock()
		defer c.mu.Unlock()
		maps.Copy(described, members)
		maps.Copy(committed, offsets)
	})
	asked := slices.Concat(slices.Collect(maps.Values(located))...)
	slices.Sort(asked)
	var groups []wire.Group
	for _, name := range asked {
		if group, exists := c.assemble(name, described[name], committed[name]); exists {
			groups = append(groups, group)
		}
	}
	if len(groups) == 0 && len(names) == 0 {
		return nil, missed
	}
	return groups, nil
}

// assemble joins a group's description and its commits, either of which may
// have failed and is then the zero value.
func (c *Client) assemble(name string, group wire.Group, offsets commits) (wire.Group, bool) {
	listed, isListed := c.listed[name]
	incomplete := offsets == nil || group.State == "" || group.State == stateDead
	if incomplete && isListed && listed.hasConsumers() { // It may have moved, or gone: look again next time.
		c.listed[name] = listing{kind: listed.kind}
	}
	if group.State == stateDead && (len(offsets) > 0 || offsets == nil || isListed) {
		// A group of a newer kind gets the same answer as one that is gone.
		group = wire.Group{}
		c.warn(fmt.Sprintf("group %q could not be described, so its state and members are unknown", name))
	}
	neverExisted := group.State == stateDead && !c.seen[name]
	nothingRead := group.State == "" && len(offsets) == 0
	if neverExisted || nothingRead {
		c.absent[name] = offsets != nil
		return group, false
	}
	c.seen[name] = true
	group.Name = name
	slices.SortFunc(group.Members, func(a, b wire.Member) int { return cmp.Compare(a.ID, b.ID) })
	if topics := wire.TopicNames(group); len(topics) > 0 {
		c.subscribed[name] = topics
	}
	if offsets != nil {
		group.Positions = positions(offsets, c.subscribed[name])
	}
	return group, true
}

func positions(offsets commits, subscribed []string) []wire.Position {
	var all []wire.Position
	isSubscribed := setOf(subscribed)
	topics := slices.AppendSeq(slices.Clone(subscribed), maps.Keys(offsets))
	slices.Sort(topics)
	for _, topic := range slices.Compact(topics) {
		all = append(all, wire.Position{Topic: topic, Subscribed: isSubscribed[topic], Committed: offsets[topic]})
	}
	return all
}
