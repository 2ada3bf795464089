package live

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/live/wire"
	"github.com/lagmortem/lagmortem/ingest/internal/read/kafkaterm"
	"github.com/lagmortem/lagmortem/ingest/internal/read/zkid"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

var protocols = map[string]evidence.Protocol{
	wire.Classic:   evidence.ProtocolClassic,
	wire.Consumer:  evidence.ProtocolConsumer,
	wire.ZooKeeper: evidence.ProtocolZooKeeper,
}

// clusterReader turns an entry's samples of groups into snapshots.
type clusterReader struct {
	into   *evidence.Set
	topics map[string]wire.Topic // as last seen
	groups map[string]bool
}

func (r *clusterReader) read(origin evidence.Origin, stamp evidence.Stamp, cluster *wire.Cluster) error {
	current := make(map[string]wire.Topic, len(cluster.Topics))
	for _, topic := range cluster.Topics {
		if topic.Partitions < 0 || topic.Partitions > wire.MaxPartition {
			return fmt.Errorf("topic %q has %d partitions", topic.Name, topic.Partitions)
		}
		last, seen := r.topics[topic.Name]
		if !seen || last.Partitions != topic.Partitions || !slices.Equal(last.Leaderless, topic.Leaderless) {
			r.into.Topics = append(r.into.Topics, topicOf(origin, stamp, topic))
		}
		r.topics[topic.Name], current[topic.Name] = topic, topic
	}
	for _, group := range cluster.Groups {
		r.groups[group.Name] = true
		r.into.Snapshots = append(r.into.Snapshots, snapshotOf(origin, stamp, group, current))
	}
	return nil
}

func (r *clusterReader) partitions() (count int) {
	for _, topic := range r.topics {
		count += topic.Partitions
	}
	return count
}

func topicOf(origin evidence.Origin, stamp evidence.Stamp, topic wire.Topic) evidence.Topic {
	origin.Text = fmt.Sprintf("topic %s: %s", topic.Name, human.Count(topic.Partitions, "partition"))
	read := evidence.Topic{Origin: origin, Stamp: stamp, Name: topic.Name, Partitions: topic.Partitions, Leaderless: topic.Leaderless}
	retention := topic.Retention
	if retention == nil {
		return read
	}
	read.Compacted = strings.Contains(retention.Policy, "compact")
	read.RetentionBytes = maybe(retention.Bytes)
	if retention.Millis != nil {
		read.Text += fmt.Sprintf(", retention.ms=%d", *retention.Millis)
		read.Retention = evidence.Known(kafkaterm.Retention(*retention.Millis))
	}
	return read
}

func snapshotOf(origin evidence.Origin, stamp evidence.Stamp, group wire.Group, topics map[string]wire.Topic) evidence.Snapshot {
	early := time.Duration(group.EarlyMillis) * time.Millisecond
	stamp.At = stamp.At.Add(-early)
	snapshot := evidence.Snapshot{
		Origin: origin, Stamp: stamp, Group: group.Name, Protocol: protocols[group.Protocol], Assignor: group.Assignor,
	}
	snapshot.State, _ = kafkaterm.State(group.State)
	snapshot.Text = strings.TrimSpace("group " + group.Name + " " + group.State)
	if group.MembersKnown {
		snapshot.MemberCount = evidence.Known(len(group.Members))
		snapshot.Text += ", " + human.Count(len(group.Members), "member")
		if len(group.Members) == 0 && snapshot.State == "" {
			snapshot.State = evidence.StateEmpty
		}
	}
	owners := owners{}
	for i := range group.Members {
		group.Members[i].Address = kafkaterm.Address(group.Members[i].Address) // Earlier releases stored 0.0.0.0.
		read := memberOf(group.Members[i], origin.Line)
		for _, partition := range read.Partitions {
			owners[partition] = &group.Members[i]
		}
		snapshot.Members = append(snapshot.Members, read)
	}
	var rows []evidence.Offsets
	for _, position := range group.Positions {
		rows = appendRows(rows, position, topics[position.Topic], owners)
	}
	for i := range rows {
		rows[i].Line = origin.Line
		rows[i].Detail.Delay += early
	}
	if snapshot.Protocol == evidence.ProtocolZooKeeper {
		joinThreads(&snapshot, rows)
	}
	snapshot.Rows = evidence.RowsOf(rows...)
	return snapshot
}

