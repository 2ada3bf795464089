package facts

import (
	"cmp"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Eviction is one time that a member did not poll within its limit.
type Eviction struct {
	*Event               // the line that says so
	Name   string        // of the consumer, for people
	Limit  time.Duration // max.poll.interval.ms at the time
	// Partitions are those that it owned, as far as its log tells.
	Partitions []evidence.Partition
	// Return is the first sign that the same thread came back from its batch; nil if none is logged.
	Return *Event
	// Restart is when the consumer was built anew without having come back.
	Restart time.Time
	// Frozen means that heartbeats failed too, so the whole process stood still or was cut off.
	Frozen bool
}

// Batch spans from the last poll to the handler's return, or else to the eviction.
func (e *Eviction) Batch() Span {
	if e.At.IsZero() {
		return Span{}
	}
	batch := Span{e.At.Add(-e.Limit), e.At}
	if e.Return != nil {
		return batch.With(e.Return.At)
	}
	return batch
}

// CameBack reports whether a log shows the evicted thread to return from its batch.
func (e *Eviction) CameBack() bool { return e.Return != nil }

// SameRunAt reports whether, by a later time, the consumer had not been built anew.
func (e *Eviction) SameRunAt(t time.Time) bool { return e.Restart.IsZero() || e.Restart.After(t) }

// EvictionCount counts evictions with their folded repeats.
func EvictionCount(evictions []*Eviction) int {
	total := 0
	for _, eviction := range evictions {
		total += eviction.Times()
	}
	return total
}

// sameEviction is how close two lines about one member must be to tell of one event.
const sameEviction = 500 * time.Millisecond

func (g *Group) findEvictions() {
	for _, consumer := range g.Consumers {
		g.evictions = append(g.evictions, g.evictionsOf(consumer)...)
	}
	g.matchStrayReturns()
	logged := len(g.evictions)
	for _, e := range g.History {
		if e.Consumer != nil || !isEviction(e) {
			continue
		}
		known := func(other *Eviction) bool { return other.At.Sub(e.At).Abs() <= ClockSkew }
		if !slices.ContainsFunc(g.evictions[:logged], known) {
			g.evictions = append(g.evictions, &Eviction{Event: e, Name: cmp.Or(e.Subject(), "a consumer"), Limit: g.limitOf(e)})
		}
	}
	slices.SortStableFunc(g.evictions, func(a, b *Eviction) int { return a.At.Compare(b.At) })
}

// matchStrayReturns gives a failed commit that names no consumer, as an exception
// does, to the only member of its process that is away at the time.
func (g *Group) matchStrayReturns() {
	for _, e := range Filter(g.History, func(e *Event) bool { return e.Consumer == nil && e.Is(evidence.CommitFailed) }) {
		away := Filter(g.evictions, func(ev *Eviction) bool {
			return ev.Stream == e.Stream && ev.Return == nil && !ev.At.After(e.At) && ev.SameRunAt(e.At)
		})
		if len(Distinct(away, func(ev *Eviction) string { return ev.Name })) == 1 {
			away[len(away)-1].Return, away[len(away)-1].Restart = e, time.Time{}
		}
	}
}

// isEviction also knows clients before 2.1, which give no reason: only a poll
// timeout makes the heartbeat thread leave the group.
func isEviction(e *Event) bool {
	return e.Is(evidence.PollTimeout) || e.Is(evidence.Left) && clients.Of(e.Client).Traits().LeavesOnHeartbeatThread && isHeartbeatThread(e.Thread)
}

func (g *Group) limitOf(e *Event) time.Duration {
	if e.Event.Limit > 0 {
		return e.Event.Limit
	}
	if e.Consumer != nil {
		if limit, found := g.dumpedInterval(e.Consumer.Stream, e.At); found {
			return limit
		}
	}
	return g.Settings.PollInterval.Duration()
}

func (g *Group) evictionsOf(c *Consumer) []*Eviction {
	var evictions, open []*Eviction
	var owned []evidence.Partition
	for _, e := range c.Events {
		open = slices.DeleteFunc(open, func(ev *Eviction) bool { return !ev.SameRunAt(e.At) })
		switch {
		case isEviction(e) && toldByApplication(e) && len(evictions) > 0 && !toldByApplication(evictions[0].Event):
			if len(open) > 0 { // poll handed it the error, so it is back
				open[0].Return, open[0].Restart, open = e, time.Time{}, open[1:]
			}
		case isEviction(e) && !repeats(open, e):
			eviction := &Eviction{Event: e, Name: c.Name, Limit: g.limitOf(e), Partitions: slices.Clone(owned), Restart: c.startAfter(e.At)}
			evictions, open = append(evictions, eviction), append(open, eviction)
		case len(open) > 0 && showsReturn(open[0], e):
			open[0].Return, open[0].Restart = e, time.Time{}
			open = open[1:]
		}
		owned = ownedAfter(owned, e)
	}
	lost := ofKind(c.Events, evidence.SessionExpired)
	for _, eviction := range evictions {
		if len(eviction.Partitions) == 0 {
			eviction.Partitions = g.ownedInTables(c, eviction.Batch())
		}
		eviction.Frozen = slices.ContainsFunc(lost, func(e *Event) bool {
			return !e.At.IsZero() && Span{eviction.At, eviction.At}.Widen(eviction.Limit, ClockSkew).Holds(e.At)
		})
	}
	return evictions
}

func (g *Group) ownedInTables(c *Consumer, batch Span) []evidence.Partition {
	if len(g.Lag) == 0 || !batch.Overlaps(g.lagSpan()) {
		return nil
	}
	return Partitions(g.TracksWhere(func(t *Track) bool {
		return slices.ContainsFunc(t.During(batch), func(p Point) bool { return slices.Contains(c.Members, p.Row.Member) })
	}))
}

// repeats reports whether e is a further line about an eviction that is already open.
func repeats(open []*Eviction, e *Event) bool {
	if len(open) == 0 {
		return false
	}
	last := open[len(open)-1]
	// A folded line stands for many evictions, and so does its companion.
	return e.At.Sub(last.At) < max(sameEviction, min(last.Limit/2, 5*time.Second))
}

// toldByApplication tells an error that librdkafka returned from one that it logged itself, under its client's name.
func toldByApplication(e *Event) bool {
	return clients.Of(e.Client).Traits().ReturnsPollTimeout && e.ClientID == ""
}

func showsReturn(eviction *Eviction, e *Event) bool {
	if e.Is(evidence.PollResumed) {
		return true
	}
	if !e.Is(evidence.CommitFailed, evidence.Lost, evidence.Revoked, evidence.Joining, evidence.Joined, evidence.Assigned) {
		return false
	}
	if clients.Of(e.Client).Traits().AssignsOnOwnThread { // its own thread revokes and commits while the application is away
		return e.Is(evidence.Joined, evidence.Assigned) || e.Is(evidence.CommitFailed) && toldByApplication(e) && !toldByApplication(eviction.Event)
	}
	if e.ClientID != eviction.ClientID && e.Thread == "" && !e.Is(evidence.CommitFailed) {
		return false // it may be another consumer's line
	}
	if e.Thread != "" {
		return e.Thread != eviction.Thread && !isBackgroundThread(e.Thread) || e.Is(evidence.Joined)
	}
	// With no thread names, what the heartbeat thread logs as it leaves must not pass for a return.
	return e.Is(evidence.CommitFailed, evidence.Joined, evidence.Assigned) || e.At.Sub(eviction.At) > sameEviction
}

func ownedAfter(owned []evidence.Partition, e *Event) []evidence.Partition {
	switch {
	case e.Is(evidence.Assigned):
		owned = append(owned, e.Partitions...)
		slices.SortFunc(owned, evidence.Partition.Compare)
		return slices.Compact(owned)
	case e.Is(evidence.Revoked):
		return slices.DeleteFunc(owned, func(p evidence.Partition) bool { return slices.Contains(e.Partitions, p) })
	case e.Is(evidence.Lost, evidence.Subscribed, evidence.Closed):
		return nil
	}
	return owned
}

// LongestBatch counts only the episode's batches whose end was seen.
func (g *Group) LongestBatch() time.Duration {
	var longest time.Duration
	for _, e := range g.Evictions {
		if e.Return != nil && e.Count <= 1 {
			longest = max(longest, e.Batch().Duration())
		}
	}
	return longest
}
