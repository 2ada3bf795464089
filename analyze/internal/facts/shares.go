package facts

import "github.com/lagmortem/lagmortem/internal/evidence"

// Share is the partitions of one member.
type Share struct {
	Owner           Owner
	Tracks, Lagging []*Track
}

// Shares lists the members that own something, by id.
func (g *Group) Shares() []Share {
	byMember := map[string]*Share{}
	for _, track := range g.TracksWhere(func(t *Track) bool { return t.Owner.Member != "" }) {
		if byMember[track.Owner.Member] == nil {
			byMember[track.Owner.Member] = &Share{Owner: track.Owner}
		}
		share := byMember[track.Owner.Member]
		share.Tracks = append(share.Tracks, track)
	}
	for _, track := range g.Lagging {
		if share := byMember[track.Owner.Member]; share != nil {
			share.Lagging = append(share.Lagging, track)
		}
	}
	var shares []Share
	for _, member := range sortedKeys(byMember) {
		shares = append(shares, *byMember[member])
	}
	return shares
}

// SteadyMemberCount is the group's size when it is settled. While it
// rebalances, a member that was replaced can be listed beside its successor.
func (g *Group) SteadyMemberCount() evidence.Maybe[int] {
	if g.Settings.Protocol == evidence.ProtocolZooKeeper {
		return g.MemberCount()
	}
	var counts []int
	for _, census := range g.EpisodeCensuses() {
		if census.Count.Value > 0 && census.State != evidence.StateRebalancing {
			counts = append(counts, census.Count.Value)
		}
	}
	if len(g.Evictions) > 0 || len(counts) == 0 {
		most := max(g.MemberCount().Value, g.plannedMembers(), g.joinedTogether())
		return evidence.Maybe[int]{Value: most, Known: most > 0}
	}
	return evidence.Known(Median(counts))
}

// plannedMembers is the size of the largest assignment that a leader logged.
func (g *Group) plannedMembers() int {
	sizes, most := map[[2]int]int{}, 0
	for _, e := range g.EventsOf(evidence.AssignmentShare) {
		plan := [2]int{e.Line, e.Generation.Value}
		sizes[plan]++
		most = max(most, sizes[plan])
	}
	return most
}

// joinedTogether is the most consumers whose logs show them in one generation, from the last one before the episode on.
func (g *Group) joinedTogether() int {
	joins := Filter(g.History, func(e *Event) bool {
		return e.Is(evidence.Joined) && e.Consumer != nil && e.Generation.Known && notAfter(e.At, g.Window().To)
	})
	members, most := map[*Consumer]bool{}, 0
	for i, e := range joins {
		if i > 0 && e.Generation != joins[i-1].Generation {
			clear(members)
			if e.At.Before(g.Window().From) {
				most = 0
			}
		}
		members[e.Consumer] = true
		most = max(most, len(members))
	}
	return most
}

// PartitionCount is the number of partitions that the group reads; 0 if unknown.
// One member's log does not tell, but the plan that a leader logs does.
func (g *Group) PartitionCount() int {
	partitions := map[evidence.Partition]bool{}
	for _, track := range g.Tracks {
		partitions[track.Partition] = true
	}
	for _, e := range g.EventsOf(evidence.AssignmentShare) {
		for _, partition := range e.Partitions {
			partitions[partition] = true
		}
	}
	count := len(partitions)
	for _, census := range g.Censuses {
		owned := 0
		for _, member := range census.Members {
			owned += member.PartitionCount.Value
		}
		if census.State != evidence.StateRebalancing && len(g.Tracks) == 0 {
			count = max(count, owned)
		}
	}
	return count
}
