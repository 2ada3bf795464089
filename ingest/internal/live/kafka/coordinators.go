package kafka

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/IBM/sarama"
)

const offsetsTopic = "__consumer_offsets"

// A listing is a group as its coordinator lists it.
type listing struct {
	coordinator string
	kind        string // "consumer", "streams", "share", "connect", ...; empty for a group that only commits
}

// commitsOffsets reports whether the group has consumer offsets, and so a lag.
func (l listing) commitsOffsets() bool { return l.hasConsumers() || l.kind == "streams" }

// hasConsumers reports whether the group's members can be read as consumers.
func (l listing) hasConsumers() bool { return l.kind == "" || l.kind == "consumer" }

// GroupNames lists the groups that the brokers last listed.
func (c *Client) GroupNames() []string { return slices.Sorted(maps.Keys(c.listed)) }

// locate sorts groups by their coordinator's address. Its error is the reason
// why the list of all groups may lack some.
func (c *Client) locate(ctx context.Context, names []string) (map[string][]string, error) {
	var err error
	if len(names) == 0 || slices.ContainsFunc(names, func(name string) bool { return c.listed[name].coordinator == "" }) {
		err = c.list(ctx, len(names) == 0)
	}
	located := map[string][]string{}
	if len(names) == 0 {
		for _, name := range c.GroupNames() {
			if group := c.listed[name]; group.commitsOffsets() {
				located[group.coordinator] = append(located[group.coordinator], name)
			}
		}
	}
	for _, name := range names {
		group, isListed := c.listed[name]
		if isListed && !group.commitsOffsets() {
			c.warn(fmt.Sprintf("group %q is a %s group, which has no consumer offsets and is not supported", name, group.kind))
			continue
		}
		if !isListed {
			group.coordinator = c.findCoordinator(ctx, name)
		}
		if group.coordinator != "" {
			located[group.coordinator] = append(located[group.coordinator], name)
		}
	}
	return located, err
}

// list asks every broker for the groups that it coordinates. A refusal
// matters only if all are wanted, as a named group can be asked for without it.
func (c *Client) list(ctx context.Context, wantsAll bool) (failure error) {
	clear(c.listed)
	inParallel(setOf(c.brokerAddresses()), func(address string, _ bool) {
		reply, err := ask(ctx, c.pool, address, func(conn *connection) (*sarama.ListGroupsResponse, error) {
			return conn.broker.ListGroups(&sarama.ListGroupsRequest{Version: c.versionOf(listGroupsVersions)})
		})
		c.mu.Lock()
		defer c.mu.Unlock()
		switch {
		case errors.Is(err, sarama.ErrUnsupportedVersion):
			c.warn("brokers before 0.9 can't list or describe groups, so only a named group's offsets are read from them")
			return
		case err != nil:
			c.report(ctx, address, err)
			failure = c.advertised(address, err)
			return
		case reply.Err != sarama.ErrNoError && wantsAll:
			c.retryIfTransient(reply.Err)
			failure = fmt.Errorf("%s did not list its groups: %s", address, whyRefused(reply.Err))
			c.warn(failure.Error())
		}
		for name, kind := range reply.Groups {
			if newer := strings.ToLower(reply.GroupsData[name].GroupType); newer != "" && newer != "classic" {
				kind = newer
			}
			c.listed[name] = listing{coordinator: address, kind: kind}
		}
	})
	return failure
}

// findCoordinator looks for a group that no broker lists: it may be forbidden, have its
// coordinator down or, on Event Hubs, have no members. It returns "" if there is nobody to ask.
func (c *Client) findCoordinator(ctx context.Context, name string) string {
	if len(c.listed) == 0 && len(c.seen) == 0 && c.topics[offsetsTopic] == nil {
		return c.askEveryBroker(ctx, name) // FindCoordinator would make a new cluster create that topic.
	}
	reply, err := ask(ctx, c.pool, c.answered, func(conn *connection) (*sarama.FindCoordinatorResponse, error) {
		return conn.broker.FindCoordinator(&sarama.FindCoordinatorRequest{
			Version: c.versionOf(findCoordinatorVersions), CoordinatorKey: name, CoordinatorType: sarama.CoordinatorGroup,
		})
	})
	switch {
	case err != nil:
		c.report(ctx, c.answered, err)
	case reply.Err != sarama.ErrNoError:
		c.reportRefusal(name, reply.Err)
	case reply.Coordinator != nil:
		return reply.Coordinator.Addr()
	}
	return ""
}

// askEveryBroker asks for a group's offsets, and returns the one that does not deny being its coordinator.
func (c *Client) askEveryBroker(ctx context.Context, name string) (coordinator string) {
	allDeny := true
	inParallel(setOf(c.brokerAddresses()), func(address string, _ bool) {
		reply, err := c.askCommits(ctx, address, []string{name})
		c.mu.Lock()
		defer c.mu.Unlock()
		switch {
		case err != nil:
			c.report(ctx, address, err)
			allDeny = false
		case !deniesCoordinating(reply):
			coordinator, allDeny = address, false
		}
	})
	c.absent[name] = allDeny
	return coordinator
}

func deniesCoordinating(reply *sarama.OffsetFetchResponse) bool {
	codes := []sarama.KError{reply.Err}
	for _, group := range reply.Groups {
		codes = append(codes, group.Err)
	}
	for _, blocks := range reply.Blocks { // Old brokers put the group's error on each partition.
		for _, block := range blocks {
			codes = append(codes, block.Err)
		}
	}
	return slices.Contains(codes, sarama.ErrNotCoordinatorForConsumer) || slices.Contains(codes, sarama.ErrConsumerCoordinatorNotAvailable)
}
