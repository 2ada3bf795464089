package facts

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Census is what one snapshot says about who was in the group.
type Census struct {
	At    time.Time // zero unless exact
	State evidence.GroupState
	Count evidence.Maybe[int] // of all members, idle ones too
	// Members are those listed or, in a view of offsets, those that own something.
	Members []evidence.Member
	// Ownerless means that a table shows no owners and does not say why.
	Ownerless bool
	Quote     Quote
}

// Empty reports whether the group is known to have had no members.
func (c Census) Empty() bool { return c.Count == evidence.Known(0) }

// Idle lists the members of a settled group that own nothing.
func (c Census) Idle() []evidence.Member {
	idle := Filter(c.Members, func(m evidence.Member) bool { return m.PartitionCount == evidence.Known(0) })
	if c.State == evidence.StateRebalancing || len(idle) == len(c.Members) {
		return nil
	}
	return idle
}

// MemberQuote points to a member's row.
func (c Census) MemberQuote(m evidence.Member) Quote {
	text := cmp.Or(m.Text, fmt.Sprintf("member %s owns %d partitions", m.ID, m.PartitionCount.Value))
	return Quote{File: c.Quote.File, Line: cmp.Or(m.Line, c.Quote.Line), Text: text, Kind: evidence.KindGroupTable}
}

// lists may take another replica for the consumer, as replicas share client ids.
func (c Census) lists(consumer *Consumer) bool {
	return slices.ContainsFunc(c.Members, func(m evidence.Member) bool {
		return consumer.ClientID == "" || m.ClientID == consumer.ClientID
	})
}

func isEmpty(s *evidence.Snapshot) bool {
	return s.State == evidence.StateEmpty || s.State == evidence.StateDead ||
		s.MemberCount == evidence.Known(0) && s.State != evidence.StateRebalancing && !s.Sampled
}

func (g *Group) readCensuses() {
	// A live capture reads both stores; the one that the group does not use shows nobody.
	inUse := func(zooKeeper bool) bool {
		return slices.ContainsFunc(g.seen.Snapshots, func(s evidence.Snapshot) bool {
			return len(s.Members) > 0 && (s.Protocol == evidence.ProtocolZooKeeper) == zooKeeper
		})
	}
	zooKeeper, kafka := inUse(true), inUse(false)
	for _, snapshot := range g.snapshotsInOrder() {
		unused := zooKeeper != kafka && (snapshot.Protocol == evidence.ProtocolZooKeeper) != zooKeeper && isEmpty(snapshot)
		if census, informative := censusOf(snapshot); informative && !unused {
			g.Censuses = append(g.Censuses, census)
		}
	}
}

func censusOf(s *evidence.Snapshot) (census Census, informative bool) {
	census = Census{State: s.State, Count: s.MemberCount, Members: s.Members, Quote: quote(s.Origin, evidence.KindGroupTable)}
	if s.Exact() {
		census.At = s.At
	}
	if len(census.Members) == 0 {
		census.Members = ownersIn(s)
	}
	switch {
	case isEmpty(s):
		census.Count = evidence.Known(0)
	case census.Empty() && (len(census.Members) > 0 || s.State == evidence.StateRebalancing):
		census.Count = evidence.Maybe[int]{}
	}
	informative = s.State != "" || census.Count.Known || len(census.Members) > 0
	isTable := len(s.Offsets) > 0 && s.Offsets[0].Text != "" && !s.Sampled
	census.Ownerless = !informative && isTable && !s.OwnersHidden && s.Protocol != evidence.ProtocolZooKeeper
	if census.Quote.Text == "" {
		census.Quote.Text = fmt.Sprintf("state %s, %d members", cmp.Or(s.State, "unknown"), census.Count.Or(len(census.Members)))
	}
	return census, informative || census.Ownerless
}

func ownersIn(s *evidence.Snapshot) []evidence.Member {
	var members []evidence.Member
	index := map[string]int{}
	for _, row := range s.Offsets {
		id := cmp.Or(row.Member, row.ClientID)
		if id == "" {
			continue
		}
		if _, seen := index[id]; !seen {
			index[id] = len(members)
			members = append(members, evidence.Member{ID: id, ClientID: row.ClientID, Address: row.Address, Line: row.Line, Text: row.Text})
		}
		member := &members[index[id]]
		member.PartitionCount = evidence.Known(member.PartitionCount.Value + 1)
	}
	return members
}

// HadMembers reports whether anyone was ever seen in the group.
func (g *Group) HadMembers() bool {
	return slices.ContainsFunc(g.Censuses, func(c Census) bool { return len(c.Members) > 0 || c.Count.Value > 0 }) ||
		g.everLogged(evidence.Joined)
}

// AssignsManually reports whether offsets are committed again and again by
// consumers that never join, as Flink's and Spark's are.
func (g *Group) AssignsManually() bool {
	if g.HadMembers() || len(g.Censuses) == 0 {
		return false
	}
	return slices.ContainsFunc(g.Tracks, (*Track).Moved) ||
		g.everLogged(evidence.AssignedManually)
}

// EpisodeCensuses returns the censuses of the episode, or all if there is none.
func (g *Group) EpisodeCensuses() []Census {
	window := g.Window().Widen(ClockSkew, ClockSkew)
	return Filter(g.Censuses, func(c Census) bool { return window.Holds(c.At) })
}

// MemberCount is the most consumers that were seen at once. In a ZooKeeper
// group every thread is one.
func (g *Group) MemberCount() evidence.Maybe[int] {
	most := 0
	for _, census := range g.Censuses {
		threads := 0
		for _, member := range census.Members {
			own := 1
			for _, count := range member.Threads {
				own = max(own, count)
			}
			threads += own
		}
		most = max(most, threads, census.Count.Value)
	}
	if most == 0 {
		most = len(Filter(g.Consumers, func(c *Consumer) bool { return len(c.Members) > 0 }))
	}
	return evidence.Maybe[int]{Value: most, Known: most > 0}
}
