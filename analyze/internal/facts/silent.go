package facts

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// inferSilentEvictions is for clients that leave without a line at INFO.
func (g *Group) inferSilentEvictions() {
	told := slices.ContainsFunc(g.History, func(e *Event) bool {
		return isEviction(e) && !unattributed(e) || e.Is(evidence.SessionExpired, evidence.ConsumerDied)
	})
	if told || !g.Settings.Traits().MayLeaveSilently {
		return
	}
	inferred, how := g.handovers(), "a partition went to another consumer of the same process while its owner stayed silent"
	if len(inferred) == 0 {
		inferred, how = g.lateCommits(), "a commit failed over an interval after its partitions were assigned, with no sign of one in between"
	}
	if len(inferred) == 0 {
		return
	}
	g.History = slices.Concat(inferred, slices.DeleteFunc(g.History, unattributed))
	slices.SortStableFunc(g.History, func(a, b *Event) int { return a.At.Compare(b.At) })
	for _, consumer := range g.Consumers {
		consumer.Events = Filter(g.History, func(e *Event) bool { return e.Consumer == consumer })
	}
	g.note("This client leaves its group without a log line, so " + human.Count(len(inferred), "eviction") + " had to be inferred: " + how + ".")
}

// unattributed marks an old client's LeaveGroup, which does not say which of its process's consumers sent it.
func unattributed(e *Event) bool {
	return isEviction(e) && e.Consumer == nil && clients.Of(e.Client).Traits().LeavesOnHeartbeatThread
}

// handovers finds owners that never gave up a partition which then went to a
// sibling. Their process was alive and connected, so they were not polling.
func (g *Group) handovers() []*Event {
	if !g.everLogged(evidence.Revoked) {
		return nil // the lines that would show an orderly handover were filtered out
	}
	owned := map[*Consumer][]evidence.Partition{}
	var evictions []*Event
	for _, e := range Filter(g.History, func(e *Event) bool { return e.Consumer.Named() && !e.At.IsZero() }) {
		for _, owner := range g.Consumers {
			taken := func(p evidence.Partition) bool { return slices.Contains(owned[owner], p) }
			sibling := owner != e.Consumer && owner.Stream == e.Stream
			if e.Is(evidence.Assigned) && sibling && slices.ContainsFunc(e.Partitions, taken) && !owner.startedSinceLastLine(e) {
				evictions, owned[owner] = append(evictions, evictionShownBy(e, owner, e.At)), nil
			}
		}
		if owned[e.Consumer] = ownedAfter(owned[e.Consumer], e); e.Count > 1 {
			clear(owned) // folded lines have lost their order
		}
	}
	return evictions
}

// lateCommits finds first batches that outlasted the interval. That it was the
// first shows in offsets that stood still, in a new start from the same offset, or in the same delay time after time.
func (g *Group) lateCommits() []*Event {
	limit := g.Settings.PollInterval.Duration()
	var evictions []*Event
	for _, consumer := range g.Consumers {
		var assigned *Event
		var previous time.Duration
		for _, e := range consumer.Events {
			switch {
			case e.Is(evidence.Assigned, evidence.Resumed) && len(e.Partitions) > 0 && e.Count <= 1:
				assigned = e
			case e.Is(evidence.Revoked, evidence.Lost, evidence.Committed, evidence.CoordinatorLost):
				assigned = nil
			case e.Is(evidence.CommitFailed) && assigned != nil && !assigned.At.IsZero():
				delay := e.At.Sub(assigned.At)
				asBefore := (delay - previous).Abs() < delay/10
				waited := Span{assigned.At.Add(ClockSkew), e.At}
				if delay > limit && (asBefore || g.resumedAgain(assigned, e.At) || g.uncommittedFor(assigned.Partitions, waited)) {
					evictions = append(evictions, evictionShownBy(e, consumer, assigned.At.Add(limit)))
				}
				assigned, previous = nil, delay
			}
		}
	}
	return evictions
}

// resumedAgain reports whether, after a time, a partition was taken up at the same offset as before.
func (g *Group) resumedAgain(before *Event, after time.Time) bool {
	return before.Is(evidence.Resumed) && before.Offset.Known && slices.ContainsFunc(g.History, func(e *Event) bool {
		return e.Is(evidence.Resumed) && e.End().After(after) && e.Offset == before.Offset && slices.Equal(e.Partitions, before.Partitions)
	})
}

// uncommittedFor reports whether the partitions were watched for most of a span, and not committed.
func (g *Group) uncommittedFor(partitions []evidence.Partition, span Span) bool {
	return !slices.ContainsFunc(partitions, func(p evidence.Partition) bool {
		if g.Track(p) == nil {
			return true
		}
		points := g.Track(p).During(span)
		return len(points) < 2 || len(commitIndexes(points)) > 0 || points[len(points)-1].At.Sub(points[0].At) < span.Duration()*2/3
	})
}

func evictionShownBy(line *Event, evicted *Consumer, at time.Time) *Event {
	return &Event{Consumer: evicted, Event: evidence.Event{
		Origin: line.Origin, Kind: evidence.PollTimeout, At: at, Last: at, Count: 1,
		Stream: evicted.Stream, Client: evidence.Java, Group: line.Group, ClientID: evicted.ClientID,
	}}
}

// startedSinceLastLine reports whether e's consumer was started after c last logged, as when their process restarts.
func (c *Consumer) startedSinceLastLine(e *Event) bool {
	before := Filter(c.Events, func(own *Event) bool { return !own.At.After(e.At) })
	if len(before) == 0 {
		return true
	}
	start := e.Consumer.startAfter(before[len(before)-1].At)
	return !start.IsZero() && !start.After(e.At)
}
