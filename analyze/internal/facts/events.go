package facts

import (
	"cmp"
	"regexp"
	"slices"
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
	if e.Consumer.Named() {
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

// Elsewhere reports whether the event is the application's own, on a thread that is not a consumer's, such as a web request's.
func (e *Event) Elsewhere() bool {
	own := e.Consumer != nil && slices.Contains(e.Consumer.Threads, e.Thread)
	return e.Thread != "" && e.Client == "" && e.Framework == "" && !own
}

// Span reaches from the event to its last repeat.
func (e *Event) Span() Span { return Span{e.At, e.End()} }

// Times counts the event with its folded repeats.
func (e *Event) Times() int { return max(e.Count, 1) }

// SpanOf reaches from the first of some events to the end of the last.
func SpanOf(events []*Event) Span { return Span{events[0].At, events[len(events)-1].End()} }

// ofKind keeps the events of the given kinds.
func ofKind(events []*Event, kinds ...evidence.EventKind) []*Event {
	return Filter(events, func(e *Event) bool { return e.Is(kinds...) })
}

func hasKind(events []*Event, kinds ...evidence.EventKind) bool {
	return slices.ContainsFunc(events, func(e *Event) bool { return e.Is(kinds...) })
}

// EventsOf returns the episode's events of the given kinds.
func (g *Group) EventsOf(kinds ...evidence.EventKind) []*Event { return ofKind(g.Events, kinds...) }

// Logged reports whether the episode has an event of one of the kinds.
func (g *Group) Logged(kinds ...evidence.EventKind) bool { return hasKind(g.Events, kinds...) }

func (g *Group) everLogged(kinds ...evidence.EventKind) bool { return hasKind(g.History, kinds...) }

// Occurrences counts events with their folded repeats.
func Occurrences(events []*Event) int {
	total := 0
	for _, event := range events {
		total += event.Times()
	}
	return total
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
		if counts[p] += e.Times(); counts[p] > counts[most] {
			most = p
		}
	}
	return byPosition[most]
}

func (g *Group) readLog() {
	for _, event := range g.seen.Events {
		g.History = append(g.History, &Event{Event: event})
	}
	dateUntimedEvents(g.History)
	slices.SortStableFunc(g.History, func(a, b *Event) int {
		return inOrder(a.At, b.At, a.Origin, b.Origin)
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
