package zkcli

import (
	"maps"
	"slices"

	"github.com/lagmortem/lagmortem/ingest/internal/read/zkid"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// group is one look at a group's nodes, while it is being put together.
type group struct {
	evidence.Snapshot
	listed  bool // its ids are all known
	members map[string]*evidence.Member
	rows    map[evidence.Partition]*evidence.Offsets
}

func (g *group) member(id string, line int) *evidence.Member {
	if g.members[id] == nil {
		member := zkid.Member(g.Group, id)
		member.Line, member.Text = line, id
		g.members[id] = &member
	}
	return g.members[id]
}

func (g *group) row(partition evidence.Partition, origin evidence.Origin) *evidence.Offsets {
	if g.rows[partition] == nil {
		g.rows[partition] = &evidence.Offsets{Partition: partition, Line: origin.Line, Text: origin.Text}
	}
	return g.rows[partition]
}

func (g *group) snapshot() evidence.Snapshot {
	snapshot := g.Snapshot
	for _, id := range slices.Sorted(maps.Keys(g.members)) {
		snapshot.Members = append(snapshot.Members, *g.members[id])
	}
	for _, partition := range slices.SortedFunc(maps.Keys(g.rows), evidence.Partition.Compare) {
		snapshot.Rows = append(snapshot.Rows, g.rows[partition].Row())
	}
	if g.listed {
		snapshot.MemberCount = evidence.Known(len(g.members))
		if len(g.members) == 0 {
			snapshot.State = evidence.StateEmpty
		}
	}
	return snapshot
}
