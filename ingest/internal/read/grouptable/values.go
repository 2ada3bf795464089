package grouptable

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/ingest/internal/read/kafkaterm"
	"github.com/lagmortem/lagmortem/ingest/internal/read/zkid"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

func (r *row) partition() evidence.Maybe[evidence.Partition] {
	number := r.number(colPartition)
	partition := evidence.Partition{Topic: r.text(colTopic), Number: int32(number.Value)}
	return evidence.Maybe[evidence.Partition]{Value: partition, Known: number.Known}
}

// offsets turns a row of an offsets view into evidence.
func (r *row) offsets(group string) evidence.Offsets {
	offsets := evidence.Offsets{
		Partition:     r.partition().Value,
		Committed:     r.offset(colCommitted),
		HighWatermark: r.offset(colEnd),
		Lag:           r.number(colLag),
	}
	// Without a commit, tools print a lag counted from -1 or from the log's start.
	if r[colCommitted] != "" && !offsets.Committed.Known {
		offsets.Lag = evidence.Maybe[int64]{}
	}
	if start := r.offset(colLogStart); start.Known {
		offsets.Detail = &evidence.OffsetsDetail{LogStart: start}
	}
	owner := r.member(group)
	offsets.Member, offsets.ClientID, offsets.Address = owner.ID, owner.ClientID, owner.Address
	return offsets
}

// member reads the columns that name a consumer. The id is as printed, and so
// may be a ZooKeeper thread's.
func (r *row) member(group string) evidence.Member {
	member := evidence.Member{
		ID:         r.text(colMember) + r.text(colOwner),
		ClientID:   r.text(colClient),
		InstanceID: r.text(colInstance),
		Address:    kafkaterm.Address(r.text(colHost)),
	}
	if member.Address != "" {
		if member.ID == "" {
			member.ID = kafkaterm.Owner(member.ClientID, member.Address) // kafkactl shows no member id
		}
		return member
	}
	if clientID, address, ok := kafkaterm.SplitOwner(member.ID); ok {
		member.ClientID, member.Address = clientID, address
	} else if member.ID != "" {
		registered := zkid.Member(group, member.ID)
		member.Address, member.Started = registered.Address, registered.Started
	}
	return member
}

// "orders(0,1), refunds(0)", "(0), (10,11)" in 3.8 and 3.9, or "orders:0,1;refunds:0" from 4.0.
var assignedTopic = regexp.MustCompile(`([\w.-]*)[(:]([\d, ]+)`)

func assignment(text string) []evidence.Partition {
	var partitions []evidence.Partition
	for _, match := range assignedTopic.FindAllStringSubmatch(text, -1) {
		for field := range strings.SplitSeq(match[2], ",") {
			if number, err := strconv.ParseInt(strings.TrimSpace(field), 10, 32); err == nil {
				partitions = append(partitions, evidence.Partition{Topic: match[1], Number: int32(number)})
			}
		}
	}
	return partitions
}

func groupOfCommand(part format.Part) string {
	if group := part.Option(`--group`); group != "" {
		return group
	}
	if group := part.Option(`(?:group describe|describe (?:consumer-group|cg))`); !strings.HasPrefix(group, "-") {
		return group
	}
	return ""
}
