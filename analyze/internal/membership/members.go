package membership

import (
	"slices"

	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/config"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Members is a group's membership over the whole evidence.
type Members struct {
	MemberSamples []Sample    // in time order
	AllEvictions  []*Eviction // of all episodes, in time order

	log         *clientlog.Log
	trends      *lag.Trends
	zooKeeper   bool
	most, usual int // members at once
	rejoins     int
}

// Follow joins what tables, logs and offsets say about the members.
func Follow(
	samples []Sample, evictions []*Eviction, log *clientlog.Log, trends *lag.Trends, settings config.Settings,
) *Members {
	m := &Members{
		MemberSamples: samples, AllEvictions: evictions,
		log: log, trends: trends, zooKeeper: settings.Protocol == evidence.ProtocolZooKeeper,
	}
	m.most, m.usual = m.countMost(), m.countUsual()
	m.rejoins = m.countRejoins()
	return m
}

// HadMembers reports whether anyone was ever seen in the group.
func (m *Members) HadMembers() bool { return AnyJoined(m.MemberSamples, m.log) }

// AssignsManually reports whether offsets are committed again and again by
// consumers that never join, as Flink's and Spark's are.
func (m *Members) AssignsManually() bool {
	if m.HadMembers() || len(m.MemberSamples) == 0 {
		return false
	}
	return slices.ContainsFunc(m.trends.Tracks, (*lag.Track).Moved) ||
		m.log.EverLogged(evidence.AssignedManually)
}

// MemberCount is the most consumers that were seen at once. In a ZooKeeper
// group every thread is one.
func (m *Members) MemberCount() evidence.Maybe[int] {
	return evidence.Maybe[int]{Value: m.most, Known: m.most > 0}
}

func (m *Members) countMost() int {
	most := 0
	for _, sample := range m.MemberSamples {
		threads := 0
		for _, member := range sample.Members {
			own := 1
			for _, count := range member.Threads {
				own = max(own, count)
			}
			threads += own
		}
		most = max(most, threads, sample.Count.Value)
	}
	if most == 0 {
		most = len(lists.Filter(m.log.Consumers, func(c *clientlog.Consumer) bool { return len(c.Members) > 0 }))
	}
	return most
}

// UsualSize is the group's size apart from a deploy: the median of the tables
// that list somebody, or its size before and after if that is more.
func (m *Members) UsualSize() int { return m.usual }

func (m *Members) countUsual() int {
	var counted, owning []int
	for _, sample := range m.MemberSamples {
		if sample.Count.Value > 0 {
			counted = append(counted, sample.Count.Value)
		} else if len(sample.Members) > 0 {
			owning = append(owning, len(sample.Members))
		}
	}
	size := 0
	for _, sizes := range [][]int{counted, owning} {
		if len(sizes) > 0 {
			size = max(size, lists.Median(sizes), min(sizes[0], sizes[len(sizes)-1]))
		}
	}
	return size
}

// Rejoins counts, in the tables, the members that were replaced by new ones or
// that lost all their partitions and came back. Scaling up or down is neither.
func (m *Members) Rejoins() int { return m.rejoins }

func (m *Members) countRejoins() int {
	if m.zooKeeper {
		return 0 // its tools show threads in one sample and processes in another
	}
	ids, lastOwning := map[string]bool{}, map[string]int{}
	settled, comebacks, most := 0, 0, 0
	for _, sample := range m.MemberSamples {
		listsAll := len(sample.Members) > 0 || sample.Empty()
		if sample.State != evidence.StateRebalancing && listsAll {
			settled++
		}
		for _, member := range sample.Members {
			ids[member.ID] = true
			if member.PartitionCount.Value == 0 {
				continue
			}
			if before, seen := lastOwning[member.ID]; seen && settled-before > 1 {
				comebacks++
			}
			lastOwning[member.ID] = settled
		}
		if sample.State != evidence.StateRebalancing {
			most = max(most, len(sample.Members))
		}
	}
	return max(len(ids)-max(most, m.UsualSize()), 0) + comebacks
}
