package clientlog

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// pollThreadKinds are logged by the thread that calls poll.
var pollThreadKinds = []evidence.EventKind{
	evidence.Joining, evidence.Assigned, evidence.Revoked, evidence.Lost,
	evidence.Resumed, evidence.Sought, evidence.CommitFailed, evidence.Committed,
}

// InStream is a client's or a thread's name within one process's log.
type InStream struct{ Stream, Name string }

func (e *Event) polls() bool {
	return e.Is(pollThreadKinds...) && e.Thread != "" && !IsBackgroundThread(e.Thread)
}

// findConsumers tells the consumers apart, by client id or else by thread, and gives each its events.
func findConsumers(history []*Event) []*Consumer {
	var consumers []*Consumer
	byID, byThread, siblings := map[InStream]*Consumer{}, map[InStream]*Consumer{}, map[string][]*Consumer{}
	consumerOf := func(e *Event, id string) *Consumer {
		key := InStream{e.Stream, id}
		if byID[key] == nil {
			byID[key] = &Consumer{Stream: e.Stream, ClientID: e.ClientID, id: id, Host: e.Host}
			consumers = append(consumers, byID[key])
			siblings[e.Stream] = append(siblings[e.Stream], byID[key])
		}
		return byID[key]
	}
	// A line of replicas that can't be told apart is no one consumer's.
	clientSide := lists.Filter(history, func(e *Event) bool { return e.Client != evidence.Broker && !e.Mixed })
	byThreadOnly := map[string]bool{}
	for _, e := range pollersWithoutID(clientSide) {
		byThread[InStream{e.Stream, e.Thread}], byThreadOnly[e.Stream] = consumerOf(e, e.Thread), true
	}
	for _, e := range lists.Filter(clientSide, func(e *Event) bool { return e.ClientID != "" && !byThreadOnly[e.Stream] }) {
		e.Consumer = consumerOf(e, e.ClientID)
	}
	for _, e := range clientSide {
		thread := InStream{e.Stream, e.Thread}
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
			e.Consumer.Threads = lists.WithName(e.Consumer.Threads, e.Thread)
		}
	}
	slices.SortFunc(consumers, func(a, b *Consumer) int {
		return cmp.Or(cmp.Compare(a.Stream, b.Stream), cmp.Compare(a.id, b.id))
	})
	return consumers
}

// pollersWithoutID returns a line of each thread that joins the group, in logs where several do.
// Java clients before 1.0 log no client id, and each such thread has a consumer of its own.
func pollersWithoutID(events []*Event) []*Event {
	joins := lists.Filter(events, func(e *Event) bool {
		return e.Is(evidence.Joining) && clients.Of(e.Client).Traits().JoinsOnPollThread && e.polls()
	})
	var pollers []*Event
	byName := func(a, b *Event) int { return cmp.Compare(a.Thread, b.Thread) }
	for _, own := range lists.Series(joins, func(e *Event) string { return e.Stream }, byName) {
		hasIDs := slices.ContainsFunc(own, func(e *Event) bool { return e.ClientID != "" })
		own = slices.CompactFunc(own, func(a, b *Event) bool { return a.Thread == b.Thread })
		if len(own) > 1 && !hasIDs {
			pollers = append(pollers, own...)
		}
	}
	return pollers
}

// describe sums up a consumer's events.
func (l *Log) describe(c *Consumer, set *evidence.Set) {
	if len(c.Threads) == 0 {
		c.Threads = l.subscribingThreads(c)
	}
	var starts []time.Time
	for _, e := range c.Events {
		if e.Member != "" && !e.Is(evidence.AssignmentShare) {
			c.Members = lists.WithName(c.Members, e.Member)
		}
		if e.Is(evidence.Subscribed) {
			starts = append(starts, e.At)
		}
		c.LogEnd = timespan.Later(c.LogEnd, e.End())
	}
	for _, file := range lists.Distinct(c.Events, func(e *Event) string { return e.File }) {
		c.LogEnd = timespan.Later(c.LogEnd, l.End(file))
	}
	if len(starts) == 0 {
		starts = configDumpTimes(set.Settings, c)
	}
	if len(starts) == 0 {
		starts = supervisedStarts(c)
	}
	c.Starts = slices.CompactFunc(starts, func(a, b time.Time) bool { return a.Sub(b).Abs() < time.Second })
}

// nameConsumers adds the host or the log to an id that replicas share.
func nameConsumers(consumers []*Consumer) {
	byID := map[string][]*Consumer{}
	for _, c := range consumers {
		byID[c.id] = append(byID[c.id], c)
	}
	for id, replicas := range byID {
		hostsDiffer := len(lists.Distinct(replicas, func(c *Consumer) string { return c.Host })) == len(replicas)
		for _, c := range replicas {
			switch c.Name = cmp.Or(id, "the consumer"); {
			case len(replicas) == 1:
			case hostsDiffer:
				c.Name += " on " + c.Host
			default:
				c.Name += " in " + strings.TrimSuffix(c.Stream, "/") // a pod with no container named
			}
		}
	}
}

// subscribingThreads is for the new protocol, whose group lines all come from a
// background thread. A framework subscribes all its consumers from one thread that never polls.
func (l *Log) subscribingThreads(c *Consumer) []string {
	own := lists.Distinct(OfKind(c.Events, evidence.Subscribed), func(e *Event) string { return e.Thread })
	shared := slices.ContainsFunc(l.History, func(e *Event) bool {
		subscribesAnother := e.Is(evidence.Subscribed) && e.Consumer != c && slices.Contains(own, e.Thread)
		byFramework := e.Framework != "" || subscribesAnother
		return e.Stream == c.Stream && byFramework
	})
	if shared {
		return nil
	}
	return own
}

// configDumpTimes stand in for starts where no line tells of a subscription: a client logs its config once.
func configDumpTimes(settings []evidence.Settings, c *Consumer) []time.Time {
	var times []time.Time
	own := c.ClientID
	for _, s := range settings {
		id := s.Values["client.id"].Value
		mayBeOwn := id == "" || own == "" || id == own
		if s.Form == evidence.ConfigDump && s.Stream == c.Stream && mayBeOwn {
			times, own = append(times, s.At), cmp.Or(own, id) // the dumps of a process's other consumers are no restarts
		}
	}
	slices.SortFunc(times, time.Time.Compare)
	return times
}

// supervisedStarts are those of the program that was started most often, as replicas' supervisors may share its name.
func supervisedStarts(c *Consumer) []time.Time {
	program := func(e *Event) string { return e.File + e.Detail }
	programs := lists.Series(OfKind(c.Events, evidence.ProcessStarted), program, InOrder)
	if len(programs) == 0 {
		return nil
	}
	var times []time.Time
	for _, e := range lists.Most(programs, func(starts []*Event) int { return len(starts) }) {
		times = append(times, e.At)
	}
	return times
}
