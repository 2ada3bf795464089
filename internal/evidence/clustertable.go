package evidence

import (
	"slices"
	"unique"
)

// ClusterTable is the snapshots of many groups from one run of a tool. As Snapshots they would take twice as much as their rows.
type ClusterTable struct {
	origin Origin // but for the line and its text
	stamp  Stamp
	groups []groupRows
}

type groupRows struct {
	heading unique.Handle[heading]
	line    int
	rows    []Row
}

// heading is what a group's snapshot is likely to say again in the next run.
type heading struct {
	text, group, assignor string
	state                 GroupState
	protocol              Protocol
	memberCount           Maybe[int]
	ownersHidden          bool
}

// manyGroups is where packing starts to save more than it costs.
const manyGroups = 50

// PackSnapshots returns a table of the snapshots that were taken with the first, if those are many, and the others as they are.
func PackSnapshots(snapshots []Snapshot) (tables []ClusterTable, others []Snapshot) {
	if len(snapshots) < manyGroups {
		return nil, snapshots
	}
	withoutLine := func(o Origin) Origin {
		o.Line, o.Text = 0, ""
		return o
	}
	table := ClusterTable{withoutLine(snapshots[0].Origin), snapshots[0].Stamp, make([]groupRows, 0, len(snapshots))}
	for i := range snapshots {
		s := &snapshots[i]
		if s.Stamp != table.stamp || withoutLine(s.Origin) != table.origin || s.Members != nil || s.Sampled || !s.NotBefore.IsZero() {
			others = append(others, *s)
			continue
		}
		shared := unique.Make(heading{s.Text, s.Group, s.Assignor, s.State, s.Protocol, s.MemberCount, s.OwnersHidden})
		table.groups = append(table.groups, groupRows{shared, s.Line, s.Rows})
	}
	if len(table.groups) < manyGroups {
		return nil, snapshots
	}
	return []ClusterTable{table}, others
}

// Stamp is the time of all of the table's snapshots.
func (t *ClusterTable) Stamp() Stamp { return t.stamp }

// fill takes a snapshot that is zero, or that the table has filled before.
func (t *ClusterTable) fill(s *Snapshot, index int) {
	group := &t.groups[index]
	h := group.heading.Value()
	s.Origin, s.Stamp = t.origin, t.stamp
	s.Line, s.Rows, s.Text, s.Group, s.Assignor = group.line, group.rows, h.text, h.group, h.assignor
	s.State, s.Protocol, s.MemberCount, s.OwnersHidden = h.state, h.protocol, h.memberCount, h.ownersHidden
}

// SnapshotRef points to one of a set's snapshots, packed or not.
type SnapshotRef struct {
	plain *Snapshot
	table *ClusterTable
	index int
}

// Snapshot returns a copy.
func (r SnapshotRef) Snapshot() (s Snapshot) {
	if r.plain != nil {
		return *r.plain
	}
	r.table.fill(&s, r.index)
	return s
}

// AllSnapshots yields the set's Snapshots and then those in its ClusterTables. A pointer holds only until the next is yielded.
func (s *Set) AllSnapshots(yield func(SnapshotRef, *Snapshot) bool) {
	for i := range s.Snapshots {
		if !yield(SnapshotRef{plain: &s.Snapshots[i]}, &s.Snapshots[i]) {
			return
		}
	}
	var unpacked Snapshot
	for i := range s.ClusterTables {
		table := &s.ClusterTables[i]
		for index := range table.groups {
			if table.fill(&unpacked, index); !yield(SnapshotRef{table: table, index: index}, &unpacked) {
				return
			}
		}
	}
}

// Unpack moves the snapshots of some of the ClusterTables among the Snapshots of a set that one file gave. Copies of the set keep theirs.
func (s *Set) Unpack(wanted func(*ClusterTable) bool) {
	chosen, count := Set{Snapshots: s.Snapshots}, len(s.Snapshots)
	var left []ClusterTable
	for _, table := range s.ClusterTables {
		if wanted(&table) {
			chosen.ClusterTables, count = append(chosen.ClusterTables, table), count+len(table.groups)
		} else {
			left = append(left, table)
		}
	}
	if len(chosen.ClusterTables) == 0 {
		return
	}
	s.Snapshots, s.ClusterTables = make([]Snapshot, 0, count), left
	for _, snapshot := range chosen.AllSnapshots {
		s.Snapshots = append(s.Snapshots, *snapshot)
	}
	byLine := func(a, b Snapshot) int { return a.Line - b.Line }
	if !slices.IsSortedFunc(s.Snapshots, byLine) {
		slices.SortStableFunc(s.Snapshots, byLine)
	}
}

// Unpacked is the set with all of its snapshots in Snapshots, for code that goes by Kinds.
func (s Set) Unpacked() *Set {
	s.Unpack(func(*ClusterTable) bool { return true })
	return &s
}
