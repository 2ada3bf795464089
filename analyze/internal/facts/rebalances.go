package facts

import (
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Rebalances counts the distinct generations in the episode's logs.
func (g *Group) Rebalances() int { return countRebalances(g.Events) }

func countRebalances(events []*Event) int {
	generations := map[int]bool{}
	unnumbered := map[*Consumer]int{}
	folded := 0
	for _, e := range events {
		switch {
		case !e.Is(evidence.Joined, evidence.GroupStabilized):
		case e.Generation.Known:
			generations[e.Generation.Value] = true
			folded = max(folded, e.Count-1)
		default:
			unnumbered[e.Consumer] += e.Times()
		}
	}
	count := len(generations) + folded
	for _, joins := range unnumbered {
		count = max(count, joins)
	}
	return count
}

// RebalanceTime is how long, during the episode, partitions had no owner
// because members were joining or had been evicted.
func (g *Group) RebalanceTime() time.Duration {
	var spans []Span
	joining := map[*Consumer]time.Time{}
	var evicted time.Time
	for _, e := range g.Events {
		switch {
		case e.At.IsZero() || e.Consumer == nil:
		case e.Is(evidence.Joining) && joining[e.Consumer].IsZero() && e.OnPollThread():
			joining[e.Consumer] = e.At
		case isEviction(e) && evicted.IsZero():
			evicted = e.At
		case e.Is(evidence.Joined):
			for _, since := range []time.Time{joining[e.Consumer], evicted} {
				if !since.IsZero() {
					spans = append(spans, Span{since, e.At})
				}
			}
			joining[e.Consumer], evicted = time.Time{}, time.Time{}
		}
	}
	states := Filter(g.EpisodeCensuses(), func(c Census) bool { return !c.At.IsZero() && c.State != "" })
	for i := 1; i < len(states); i++ {
		if states[i-1].State == evidence.StateRebalancing && states[i].State == evidence.StateRebalancing {
			spans = append(spans, Span{states[i-1].At, states[i].At})
		}
	}
	return covered(spans)
}

// Rejoins counts, in the tables, the members that were replaced by new ones or
// that lost all their partitions and came back. Scaling up or down is neither.
func (g *Group) Rejoins() int {
	if g.Settings.Protocol == evidence.ProtocolZooKeeper {
		return 0 // its tools show threads in one view and processes in another
	}
	ids, lastOwning := map[string]bool{}, map[string]int{}
	settled, comebacks, most := 0, 0, 0
	for _, census := range g.Censuses {
		if census.State != evidence.StateRebalancing && (len(census.Members) > 0 || census.Empty()) {
			settled++
		}
		for _, member := range census.Members {
			ids[member.ID] = true
			if member.PartitionCount.Value == 0 {
				continue
			}
			if before, seen := lastOwning[member.ID]; seen && settled-before > 1 {
				comebacks++
			}
			lastOwning[member.ID] = settled
		}
		if census.State != evidence.StateRebalancing {
			most = max(most, len(census.Members))
		}
	}
	return max(len(ids)-max(most, g.usualSize()), 0) + comebacks
}

// usualSize is the group's size apart from a deploy: the median of the tables
// that list somebody, or its size before and after if that is more.
func (g *Group) usualSize() int {
	var counted, owning []int
	for _, census := range g.Censuses {
		if census.Count.Value > 0 {
			counted = append(counted, census.Count.Value)
		} else if len(census.Members) > 0 {
			owning = append(owning, len(census.Members))
		}
	}
	size := 0
	for _, sizes := range [][]int{counted, owning} {
		if len(sizes) > 0 {
			size = max(size, Median(sizes), min(sizes[0], sizes[len(sizes)-1]))
		}
	}
	return size
}
