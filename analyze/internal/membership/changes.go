package membership

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// Changes is what happened to the membership during an episode.
type Changes struct {
	*Members
	Evictions []*Eviction

	window  timespan.Span
	samples []Sample // within it
	excerpt *clientlog.Excerpt
}

// During picks out what happened within an episode's window.
func (m *Members) During(window timespan.Span, excerpt *clientlog.Excerpt) *Changes {
	evictions := lists.Filter(m.AllEvictions, func(e *Eviction) bool { return window.Overlaps(e.Span()) })
	wider := window.Widen(timespan.ClockSkew, timespan.ClockSkew)
	samples := lists.Only(m.MemberSamples, func(s Sample) bool { return wider.Holds(s.At) })
	return &Changes{Members: m, Evictions: evictions, window: window, samples: samples, excerpt: excerpt}
}

// Rebalances counts the distinct generations in the episode's logs.
func (c *Changes) Rebalances() int { return CountRebalances(c.excerpt.Events) }

// EpisodeMemberSamples returns the samples of the episode, or all if there is none.
func (c *Changes) EpisodeMemberSamples() []Sample { return c.samples }

// RebalanceTime is how long, during the episode, partitions had no owner
// because members were joining or had been evicted.
func (c *Changes) RebalanceTime() time.Duration {
	var spans []timespan.Span
	joining := map[*clientlog.Consumer]time.Time{}
	var evicted time.Time
	for _, e := range c.excerpt.Events {
		switch {
		case e.At.IsZero() || e.Consumer == nil:
		case e.Is(evidence.Joining) && joining[e.Consumer].IsZero() && e.OnPollThread():
			joining[e.Consumer] = e.At
		case clientlog.IsEviction(e) && evicted.IsZero():
			evicted = e.At
		case e.Is(evidence.Joined):
			for _, since := range []time.Time{joining[e.Consumer], evicted} {
				if !since.IsZero() {
					spans = append(spans, timespan.Of(since, e.At))
				}
			}
			joining[e.Consumer], evicted = time.Time{}, time.Time{}
		}
	}
	states := lists.Filter(c.EpisodeMemberSamples(), func(s Sample) bool { return !s.At.IsZero() && s.State != "" })
	for i := 1; i < len(states); i++ {
		if states[i-1].State == evidence.StateRebalancing && states[i].State == evidence.StateRebalancing {
			spans = append(spans, timespan.Of(states[i-1].At, states[i].At))
		}
	}
	return timespan.Covered(spans)
}

// LongestBatch counts only the episode's batches whose end was seen.
func (c *Changes) LongestBatch() time.Duration {
	var longest time.Duration
	for _, e := range c.Evictions {
		if e.Return != nil && e.Count <= 1 {
			longest = max(longest, e.Batch().Duration())
		}
	}
	return longest
}

// SteadyMemberCount is the group's size when it is settled. While it
// rebalances, a member that was replaced can be listed beside its successor.
func (c *Changes) SteadyMemberCount() evidence.Maybe[int] {
	if c.zooKeeper {
		return c.MemberCount()
	}
	var counts []int
	for _, sample := range c.EpisodeMemberSamples() {
		if sample.Count.Value > 0 && sample.State != evidence.StateRebalancing {
			counts = append(counts, sample.Count.Value)
		}
	}
	if len(c.Evictions) > 0 || len(counts) == 0 {
		most := max(c.MemberCount().Value, c.plannedMembers(), c.joinedTogether())
		return evidence.Maybe[int]{Value: most, Known: most > 0}
	}
	return evidence.Known(lists.Median(counts))
}

// IdleMembers is how many members are shown to be in the group during a span, beside those that own partitions.
// The offsets view lists neither an idle member nor one that is gone, so an earlier, larger group shows nothing.
func (c *Changes) IdleMembers(owners int, span timespan.Span) int {
	counted := slices.ContainsFunc(c.samples, func(s Sample) bool { return s.Count.Value > 0 })
	size := max(c.plannedMembers(), c.joinedTogether(), c.assignedAndAlive(span))
	if counted || c.zooKeeper {
		size = c.SteadyMemberCount().Value
	}
	return max(size-owners, 0)
}

// assignedAndAlive counts the consumers whose last word of the group is an assignment, and whose logs go on far into a span.
func (c *Changes) assignedAndAlive(span timespan.Span) int {
	return len(lists.Filter(c.log.Consumers, func(consumer *clientlog.Consumer) bool {
		events := clientlog.OfKind(consumer.Events,
			evidence.Assigned, evidence.Revoked, evidence.Lost, evidence.Closed, evidence.ConsumerDied, evidence.ProcessExited)
		alive := span.Known() && consumer.LogEnd.After(span.From.Add(span.Duration()/2))
		return alive && len(events) > 0 && events[len(events)-1].Is(evidence.Assigned)
	}))
}

// plannedMembers is the size of the largest assignment that a leader logged.
func (c *Changes) plannedMembers() int {
	sizes, most := map[[2]int]int{}, 0
	for _, e := range c.excerpt.EventsOf(evidence.AssignmentShare) {
		plan := [2]int{e.Position(), e.Generation.Value}
		sizes[plan]++
		most = max(most, sizes[plan])
	}
	return most
}

// joinedTogether is the most consumers whose logs show them in one generation, from the last one before the episode on.
func (c *Changes) joinedTogether() int {
	joins := lists.Filter(c.log.History, func(e *clientlog.Event) bool {
		return e.Is(evidence.Joined) && e.Consumer != nil && e.Generation.Known && timespan.NotAfter(e.At, c.window.To)
	})
	members, most := map[*clientlog.Consumer]bool{}, 0
	for i, e := range joins {
		if i > 0 && e.Generation != joins[i-1].Generation {
			clear(members)
			if e.At.Before(c.window.From) {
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
func (c *Changes) PartitionCount() int {
	partitions := map[evidence.Partition]bool{}
	for _, track := range c.trends.Tracks {
		partitions[track.Partition] = true
	}
	for _, e := range c.excerpt.EventsOf(evidence.AssignmentShare) {
		for _, partition := range e.Partitions {
			partitions[partition] = true
		}
	}
	count := len(partitions)
	for _, sample := range c.MemberSamples {
		owned := 0
		for _, member := range sample.Members {
			owned += member.PartitionCount.Value
		}
		if sample.State != evidence.StateRebalancing && len(c.trends.Tracks) == 0 {
			count = max(count, owned)
		}
	}
	return count
}

// FilledBatch reports whether enough records were waiting to fill the batch that overran.
func (c *Changes) FilledBatch(e *Eviction, maxPollRecords int64) bool {
	if maxPollRecords == 1 {
		return true
	}
	ownsAll := len(e.Partitions) == 0 && c.MemberCount().Value <= 1
	var waiting int64
	for _, s := range c.trends.Series {
		if ownsAll || slices.Contains(e.Partitions, s.Partition) {
			waiting += s.LagAt(e.Batch().From.Add(timespan.ClockSkew))
		}
	}
	return waiting >= maxPollRecords
}
