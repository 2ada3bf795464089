// Package clientlog puts a group's log events in order, and ties each to the consumer that it is about.
package clientlog

import (
	"cmp"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// Log is what the logs say about one group, over the whole evidence.
type Log struct {
	History   []*Event // in time order
	Consumers []*Consumer

	ends map[string]time.Time // by file
}

// Read orders the events and finds their consumers.
func Read(set *evidence.Set) *Log {
	var history []*Event
	for _, event := range set.Events {
		history = append(history, &Event{Event: event})
	}
	dateUntimedEvents(history)
	slices.SortStableFunc(history, InOrder)
	log := &Log{History: history, Consumers: findConsumers(history), ends: logEnds(set)}
	nameConsumers(log.Consumers)
	for _, consumer := range log.Consumers {
		log.describe(consumer, set)
	}
	return log.withDeaths()
}

// dateUntimedEvents gives a bare stack trace the time of the record before it.
func dateUntimedEvents(events []*Event) {
	slices.SortStableFunc(events, func(a, b *Event) int {
		return cmp.Or(a.CompareFile(&b.Origin), cmp.Compare(a.Position(), b.Position()))
	})
	for i := 1; i < len(events); i++ {
		if events[i].At.IsZero() && events[i].File == events[i-1].File {
			events[i].At = events[i-1].At
		}
	}
}

// WithHistory returns a log of the same consumers with other events, which are in time order.
// Events and consumers point at each other, so both are copied.
func (l *Log) WithHistory(history []*Event) *Log {
	log, copies := &Log{ends: l.ends}, map[*Consumer]*Consumer{}
	for _, consumer := range l.Consumers {
		copied := *consumer
		copied.Events, copies[consumer] = nil, &copied
		log.Consumers = append(log.Consumers, &copied)
	}
	for _, e := range history {
		copied := &Event{Event: e.Event, Consumer: copies[e.Consumer], Ending: e.Ending}
		if copied.Consumer != nil {
			copied.Consumer.Events = append(copied.Consumer.Events, copied)
		}
		log.History = append(log.History, copied)
	}
	return log
}

// Without returns the log with some events left out of its history. Each consumer's own list keeps them.
func (l *Log) Without(left map[*Event]bool) *Log {
	history := lists.Filter(l.History, func(e *Event) bool { return !left[e] })
	return &Log{History: history, Consumers: l.Consumers, ends: l.ends}
}

// End is the time of a file's last record, whether or not it was kept.
func (l *Log) End(file string) time.Time { return l.ends[file] }

func logEnds(set *evidence.Set) map[string]time.Time {
	ends := map[string]time.Time{}
	for _, source := range lists.Filter(set.Sources, func(s evidence.Source) bool { return s.Kind == evidence.KindLog }) {
		end := source.To
		if !timespan.NotAfter(end, set.Hints.Until) {
			end = set.Hints.Until
		}
		ends[source.File] = timespan.Later(ends[source.File], end)
	}
	return ends
}

// HasLog reports whether any log says something about the group's consumers.
func (l *Log) HasLog() bool { return len(l.History) > 0 }

// EverLogged reports whether there is an event of one of the kinds, at any time.
func (l *Log) EverLogged(kinds ...evidence.EventKind) bool { return hasKind(l.History, kinds...) }

// JoinedAfter reports whether a consumer joined the group after a time. A nil consumer stands for any.
func (l *Log) JoinedAfter(c *Consumer, t time.Time) bool {
	return slices.ContainsFunc(l.History, func(e *Event) bool {
		own := c == nil || e.Consumer == c
		return own && e.Is(evidence.Joined, evidence.Assigned) && e.At.After(t)
	})
}

// JoinedWithin reports whether any consumer may have joined the group within a span.
func (l *Log) JoinedWithin(span timespan.Span) bool {
	return slices.ContainsFunc(l.History, func(e *Event) bool { return e.Is(evidence.Joined) && span.Holds(e.At) })
}

// LastFaultWithin is when the log last told of a major fault within a span; zero if it never did.
func (l *Log) LastFaultWithin(span timespan.Span) time.Time {
	for _, e := range slices.Backward(l.History) {
		if e.Severity() == Major && span.Holds(e.At) {
			return e.End()
		}
	}
	return time.Time{}
}

// Excerpt is a log with the events that bear on the episode picked out.
type Excerpt struct {
	*Log
	Events []*Event
}

// Within picks out the events that may lie in a span.
func (l *Log) Within(span timespan.Span) *Excerpt {
	return &Excerpt{Log: l, Events: lists.Filter(l.History, func(e *Event) bool { return span.Overlaps(e.Span()) })}
}

// EventsOf returns the episode's events of the given kinds.
func (x *Excerpt) EventsOf(kinds ...evidence.EventKind) []*Event { return OfKind(x.Events, kinds...) }

// Logged reports whether the episode has an event of one of the kinds.
func (x *Excerpt) Logged(kinds ...evidence.EventKind) bool { return hasKind(x.Events, kinds...) }
