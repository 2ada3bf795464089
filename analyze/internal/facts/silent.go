package facts

import (
	"slices"

	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// inferSilentEvictions is for clients that leave without a line at INFO. Where a
// partition goes to another consumer of the same process, and its owner never
// gave it up, that owner was not polling: its process was alive and connected.
func (g *Group) inferSilentEvictions() {
	version := g.Settings.Version
	told := slices.ContainsFunc(g.History, func(e *Event) bool { return isEviction(e) || e.Is(evidence.SessionExpired, evidence.ConsumerDied) })
	logsRevokes := slices.ContainsFunc(g.History, func(e *Event) bool { return e.Is(evidence.Revoked) })
	if told || !logsRevokes || g.Settings.Client != evidence.Java || version.Known() && !version.Before(Version{3}) {
		return
	}
	owned := map[*Consumer][]evidence.Partition{}
	var history []*Event
	inferred := 0
	for _, e := range g.History {
		for _, owner := range g.Consumers {
			if e.Is(evidence.Assigned) && e.Consumer != nil && owner != e.Consumer && owner.Stream == e.Stream && owner.ClientID != "" && e.ClientID != "" &&
				slices.ContainsFunc(e.Partitions, func(p evidence.Partition) bool { return slices.Contains(owned[owner], p) }) && !owner.startedSinceLastLine(e) {
				history, owned[owner] = append(history, evictionShownBy(e, owner)), nil
				inferred++
			}
		}
		history = append(history, e)
		if owned[e.Consumer] = ownedAfter(owned[e.Consumer], e); e.Count > 1 {
			clear(owned) // folded lines have lost their order
		}
	}
	if inferred == 0 {
		return
	}
	g.History = history
	for _, consumer := range g.Consumers {
		consumer.Events = Filter(history, func(e *Event) bool { return e.Consumer == consumer })
	}
	g.note("This client leaves its group without a log line, so " + human.Count(inferred, "eviction") +
		" had to be inferred: a partition went to another consumer of the same process while its owner stayed silent.")
}

func evictionShownBy(assigned *Event, owner *Consumer) *Event {
	return &Event{Consumer: owner, Event: evidence.Event{
		Origin: assigned.Origin, Kind: evidence.PollTimeout, At: assigned.At, Last: assigned.At, Count: 1,
		Stream: owner.Stream, Client: evidence.Java, Group: assigned.Group, ClientID: owner.ClientID,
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
