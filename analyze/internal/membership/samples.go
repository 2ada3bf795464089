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
	// Samples with the same owners share the slice.
	Members []evidence.Member
	// Ownerless means that a table shows no owners and does not say why.
	Ownerless bool
	Quote     cite.Quote

	rows []evidence.Row // that the members were found in, if they were not listed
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
	if i := slices.IndexFunc(s.rows, func(row evidence.Row) bool { return ownerID(&row) == m.ID }); i >= 0 {
		m.Line, m.Text = s.rows[i].Line(), s.rows[i].Text()
	}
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
	var latest Sample // of those whose members were found in rows
	for _, snapshot := range snapshots {
		// A live capture reads both stores; the one that the group does not use shows nobody.
		unusedStore := zooKeeper != kafka && inZooKeeper(snapshot) != zooKeeper && lag.GroupIsEmpty(snapshot)
		if sample, informative := sampleOf(snapshot, &latest); informative && !unusedStore {
			if samples = append(samples, sample); len(sample.rows) > 0 {
				latest = sample
			}
		}
	}
	return samples
}

func sampleOf(s *evidence.Snapshot, earlier *Sample) (sample Sample, informative bool) {
	sample = Sample{State: s.State, Count: s.MemberCount, Members: s.Members}
	sample.Quote = cite.Of(s.Origin, evidence.KindGroupTable)
	if s.Exact() {
		sample.At = s.At
	}
	if len(sample.Members) == 0 {
		if sample.rows, sample.Members = s.Rows, earlier.Members; !sameOwners(s.Rows, earlier.rows) {
			sample.Members = ownersIn(s, len(earlier.Members))
		}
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

func ownerID(row *evidence.Row) string { return cmp.Or(row.Member(), row.ClientID()) }

func sameOwners(a, b []evidence.Row) bool {
	return slices.EqualFunc(a, b, func(a, b evidence.Row) bool {
		return a.Place() == b.Place() || a.Member() == b.Member() && a.ClientID() == b.ClientID() && a.Address() == b.Address()
	})
}

// ownersIn makes room for as many as are expected.
func ownersIn(s *evidence.Snapshot, expected int) []evidence.Member {
	members := make([]evidence.Member, 0, min(expected, len(s.Rows)))
	index := make(map[string]int, cap(members))
	for i := range s.Rows {
		row := &s.Rows[i]
		id := ownerID(row)
		if id == "" {
			continue
		}
		at, seen := index[id]
		if !seen {
			at, index[id] = len(members), len(members)
			members = append(members, evidence.Member{ID: id, ClientID: row.ClientID(), Address: row.Address()})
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
