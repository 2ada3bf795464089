package lag

import (
	"fmt"

	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// staleStore picks between offsets in ZooKeeper and in Kafka where a group has
// both, and returns a test for the snapshots of the store that lost.
func staleStore(snapshots []*evidence.Snapshot) (isStale func(*evidence.Snapshot) bool, notes []string) {
	// The old tool's table does not say which store it read; its owners do.
	inZooKeeper := func(s *evidence.Snapshot) bool { return s.Protocol == evidence.ProtocolZooKeeper }
	never := func(*evidence.Snapshot) bool { return false }
	zooKeeper := commitsOf(lists.Filter(snapshots, inZooKeeper))
	if zooKeeper.count == 0 {
		return never, nil
	}
	kafka := commitsOf(lists.Filter(snapshots, func(s *evidence.Snapshot) bool { return !inZooKeeper(s) }))
	if kafka.count == 0 {
		return never, []string{"Committed offsets are those in ZooKeeper."}
	}
	useZooKeeper, why := zooKeeper.moved, "they move"
	if zooKeeper.moved == kafka.moved {
		useZooKeeper, why = zooKeeper.sum > kafka.sum, "they are not behind the others"
	}
	store := "Kafka"
	if useZooKeeper {
		store = "ZooKeeper"
	}
	note := fmt.Sprintf("The group has offsets both in Kafka and in ZooKeeper. Those in %s are used, as %s.", store, why)
	return func(s *evidence.Snapshot) bool { return inZooKeeper(s) != useZooKeeper }, []string{note}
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
		for _, row := range snapshot.Rows {
			if !row.Committed().Known {
				continue
			}
			before, seen := latest[row.Partition()]
			changed := seen && before != row.Committed().Value
			c.moved = c.moved || changed
			c.sum += row.Committed().Value - before
			latest[row.Partition()] = row.Committed().Value
		}
	}
	c.count = len(latest)
	return c
}
