package facts

import (
	"cmp"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Consumer is one client object as its own log shows it. It keeps its identity
// when it rejoins under a new member id, or its process restarts.
type Consumer struct {
	Name     string // for people; tells replicas with equal client ids apart
	Stream   string
	ClientID string
	Host     string
	Threads  []string // that poll, as the log prints them
	Members  []string // the ids that it had
	Events   []*Event
	Starts   []time.Time // when it was built
	LogEnd   time.Time
}

// pollThreadKinds are logged by the thread that calls poll.
var pollThreadKinds = []evidence.EventKind{
	evidence.Joining, evidence.Assigned, evidence.Revoked, evidence.Lost,
	evidence.Resumed, evidence.Sought, evidence.CommitFailed, evidence.Committed,
}

func (g *Group) findConsumers() {
	type key struct{ stream, name string }
	byClient, byThread := map[key]*Consumer{}, map[key]*Consumer{}
	inStream := map[string][]*Consumer{}
	consumerOf := func(e *Event, clientID string) *Consumer {
		k := key{e.Stream, clientID}
		if byClient[k] == nil {
			byClient[k] = &Consumer{Stream: e.Stream, ClientID: clientID, Host: e.Host}
			g.Consumers = append(g.Consumers, byClient[k])
			inStream[e.Stream] = append(inStream[e.Stream], byClient[k])
		}
		return byClient[k]
	}
	clientSide := Filter(g.History, func(e *Event) bool { return e.Client != evidence.Broker })
	for _, e := range clientSide {
		if e.ClientID != "" {
			e.Consumer = consumerOf(e, e.ClientID)
		}
	}
	named := Distinct(g.Consumers, func(c *Consumer) string { return c.Stream })
	for _, e := range clientSide {
		thread := key{e.Stream, e.Thread}
		polls := e.Is(pollThreadKinds...) && e.Thread != "" && !isBackgroundThread(e.Thread)
		switch {
		case e.Consumer != nil:
		case !slices.Contains(named, e.Stream):
			e.Consumer = consumerOf(e, "")
		case byThread[thread] != nil:
			e.Consumer = byThread[thread]
		case len(inStream[e.Stream]) == 1:
			e.Consumer = inStream[e.Stream][0]
		default:
			continue
		}
		e.Consumer.Events = append(e.Consumer.Events, e)
		if polls {
			byThread[thread] = e.Consumer
			e.Consumer.Threads = withName(e.Consumer.Threads, e.Thread)
		}
	}
	slices.SortFunc(g.Consumers, func(a, b *Consumer) int {
		return cmp.Or(cmp.Compare(a.Stream, b.Stream), cmp.Compare(a.ClientID, b.ClientID))
	})
}

func (g *Group) describe(c *Consumer) {
	c.Name = cmp.Or(c.ClientID, "the consumer")
	twins := Filter(g.Consumers, func(other *Consumer) bool { return other.ClientID == c.ClientID })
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
	own := Distinct(OfKind(c.Events, evidence.Subscribed), func(e *Event) string { return e.Thread })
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
