package facts

import (
	"cmp"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Consumer is one client object as its own log shows it. It keeps its identity
// when it rejoins under a new member id, or its process restarts.
type Consumer struct {
	Name     string // for people; tells replicas with equal client ids apart
	Stream   string
	ClientID string
	// id is the client id or, for old clients that log none, the polling thread. It is empty if the log has neither.
	id      string
	Host    string
	Threads []string // that poll, as the log prints them
	Members []string // the ids that it had
	Events  []*Event
	Starts  []time.Time // when it was built
	LogEnd  time.Time
}

// Named reports whether the log tells this consumer from others in its process.
func (c *Consumer) Named() bool { return c != nil && c.id != "" }

// pollThreadKinds are logged by the thread that calls poll.
var pollThreadKinds = []evidence.EventKind{
	evidence.Joining, evidence.Assigned, evidence.Revoked, evidence.Lost,
	evidence.Resumed, evidence.Sought, evidence.CommitFailed, evidence.Committed,
}

// inStream is a client's or a thread's name within one process's log.
type inStream struct{ stream, name string }

func (e *Event) polls() bool {
	return e.Is(pollThreadKinds...) && e.Thread != "" && !isBackgroundThread(e.Thread)
}

func (g *Group) findConsumers() {
	byID, byThread, siblings := map[inStream]*Consumer{}, map[inStream]*Consumer{}, map[string][]*Consumer{}
	consumerOf := func(e *Event, id string) *Consumer {
		key := inStream{e.Stream, id}
		if byID[key] == nil {
			byID[key] = &Consumer{Stream: e.Stream, ClientID: e.ClientID, id: id, Host: e.Host}
			g.Consumers, siblings[e.Stream] = append(g.Consumers, byID[key]), append(siblings[e.Stream], byID[key])
		}
		return byID[key]
	}
	clientSide := Filter(g.History, func(e *Event) bool { return e.Client != evidence.Broker })
	byThreadOnly := map[string]bool{}
	for _, e := range pollersWithoutID(clientSide) {
		byThread[inStream{e.Stream, e.Thread}], byThreadOnly[e.Stream] = consumerOf(e, e.Thread), true
	}
	for _, e := range Filter(clientSide, func(e *Event) bool { return e.ClientID != "" && !byThreadOnly[e.Stream] }) {
		e.Consumer = consumerOf(e, e.ClientID)
	}
	for _, e := range clientSide {
		thread := inStream{e.Stream, e.Thread}
		switch {
		case e.Consumer != nil:
		case byThread[thread] != nil:
			e.Consumer = byThread[thread]
		case len(siblings[e.Stream]) == 0:
			e.Consumer = consumerOf(e, "")
		case len(siblings[e.Stream]) == 1:
			e.Consumer = siblings[e.Stream][0]
		default:
			continue
		}
		e.Consumer.Events = append(e.Consumer.Events, e)
		if e.polls() {
			byThread[thread] = e.Consumer
			e.Consumer.Threads = withName(e.Consumer.Threads, e.Thread)
		}
	}
	slices.SortFunc(g.Consumers, func(a, b *Consumer) int { return cmp.Or(cmp.Compare(a.Stream, b.Stream), cmp.Compare(a.id, b.id)) })
}

// pollersWithoutID returns a line of each thread that joins the group, in logs where several do.
// Java clients before 1.0 log no client id, and each such thread has a consumer of its own.
func pollersWithoutID(events []*Event) []*Event {
	joins := Filter(events, func(e *Event) bool {
		return e.Is(evidence.Joining) && clients.Of(e.Client).Traits().JoinsOnPollThread && e.polls()
	})
	var pollers []*Event
	byName := func(a, b *Event) int { return cmp.Compare(a.Thread, b.Thread) }
	for _, own := range series(joins, func(e *Event) string { return e.Stream }, byName) {
		hasIDs := slices.ContainsFunc(own, func(e *Event) bool { return e.ClientID != "" })
		if own = slices.CompactFunc(own, func(a, b *Event) bool { return a.Thread == b.Thread }); len(own) > 1 && !hasIDs {
			pollers = append(pollers, own...)
		}
	}
	return pollers
}

func (g *Group) describe(c *Consumer) {
	c.Name = cmp.Or(c.id, "the consumer")
	twins := Filter(g.Consumers, func(other *Consumer) bool { return other.id == c.id })
	if len(twins) > 1 {
		if len(Distinct(twins, func(c *Consumer) string { return c.Host })) == len(twins) {
			c.Name += " on " + c.Host
		} else {
			c.Name += " in " + c.Stream
		}
	}
	var starts []time.Time
	if len(c.Threads) == 0 {
		c.Threads = g.subscribingThreads(c)
	}
	for _, e := range c.Events {
		if e.Member != "" && !e.Is(evidence.AssignmentShare) {
			c.Members = withName(c.Members, e.Member)
		}
		if e.Is(evidence.Subscribed) {
			starts = append(starts, e.At)
		}
		c.LogEnd = later(c.LogEnd, e.End())
	}
	for _, file := range Distinct(c.Events, func(e *Event) string { return e.File }) {
		c.LogEnd = later(c.LogEnd, g.LogEnd(file))
	}
	if len(starts) == 0 {
		starts = g.configDumpTimes(c)
	}
	c.Starts = slices.CompactFunc(starts, func(a, b time.Time) bool { return a.Sub(b).Abs() < time.Second })
}

// subscribingThreads is for the new protocol, whose group lines all come from a
// background thread. A framework subscribes all its consumers from one thread that never polls.
func (g *Group) subscribingThreads(c *Consumer) []string {
	own := Distinct(ofKind(c.Events, evidence.Subscribed), func(e *Event) string { return e.Thread })
	shared := slices.ContainsFunc(g.History, func(e *Event) bool {
		subscribesAnother := e.Is(evidence.Subscribed) && e.Consumer != c && slices.Contains(own, e.Thread)
		return e.Stream == c.Stream && (e.Framework != "" || subscribesAnother)
	})
	if shared {
		return nil
	}
	return own
}

func (g *Group) configDumpTimes(c *Consumer) []time.Time {
	var times []time.Time
	for _, s := range g.seen.Settings {
		id := s.Values["client.id"].Value
		if s.Form == evidence.ConfigDump && s.Stream == c.Stream && (id == "" || c.ClientID == "" || id == c.ClientID) {
			times = append(times, s.At)
		}
	}
	slices.SortFunc(times, time.Time.Compare)
	return times
}

// startAfter is when the consumer was next built anew; zero if it never was.
func (c *Consumer) startAfter(t time.Time) time.Time {
	for _, start := range c.Starts {
		if start.After(t) {
			return start
		}
	}
	return time.Time{}
}

// pollsOn reports whether a thread in a dump is one that the consumer's log shows to poll.
func (c *Consumer) pollsOn(thread string) bool {
	return slices.ContainsFunc(c.Threads, func(logged string) bool { return sameThread(thread, logged) })
}
