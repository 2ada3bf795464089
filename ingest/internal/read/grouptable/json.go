package grouptable

import (
	"cmp"
	"encoding/json"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/ingest/internal/read/kafkaterm"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// JSON reads a group as rpk, kcl and kafkactl describe it in JSON.
var JSON = format.Format{Name: "group description in JSON", Kind: evidence.KindGroupTable, Detect: detectJSON, Parse: parseJSON}

func detectJSON(text string) bool {
	return format.HasJSON(text, "balancer", "state", "members") || format.HasJSON(text, "Group", "Protocol", "State")
}

// franzGroup is rpk's and kcl's.
type franzGroup struct {
	GroupName              string `json:"group_name"`
	Group, State, Balancer string
	Members                json.RawMessage // rpk counts them, kcl lists them
	Partitions, Lag        []struct {
		Topic     string
		Partition int32
		Committed *int64 `json:"current_offset"`
		LogStart  *int64 `json:"log_start_offset"`
		End       *int64 `json:"log_end_offset"`
		Lag       *int64
		MemberID  string `json:"member_id"`
		ClientID  string `json:"client_id"`
		Host      string
	}
}

type kafkactlGroup struct {
	Group           struct{ Name string }
	Protocol, State string
	Topics          []struct {
		Name       string
		Partitions []struct {
			Partition                                       int32
			NewestOffset, OldestOffset, ConsumerOffset, Lag *int64
		}
	}
	Members []struct {
		ClientHost, ClientID, GroupInstanceID string
		AssignedPartitions                    []struct {
			Name       string
			Partitions []int32
		}
	}
}

func parseJSON(part format.Part, into *evidence.Set) (format.Result, error) {
	var result format.Result
	var snapshots []evidence.Snapshot
	runs := format.Part{Stamp: part.Stamp}.Runs() // these tools take too long for a sleep to date them
	for _, document := range format.Documents(part, &result) {
		for _, snapshot := range decodeGroups(part, document, &result) {
			snapshot.Origin, snapshot.Stamp = part.Origin(document.Index, ""), runs.Next(snapshot.Group)
			snapshot.EditRows(func(row *evidence.Offsets) { row.Line = snapshot.Line })
			snapshots = append(snapshots, snapshot)
		}
	}
	runs.Warn(&result)
	return store(snapshots, result, into)
}

func decodeGroups(part format.Part, document format.Document, result *format.Result) []evidence.Snapshot {
	var kafkactl kafkactlGroup
	if json.Unmarshal(document.JSON, &kafkactl) == nil && kafkactl.Group.Name != "" {
		return []evidence.Snapshot{kafkactl.snapshot()}
	}
	var body struct {
		franzGroup
		Groups []franzGroup
	}
	var target any = &body
	if document.JSON[0] == '[' {
		target = &body.Groups
	}
	if !document.Decode(part, target, result) {
		return nil
	}
	var snapshots []evidence.Snapshot
	for _, group := range append(body.Groups, body.franzGroup) {
		if group.GroupName+group.Group != "" {
			snapshots = append(snapshots, group.snapshot())
		}
	}
	return snapshots
}

func (g franzGroup) snapshot() evidence.Snapshot {
	snapshot := evidence.Snapshot{Group: cmp.Or(g.GroupName, g.Group), Assignor: g.Balancer}
	snapshot.State, _ = kafkaterm.State(g.State)
	var count *int
	var listed []json.RawMessage
	if json.Unmarshal(g.Members, &count) == nil && count != nil {
		snapshot.MemberCount = evidence.Known(*count)
	} else if json.Unmarshal(g.Members, &listed) == nil && listed != nil {
		snapshot.MemberCount = evidence.Known(len(listed))
	}
	for _, p := range append(g.Partitions, g.Lag...) {
		offsets := jsonOffsets(evidence.Partition{Topic: p.Topic, Number: p.Partition}, p.Committed, p.LogStart, p.End, p.Lag)
		offsets.Member, offsets.ClientID, offsets.Address = p.MemberID, p.ClientID, kafkaterm.Address(p.Host)
		snapshot.Rows = append(snapshot.Rows, offsets.Row())
	}
	return snapshot
}

func (g kafkactlGroup) snapshot() evidence.Snapshot {
	snapshot := evidence.Snapshot{Group: g.Group.Name, Assignor: g.Protocol, MemberCount: evidence.Known(len(g.Members))}
	snapshot.State, _ = kafkaterm.State(g.State)
	for _, topic := range g.Topics {
		for _, p := range topic.Partitions {
			partition := evidence.Partition{Topic: topic.Name, Number: p.Partition}
			snapshot.Rows = append(snapshot.Rows, jsonOffsets(partition, p.ConsumerOffset, p.OldestOffset, p.NewestOffset, p.Lag).Row())
		}
	}
	for _, listed := range g.Members {
		named := row{colClient: listed.ClientID, colHost: listed.ClientHost, colInstance: listed.GroupInstanceID}
		member := named.member(snapshot.Group)
		for _, topic := range listed.AssignedPartitions {
			for _, number := range topic.Partitions {
				member.Partitions = append(member.Partitions, evidence.Partition{Topic: topic.Name, Number: number})
			}
		}
		member.PartitionCount = evidence.Known(len(member.Partitions))
		snapshot.Members = append(snapshot.Members, member)
	}
	showOwners(&snapshot)
	return snapshot
}

func jsonOffsets(partition evidence.Partition, committed, logStart, end, lag *int64) evidence.Offsets {
	known := func(value *int64) evidence.Maybe[int64] {
		if value == nil || *value < 0 {
			return evidence.Maybe[int64]{}
		}
		return evidence.Known(*value)
	}
	offsets := evidence.Offsets{Partition: partition, Committed: known(committed), HighWatermark: known(end)}
	if offsets.Committed.Known {
		offsets.Lag = known(lag)
	}
	if start := known(logStart); start.Known {
		offsets.Detail = &evidence.OffsetsDetail{LogStart: start}
	}
	return offsets
}
