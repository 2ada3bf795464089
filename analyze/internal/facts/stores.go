package facts

import (
	"fmt"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// staleStore picks between offsets in ZooKeeper and in Kafka where a group has
// both, and returns a test for the snapshots of the store that lost.
func (g *Group) staleStore(snapshots []*evidence.Snapshot) func(*evidence.Snapshot) bool {
	inZooKeeper := func(s *evidence.Snapshot) bool { return s.Protocol == evidence.ProtocolZooKeeper }
	zooKeeper := Filter(snapshots, inZooKeeper)
	if len(zooKeeper) == 0 {
		return func(*evidence.Snapshot) bool { return false }
	}
	// The old tool's table does not say which store it read; its owners do.
	old, modern := commitsOf(zooKeeper), commitsOf(Filter(snapshots, func(s *evidence.Snapshot) bool { return !inZooKeeper(s) }))
	if old.count == 0 || modern.count == 0 {
		if old.count > 0 {
			g.note("Committed offsets are those in ZooKeeper.")
		}
		return func(*evidence.Snapshot) bool { return false }
	}
	useZooKeeper, why := old.moved, "they move"
	if old.moved == modern.moved {
		useZooKeeper, why = old.sum > modern.sum, "they are not behind the others"
	}
	store := "Kafka"
	if useZooKeeper {
		store = "ZooKeeper"
	}
	g.note(fmt.Sprintf("The group has offsets both in Kafka and in ZooKeeper. Those in %s are used, as %s.", store, why))
	return func(s *evidence.Snapshot) bool { return inZooKeeper(s) != useZooKeeper }
}

type commits struct {
	count int
	sum   int64 // of the latest ones
	moved bool
}

func commitsOf(snapshots []*evidence.Snapshot) commits {
	var c commits
	latest := map[evidence.Partition]int64{}
	for _, snapshot := range snapshots {
		for _, row := range snapshot.Offsets {
			if !row.Committed.Known {
				continue
			}
			before, seen := latest[row.Partition]
			c.moved = c.moved || seen && before != row.Committed.Value
			c.sum += row.Committed.Value - before
			latest[row.Partition] = row.Committed.Value
		}
	}
	c.count = len(latest)
	return c
}
