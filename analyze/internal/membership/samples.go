// Package membership follows who was in a group: its members over time, their evictions, and its rebalances.
package membership

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Sample is what one snapshot says about who was in the group.
type Sample struct {
	At    time.Time // zero unless exact
	State evidence.GroupState
	Count evidence.Maybe[int] // of all members, idle ones too
	// Members are those listed or, in a sample of offsets, those that own something.
	Members []evidence.Member
	// Ownerless means that a table shows no owners and does not say why.
	Ownerless bool
	Quote     cite.Quote
}

// Empty reports whether the group is known to have had no members.
func (s Sample) Empty() bool { return s.Count == evidence.Known(0) }

// Idle lists the members of a settled group that own nothing.
func (s Sample) Idle() []evidence.Member {
	idle := lists.Filter(s.Members, func(m evidence.Member) bool { return m.PartitionCount == evidence.Known(0) })
	if s.State == evidence.StateRebalancing || len(idle) == len(s.Members) {
		return nil
	}
	return idle
}

// MemberQuote points to a member's row.
func (s Sample) MemberQuote(m evidence.Member) cite.Quote {
	text := cmp.Or(m.Text, fmt.Sprintf("member %s owns %d partitions", m.ID, m.PartitionCount.Value))
	line := cmp.Or(m.Line, s.Quote.Line)
	return cite.Quote{File: s.Quote.File, Line: line, Text: text, Kind: evidence.KindGroupTable}
}

// includes may take another replica for the consumer, as replicas share client ids.
func (s Sample) includes(consumer *clientlog.Consumer) bool {
	return slices.ContainsFunc(s.Members, func(m evidence.Member) bool {
		return consumer.ClientID == "" || m.ClientID == consumer.ClientID
	})
}

// ReadSamples returns, in time order, the snapshots that say something about the members.
func ReadSamples(set *evidence.Set) []Sample {
	inZooKeeper := func(s *evidence.Snapshot) bool { return s.Protocol == evidence.ProtocolZooKeeper }
	snapshots := lag.SnapshotsInOrder(set)
	hasMembers := func(zooKeeper bool) bool {
		return slices.ContainsFunc(snapshots, func(s *evidence.Snapshot) bool {
			return len(s.Members) > 0 && inZooKeeper(s) == zooKeeper
		})
	}
	zooKeeper, kafka := hasMembers(true), hasMembers(false)
	samples := make([]Sample, 0, len(snapshots))
	size := 0 // of the group, as last seen
	for _, snapshot := range snapshots {
		// A live capture reads both stores; the one that the group does not use shows nobody.
		unusedStore := zooKeeper != kafka && inZooKeeper(snapshot) != zooKeeper && lag.GroupIsEmpty(snapshot)
		if sample, informative := sampleOf(snapshot, size); informative && !unusedStore {
			samples, size = append(samples, sample), len(sample.Members)
		}
	}
	return samples
}

func sampleOf(s *evidence.Snapshot, expectedSize int) (sample Sample, informative bool) {
	sample = Sample{State: s.State, Count: s.MemberCount, Members: s.Members}
	sample.Quote = cite.Of(s.Origin, evidence.KindGroupTable)
	if s.Exact() {
		sample.At = s.At
	}
	if len(sample.Members) == 0 {
		sample.Members = ownersIn(s, expectedSize)
	}
	showsLife := len(sample.Members) > 0 || s.State == evidence.StateRebalancing
	switch {
	case lag.GroupIsEmpty(s):
		sample.Count = evidence.Known(0)
	case sample.Empty() && showsLife:
		sample.Count = evidence.Maybe[int]{}
	}
	informative = s.State != "" || sample.Count.Known || len(sample.Members) > 0
	isTable := len(s.Rows) > 0 && s.Rows[0].HasText() && !s.Sampled
	sample.Ownerless = !informative && isTable && !s.OwnersHidden && s.Protocol != evidence.ProtocolZooKeeper
	if sample.Quote.Text == "" {
		count := sample.Count.Or(len(sample.Members))
		sample.Quote.Text = fmt.Sprintf("state %s, %d members", cmp.Or(s.State, "unknown"), count)
	}
	return sample, informative || sample.Ownerless
}

// ownersIn makes room for as many as are expected.
func ownersIn(s *evidence.Snapshot, expected int) []evidence.Member {
	members := make([]evidence.Member, 0, min(expected, len(s.Rows)))
	index := make(map[string]int, cap(members))
	for i := range s.Rows {
		row := &s.Rows[i]
		id := cmp.Or(row.Member(), row.ClientID())
		if id == "" {
			continue
		}
		at, seen := index[id]
		if !seen {
			at, index[id] = len(members), len(members)
			members = append(members, evidence.Member{
				ID: id, ClientID: row.ClientID(), Address: row.Address(), Line: row.Line(), Text: row.Text(),
			})
		}
		members[at].PartitionCount = evidence.Known(members[at].PartitionCount.Value + 1)
	}
	return members
}

// AnyJoined reports whether anyone was ever seen in the group.
func AnyJoined(samples []Sample, log *clientlog.Log) bool {
	hasMembers := func(s Sample) bool { return len(s.Members) > 0 || s.Count.Value > 0 }
	return slices.ContainsFunc(samples, hasMembers) || log.EverLogged(evidence.Joined)
}
