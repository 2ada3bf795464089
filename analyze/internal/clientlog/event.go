package clientlog

import (
	"cmp"
	"regexp"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// Event is a log event with the consumer that it is about.
type Event struct {
	evidence.Event
	Consumer *Consumer // nil if the log does not tell
	// Ending is the exit, close or restart that shows an error to have been fatal, where its own line does not say so.
	Ending *Event
}

// Quote points to the event's line.
func (e *Event) Quote() cite.Quote { return cite.Of(e.Origin, evidence.KindLog) }

// Record identifies a log record, which may give several events that each quote another of its lines.
type Record struct {
	File     string
	Position int
}

// Record is the log record that gave the event.
func (e *Event) Record() Record { return Record{e.File, e.Position()} }

// End is the time of the event's last repeat.
func (e *Event) End() time.Time { return timespan.Later(e.At, e.Last) }

// InOrder compares events by time, and then by where they were read.
func InOrder(a, b *Event) int { return cite.InOrder(a.At, b.At, a.Origin, b.Origin) }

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
	switch {
	case e.Client == evidence.Broker, IsBackgroundThread(e.Thread):
		return false
	case e.Thread == "":
		return true
	case e.Consumer == nil:
		return false
	}
	return len(e.Consumer.Threads) == 0 || slices.Contains(e.Consumer.Threads, e.Thread)
}

// IsEviction reports whether the event tells of a missed poll. Java clients before 2.1 give
// no reason, but only a poll timeout makes their heartbeat thread leave the group.
func IsEviction(e *Event) bool {
	heartbeatLeft := e.Is(evidence.Left) && clients.Of(e.Client).Traits().LeavesOnHeartbeatThread &&
		IsHeartbeatThread(e.Thread)
	return e.Is(evidence.PollTimeout) || heartbeatLeft
}

// Elsewhere reports whether the event is the application's own, on a thread that is not a consumer's,
// such as a web request's.
func (e *Event) Elsewhere() bool {
	own := e.Consumer != nil && slices.Contains(e.Consumer.Threads, e.Thread)
	return e.Thread != "" && e.Client == "" && e.Framework == "" && !own && !clients.NamedAsConsumer(e.Thread)
}

// otherWork matches the names of threads that serve requests or run on a schedule, also when cut to their ends.
var otherWork = regexp.MustCompile(`(?i)https?-|-exec-\d|^qtp\d|xnio|grpc-|request|uvicorn|gunicorn|schedul|cron|quartz|timer|housekeep|metrics|health`)

// ServesOthers reports whether the event is from a thread that is known to do other work than the consumer's.
func (e *Event) ServesOthers() bool {
	own := e.Consumer != nil && slices.Contains(e.Consumer.Threads, e.Thread)
	aboutRecords := e.ClientID != "" || e.Framework != "" || e.Offset.Known
	return !own && !aboutRecords && (e.OtherWork || NamedForOtherWork(e.Thread))
}

// NamedForOtherWork reports whether a thread is named as those are that serve requests or run on a schedule.
func NamedForOtherWork(thread string) bool { return otherWork.MatchString(thread) }

// Bystander reports whether the event is shown to be another thread's, and did not take the process with it.
func (e *Event) Bystander() bool {
	pollersKnown := e.Consumer == nil || len(e.Consumer.Threads) > 0
	notAPoller := e.Elsewhere() && pollersKnown && !IsBackgroundThread(e.Thread)
	return !e.EndedProcess && e.Ending == nil && (notAPoller || e.ServesOthers())
}

// Span reaches from the event to its last repeat.
func (e *Event) Span() timespan.Span { return timespan.Of(e.At, e.End()) }

// Times counts the event with its folded repeats.
func (e *Event) Times() int { return max(e.Count, 1) }

// SpanOf reaches from the first of some events to their last repeat, which may be an earlier event's. It is unknown for none.
func SpanOf(events []*Event) (span timespan.Span) {
	for i, e := range events {
		if span.To = timespan.Later(span.To, e.End()); i == 0 {
			span.From = e.At
		}
	}
	return span
}

// OfKind keeps the events of the given kinds.
func OfKind(events []*Event, kinds ...evidence.EventKind) []*Event {
	return lists.Filter(events, func(e *Event) bool { return e.Is(kinds...) })
}

func hasKind(events []*Event, kinds ...evidence.EventKind) bool {
	return slices.ContainsFunc(events, func(e *Event) bool { return e.Is(kinds...) })
}

// OncePerLine keeps one of the events that a single log record gave.
func OncePerLine(events []*Event) []*Event {
	return slices.CompactFunc(slices.Clone(events), func(a, b *Event) bool { return a.Origin == b.Origin })
}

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
	for _, e := range lists.Filter(events, func(e *Event) bool { return e.Offset.Known && len(e.Partitions) > 0 }) {
		p := position{e.Partitions[0], e.Offset.Value}
		byPosition[p] = append(byPosition[p], e)
		if counts[p] += e.Times(); counts[p] > counts[most] {
			most = p
		}
	}
	return byPosition[most]
}

// OwnedAfter updates, in place, the partitions that a consumer owns with one of its events.
func OwnedAfter(owned []evidence.Partition, e *Event) []evidence.Partition {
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

// SamePace is how many times more often errors may come at one time than at another, and still be one steady stream.
const SamePace = 3