func memberOf(member wire.Member, line int) evidence.Member {
	read := evidence.Member{
		ID: member.ID, ClientID: member.ClientID, InstanceID: member.InstanceID, Address: member.Address,
		Line: line, Threads: member.Threads,
	}
	if member.StartedMillis > 0 {
		read.Started = time.UnixMilli(member.StartedMillis).UTC()
	}
	for topic, numbers := range member.Assigned {
		for _, number := range numbers {
			read.Partitions = append(read.Partitions, evidence.Partition{Topic: topic, Number: number})
		}
	}
	slices.SortFunc(read.Partitions, evidence.Partition.Compare)
	if member.Assigned != nil {
		read.PartitionCount = evidence.Known(len(read.Partitions))
	}
	return read
}

// owners holds the member that each partition is assigned to.
type owners map[evidence.Partition]*wire.Member

// appendRows adds a row for each partition that the group commits, owns or subscribes to.
func appendRows(rows []evidence.Offsets, position wire.Position, topic wire.Topic, owners owners) []evidence.Offsets {
	count := max(topic.Partitions, len(position.Committed))
	for number := range position.Owners {
		count = max(count, min(int(number), wire.MaxPartition)+1)
	}
	rows = slices.Grow(rows, len(position.Committed))
	for number := range int32(count) {
		row := evidence.Offsets{
			Partition: evidence.Partition{Topic: position.Topic, Number: number},
			Committed: cell(position.Committed, number), HighWatermark: cell(topic.HighWatermark, number),
			Member: position.Owners[number],
		}
		if owner := owners[row.Partition]; owner != nil {
			row.Member, row.ClientID, row.Address = owner.ID, owner.ClientID, owner.Address
		}
		if row.Committed.Known || row.Member != "" || position.Subscribed && int(number) < topic.Partitions {
			row.Detail = detailOf(position, topic, number)
			rows = append(rows, row)
		}
	}
	return rows
}

func detailOf(position wire.Position, topic wire.Topic, number int32) *evidence.OffsetsDetail {
	detail := &evidence.OffsetsDetail{
		LogStart: cell(topic.LogStart, number), LastStable: cell(topic.LastStable, number),
		Replicas: int(cell(topic.Replicas, number).Value), InSync: int(cell(topic.InSync, number).Value),
		Delay: time.Duration(cell(topic.LateMillis, number).Value) * time.Millisecond,
	}
	if leader, known := topic.Leader.Get(number); known {
		detail.Leader = evidence.Known(int32(leader))
	} else if slices.Contains(topic.Leaderless, number) {
		detail.Leader = evidence.Known[int32](-1)
	}
	if millis, known := position.WrittenMillis.Get(number); known {
		detail.CommittedAt = time.UnixMilli(millis).UTC()
	}
	if millis, known := position.AgeMillis.Get(number); known {
		detail.Age = evidence.Known(time.Duration(millis) * time.Millisecond)
	}
	return detail
}

// joinThreads ties the owning threads of a ZooKeeper group to their consumers.
func joinThreads(snapshot *evidence.Snapshot, rows []evidence.Offsets) {
	consumers := map[string]*evidence.Member{}
	for i := range snapshot.Members {
		consumers[snapshot.Members[i].ID] = &snapshot.Members[i]
	}
	for i := range rows {
		row := &rows[i]
		if row.Member == "" {
			continue
		}
		consumer := consumers[row.Member[:max(0, strings.LastIndexByte(row.Member, '-'))]]
		if consumer == nil { // It left between the two reads.
			row.Address = zkid.Member(snapshot.Group, row.Member).Address
			continue
		}
		row.Address = consumer.Address
		consumer.Partitions = append(consumer.Partitions, row.Partition)
		consumer.PartitionCount = evidence.Known(len(consumer.Partitions))
	}
}

func cell(column wire.Column, partition int32) evidence.Maybe[int64] {
	value, known := column.Get(partition)
	return evidence.Maybe[int64]{Value: value, Known: known}
}
