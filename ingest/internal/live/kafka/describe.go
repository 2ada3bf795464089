package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/IBM/sarama"

	"github.com/lagmortem/lagmortem/ingest/internal/live/wire"
	"github.com/lagmortem/lagmortem/ingest/internal/read/kafkaterm"
)

// describe returns the state and members of one coordinator's groups. The
// KIP-848 request goes first, as the classic one calls such groups dead.
func (c *Client) describe(ctx context.Context, address string, names []string) map[string]wire.Group {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		group := c.listed[name]
		if !group.hasConsumers() {
			c.warn(fmt.Sprintf("group %q is a %s group, whose members are not supported: only its offsets are read", name, group.kind))
		}
		return !group.hasConsumers()
	})
	groups := map[string]wire.Group{}
	if len(names) > 0 {
		names = c.describeNewer(ctx, address, names, groups)
	}
	if len(names) > 0 {
		c.describeClassic(ctx, address, names, groups)
	}
	return groups
}

// describeNewer describes the KIP-848 groups, and returns the names of the others.
func (c *Client) describeNewer(ctx context.Context, address string, names []string, into map[string]wire.Group) (others []string) {
	reply, err := ask(ctx, c.pool, address, func(conn *connection) (*sarama.ConsumerGroupDescribeResponse, error) {
		request := sarama.NewConsumerGroupDescribeRequest(c.version)
		request.GroupIDs = names
		return conn.broker.ConsumerGroupDescribe(request)
	})
	if err != nil {
		return names // The classic request reports a broker that is down.
	}
	settled := map[string]bool{}
	for _, group := range reply.Groups {
		switch group.ErrorCode {
		case sarama.ErrGroupIDNotFound, sarama.ErrUnsupportedVersion:
			continue
		case sarama.ErrNoError:
			into[group.GroupID] = c.newerGroup(group)
		default:
			c.reportRefusal(group.GroupID, group.ErrorCode)
		}
		settled[group.GroupID] = true
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return settled[name] })
}

func (c *Client) newerGroup(described sarama.ConsumerGroupDescription) wire.Group {
	group := wire.Group{
		Protocol: wire.Consumer, State: described.GroupState, Assignor: described.AssignorName,
		Epoch: described.GroupEpoch, MembersKnown: true,
	}
	for _, member := range described.Members {
		assigned := map[string][]int32{}
		for _, topic := range member.Assignment.TopicPartitions {
			if name := c.topicName(topic); name != "" && len(topic.Partitions) > 0 {
				assigned[name] = slices.Sorted(slices.Values(topic.Partitions))
			}
		}
		group.Members = append(group.Members, wire.Member{
			ID: member.MemberID, ClientID: member.ClientID, InstanceID: text(member.InstanceID),
			Address: kafkaterm.Address(member.ClientHost), Topics: member.SubscribedTopicNames, Assigned: assigned,
		})
	}
	return group
}

// topicName falls back on the topic's id, as not every server fills in the name.
func (c *Client) topicName(topic sarama.ConsumerGroupTopicPartitions) string {
	if topic.TopicName != "" {
		return topic.TopicName
	}
	for name, known := range c.topics {
		if known != nil && known.Uuid == topic.TopicID {
			return name
		}
	}
	return ""
}

func (c *Client) describeClassic(ctx context.Context, address string, names []string, into map[string]wire.Group) {
	reply, err := ask(ctx, c.pool, address, func(conn *connection) (*sarama.DescribeGroupsResponse, error) {
		return conn.broker.DescribeGroups(&sarama.DescribeGroupsRequest{Version: c.versionOf(describeGroupsVersions), Groups: names})
	})
	if err != nil {
		if !errors.Is(err, sarama.ErrUnsupportedVersion) {
			c.report(ctx, address, err)
		}
		return
	}
	for _, group := range reply.Groups {
		switch {
		case group.Err == sarama.ErrGroupIDNotFound:
			into[group.GroupId] = wire.Group{State: stateDead, MembersKnown: true}
		case group.Err != sarama.ErrNoError:
			c.reportRefusal(group.GroupId, group.Err)
		case group.State == "Stable" && len(group.Members) == 0:
			// No classic group is like this: it is some servers' way to say "not classic".
			into[group.GroupId] = wire.Group{State: stateDead}
		default:
			into[group.GroupId] = c.classicGroup(group)
		}
	}
}

func (c *Client) classicGroup(described *sarama.GroupDescription) wire.Group {
	group := wire.Group{Protocol: wire.Classic, State: described.State, Assignor: described.Protocol, MembersKnown: true}
	for id, member := range described.Members {
		observed := wire.Member{
			ID: id, ClientID: member.ClientId, InstanceID: text(member.GroupInstanceId), Address: kafkaterm.Address(member.ClientHost),
		}
		// Some clients add or leave out trailing fields, which gives an error along with the right topics.
		if subscription, _ := member.GetMemberMetadata(); subscription != nil {
			observed.Topics = slices.DeleteFunc(subscription.Topics, func(name string) bool { return name == "" })
		}
		if assignment, err := member.GetMemberAssignment(); assignment != nil && (err == nil || len(assignment.Topics) > 0) {
			observed.Assigned = map[string][]int32{}
			for topic, partitions := range assignment.Topics {
				if len(partitions) > 0 {
					observed.Assigned[topic] = slices.Sorted(slices.Values(partitions))
				}
			}
		} else if err != nil {
			c.warn(fmt.Sprintf("group %q: a member's assignment is not in the consumer format, and is left unknown", described.GroupId))
		}
		group.Members = append(group.Members, observed)
	}
	return group
}

func text(optional *string) string {
	if optional == nil {
		return ""
	}
	return *optional
}
