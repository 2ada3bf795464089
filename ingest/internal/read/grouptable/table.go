package grouptable

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// table is one group's rows under one header.
type table struct {
	evidence.Snapshot
	view        view
	time        string // the cell that dates it, if there is such a column
	rows        map[evidence.Partition]bool
	members     map[string]int
	complete    bool // every member has a row
	ownersBelow bool // kafkactl names them in a table of its own
}

// startsAgain reports whether a row belongs to a later run of the tool, whose
// header was filtered out.
func (t *table) startsAgain(values *row) bool {
	if t.view == stateView {
		return true
	}
	number := values.number(colPartition)
	seen := t.rows[evidence.Partition{Topic: values.text(colTopic), Number: int32(number.Value)}]
	return seen && number.Known
}

// linesLike counts the lines that start with the same word as the first: about
// as many as a group has rows.
func linesLike(lines []string) int {
	word := firstWord.FindString(lines[0])
	if count := slices.IndexFunc(lines, func(line string) bool { return !strings.HasPrefix(line, word) }); count >= 0 {
		return count
	}
	return len(lines)
}

var firstWord = regexp.MustCompile(`^\s*\S+\s`)

// reserve spares a large table the copies and the slack of growing row by row.
func (t *table) reserve(rows int) {
	const most = 1 << 15
	if rows = min(rows, most); len(t.Offsets) == 0 {
		t.Offsets, t.rows = make([]evidence.Offsets, 0, rows), make(map[evidence.Partition]bool, rows)
	}
}

func (t *table) addOffsets(offsets evidence.Offsets) {
	t.rows[offsets.Partition] = true
	t.Offsets = append(t.Offsets, offsets)
}

func (t *table) addMember(values *row, origin evidence.Origin) {
	member := values.member(t.Group)
	member.Line, member.Text = origin.Line, origin.Text
	assigned := values.text(colAssignment)
	if topic := values.text(colTopic); topic != "" {
		assigned = topic + ":" + assigned // kafkactl has a row for each of a member's topics
	}
	kept := t.member(member)
	kept.Partitions = append(kept.Partitions, assignment(assigned)...)
	kept.PartitionCount = evidence.Known(int(values.number(colPartitionCount).Or(int64(len(kept.Partitions)))))
}

// member returns the table's entry for a member, which it adds if need be.
func (t *table) member(member evidence.Member) *evidence.Member {
	index, seen := t.members[member.ID]
	if !seen {
		index = len(t.Members)
		t.members[member.ID] = index
		t.Members = append(t.Members, member)
	}
	return &t.Members[index]
}

// countMembers lists the owners beside the idle members, where that makes all of them.
func (t *table) countMembers() {
	if !t.complete {
		return
	}
	for _, offsets := range t.Offsets {
		if offsets.Member == "" {
			continue
		}
		owner := t.member(evidence.Member{
			ID: offsets.Member, ClientID: offsets.ClientID, Address: offsets.Address, Line: offsets.Line, Text: offsets.Text,
		})
		owner.Partitions = append(owner.Partitions, offsets.Partition)
		owner.PartitionCount = evidence.Known(len(owner.Partitions))
	}
	t.MemberCount = evidence.Known(len(t.Members))
}

// showOwners copies the members' assignments into the rows, for kafkactl, whose
// rows would otherwise read as having no owner.
func showOwners(snapshot *evidence.Snapshot) {
	owners := map[evidence.Partition]evidence.Member{}
	for _, member := range snapshot.Members {
		for _, partition := range member.Partitions {
			owners[partition] = member
		}
	}
	for i := range snapshot.Offsets {
		offsets := &snapshot.Offsets[i]
		if owner, found := owners[offsets.Partition]; found && offsets.Member == "" {
			offsets.Member, offsets.ClientID, offsets.Address = owner.ID, owner.ClientID, owner.Address
		}
	}
}
