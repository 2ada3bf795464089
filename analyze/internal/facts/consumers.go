package facts

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Event is a log event with the consumer that it is about.
type Event struct {
	evidence.Event
	Consumer *Consumer // nil if the log does not tell
}

// Quote points to the event's line.
func (e *Event) Quote() Quote { return quote(e.Origin, evidence.KindLog) }

// End is the time of the event's last repeat.
func (e *Event) End() time.Time { return later(e.At, e.Last) }

// Is reports whether the event is of one of the kinds.
func (e *Event) Is(kinds ...evidence.EventKind) bool { return slices.Contains(kinds, e.Kind) }

// memberSuffix is what a broker adds to a client id to make a member id.
var memberSuffix = regexp.MustCompile(`-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

// Subject names the consumer that the event is about; empty if it has no name.
func (e *Event) Subject() string {
	if e.Consumer != nil && e.Consumer.ClientID != "" {
		return e.Consumer.Name
	}
	return cmp.Or(e.ClientID, memberSuffix.ReplaceAllString(e.Member, ""))
}

// OnPollThread reports whether the event may have been logged by the thread that runs the handler.
func (e *Event) OnPollThread() bool {
	if e.Client == evidence.Broker || isBackgroundThread(e.Thread) {
		return false
	}
	return e.Thread == "" || e.Consumer != nil && (len(e.Consumer.Threads) == 0 || slices.Contains(e.Consumer.Threads, e.Thread))
}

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

// EventsOf returns the episode's events of the given kinds.
func (g *Group) EventsOf(kinds ...evidence.EventKind) []*Event {
	return Filter(g.Events, func(e *Event) bool { return e.Is(kinds...) })
}

// Occurrences counts events with their folded repeats.
func Occurrences(events []*Event) int {
	total := 0
	for _, event := range events {
		total += max(event.Count, 1)
	}
	return total
}

func (g *Group) readLog() {
	for _, event := range g.seen.Events {
		g.History = append(g.History, &Event{Event: event})
	}
	dateUntimedEvents(g.History)
	slices.SortStableFunc(g.History, func(a, b *Event) int {
		return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	g.findConsumers()
	for _, consumer := range g.Consumers {
		g.describe(consumer)
	}
}

// dateUntimedEvents gives a bare stack trace the time of the record before it.
func dateUntimedEvents(events []*Event) {
	slices.SortStableFunc(events, func(a, b *Event) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) })
	for i := 1; i < len(events); i++ {
		if events[i].At.IsZero() && events[i].File == events[i-1].File {
			events[i].At = events[i-1].At
		}
	}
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
	own := Distinct(Filter(c.Events, func(e *Event) bool { return e.Is(evidence.Subscribed) }), func(e *Event) string { return e.Thread })
	shared := slices.ContainsFunc(g.History, func(e *Event) bool {
		return e.Stream == c.Stream && (e.Framework != "" || e.Is(evidence.Subscribed) && e.Consumer != c && slices.Contains(own, e.Thread))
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

// isBackgroundThread also knows the names once a layout has cut them to their last 15 characters.
func isBackgroundThread(name string) bool {
	return strings.Contains(name, "heartbeat") || strings.Contains(name, "| ") || strings.HasSuffix(name, "ckground_thread")
}

// sameThread matches a dump's thread name to a log's, which may be cut from the left.
func sameThread(inDump, logged string) bool {
	const shortestCut = 10
	return inDump == logged || len(logged) >= shortestCut && strings.HasSuffix(inDump, logged)
}

// SameOffsetAgain returns the largest set of events that name one offset of one partition.
func SameOffsetAgain(events []*Event) []*Event {
	type position struct {
		partition evidence.Partition
		offset    int64
	}
	byPosition, counts := map[position][]*Event{}, map[position]int{}
	var most position
	for _, e := range Filter(events, func(e *Event) bool { return e.Offset.Known && len(e.Partitions) > 0 }) {
		p := position{e.Partitions[0], e.Offset.Value}
		byPosition[p] = append(byPosition[p], e)
		if counts[p] += max(e.Count, 1); counts[p] > counts[most] {
			most = p
		}
	}
	return byPosition[most]
}
