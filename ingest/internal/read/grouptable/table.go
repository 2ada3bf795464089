package grouptable

import (
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// table is one group's rows under one header.
type table struct {
	evidence.Snapshot
	view        view
	time        string       // the cell that dates it, if there is such a column
	rows        partitionSet // of Rows[:indexed]
	indexed     int
	members     map[string]int
	complete    bool // every member has a row
	ownersBelow bool // kafkactl names them in a table of its own
}

// fewRows are searched faster than a map of them is made.
const fewRows = 16

func (t *table) hasRow(partition evidence.Partition) bool {
	if len(t.Rows) <= fewRows {
		return slices.ContainsFunc(t.Rows, func(row evidence.Row) bool { return row.Partition() == partition })
	}
	for ; t.indexed < len(t.Rows); t.indexed++ {
		bits, bit := t.rows.entry(t.Rows[t.indexed].Partition())
		*bits |= bit
	}
	bits, bit := t.rows.entry(partition)
	return *bits&bit != 0
}

// partitionSet has a bit for each partition, 64 to an entry.
type partitionSet struct {
	entries map[evidence.Partition]*uint64
	// The last entry is nearly always the next too.
	lastKey evidence.Partition
	last    *uint64
}

func (s *partitionSet) entry(p evidence.Partition) (bits *uint64, bit uint64) {
	if key := (evidence.Partition{Topic: p.Topic, Number: p.Number >> 6}); s.last == nil || key != s.lastKey {
		if s.entries == nil {
			s.entries = map[evidence.Partition]*uint64{}
		}
		if s.entries[key] == nil {
			s.entries[key] = new(uint64)
		}
		s.lastKey, s.last = key, s.entries[key]
	}
	return s.last, 1 << (p.Number & 63)
}

// linesLike counts the lines that start with the same word as the first: about
// as many as a group has rows.
func linesLike(lines []string) int {
	indent := len(lines[0]) - len(strings.TrimLeft(lines[0], " \t"))
	word := lines[0][:indent+strings.IndexAny(lines[0][indent:], " \t")+1]
	if count := slices.IndexFunc(lines, func(line string) bool { return !strings.HasPrefix(line, word) }); count >= 0 {
		return count
	}
	return len(lines)
}

// reserve spares a large table the copies and the slack of growing row by row.
func (t *table) reserve(rows int) {
	const most = 1 << 15
	if len(t.Rows) == 0 {
		t.Rows = make([]evidence.Row, 0, min(rows, most))
	}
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
		if t.members == nil {
			t.members = map[string]int{}
		}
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
	for _, offsets := range t.Offsets() {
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
	snapshot.EditRows(func(offsets *evidence.Offsets) {
		if owner, found := owners[offsets.Partition]; found && offsets.Member == "" {
			offsets.Member, offsets.ClientID, offsets.Address = owner.ID, owner.ClientID, owner.Address
		}
	})
}
