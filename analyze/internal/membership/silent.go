package membership

import (
	"fmt"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/config"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// WithSilentEvictions returns the log with the evictions that a Java client before 3.0 makes
// without a line at INFO. The notes say how they were inferred.
func WithSilentEvictions(log *clientlog.Log, settings config.Settings, offsets []*lag.Series) (*clientlog.Log, []string) {
	told := slices.ContainsFunc(log.History, func(e *clientlog.Event) bool {
		attributed := clientlog.IsEviction(e) && !unattributed(e)
		return attributed || e.Is(evidence.SessionExpired, evidence.ConsumerDied)
	})
	if told || !settings.Traits().MayLeaveSilently {
		return log, nil
	}
	inferred := handovers(log)
	how := "a partition went to another consumer of the same process while its owner stayed silent"
	if len(inferred) == 0 {
		inferred = lateCommits(log, settings.PollInterval.Duration(), offsets)
		how = "a commit failed over an interval after its partitions were assigned, with no sign of one in between"
	}
	if len(inferred) == 0 {
		return log, nil
	}
	history := slices.Concat(inferred, slices.DeleteFunc(slices.Clone(log.History), unattributed))
	slices.SortStableFunc(history, func(a, b *clientlog.Event) int { return a.At.Compare(b.At) })
	note := fmt.Sprintf("This client leaves its group without a log line, so %s had to be inferred: %s.",
		human.Count(len(inferred), "eviction"), how)
	return log.WithHistory(history), []string{note}
}

// unattributed marks an old client's LeaveGroup, which does not say which of its process's consumers sent it.
func unattributed(e *clientlog.Event) bool {
	return clientlog.IsEviction(e) && e.Consumer == nil && clients.Of(e.Client).Traits().LeavesOnHeartbeatThread
}

// handovers finds owners that never gave up a partition which then went to a
// sibling. Their process was alive and connected, so they were not polling.
func handovers(log *clientlog.Log) []*clientlog.Event {
	if !log.EverLogged(evidence.Revoked) {
		return nil // the lines that would show an orderly handover were filtered out
	}
	owned := map[*clientlog.Consumer][]evidence.Partition{}
	var evictions []*clientlog.Event
	timed := lists.Filter(log.History, func(e *clientlog.Event) bool { return e.Consumer.Named() && !e.At.IsZero() })
	for _, e := range timed {
		for _, owner := range log.Consumers {
			taken := func(p evidence.Partition) bool { return slices.Contains(owned[owner], p) }
			sibling := owner != e.Consumer && owner.Stream == e.Stream
			takesOver := e.Is(evidence.Assigned) && sibling && slices.ContainsFunc(e.Partitions, taken)
			if takesOver && !startedSinceLastLine(owner, e) {
				evictions, owned[owner] = append(evictions, evictionShownBy(e, owner, e.At)), nil
			}
		}
		if owned[e.Consumer] = clientlog.OwnedAfter(owned[e.Consumer], e); e.Count > 1 {
			clear(owned) // folded lines have lost their order
		}
	}
	return evictions
}

// startedSinceLastLine reports whether e's consumer was started after c last logged, as when their process restarts.
func startedSinceLastLine(c *clientlog.Consumer, e *clientlog.Event) bool {
	before := lists.Filter(c.Events, func(own *clientlog.Event) bool { return !own.At.After(e.At) })
	if len(before) == 0 {
		return true
	}
	start := e.Consumer.StartAfter(before[len(before)-1].At)
	return !start.IsZero() && !start.After(e.At)
}

// lateCommits finds first batches that outlasted the interval. That it was the
// first shows in offsets that stood still, in a new start from the same offset,
// or in the same delay time after time.
func lateCommits(log *clientlog.Log, limit time.Duration, offsets []*lag.Series) []*clientlog.Event {
	var evictions []*clientlog.Event
	for _, consumer := range log.Consumers {
		var assigned *clientlog.Event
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
				waited := timespan.Of(assigned.At.Add(timespan.ClockSkew), e.At)
				wasFirstBatch := func() bool {
					return asBefore || resumedAgain(log, assigned, e.At) || uncommitted(offsets, assigned.Partitions, waited)
				}
				if delay > limit && wasFirstBatch() {
					evictions = append(evictions, evictionShownBy(e, consumer, assigned.At.Add(limit)))
				}
				assigned, previous = nil, delay
			}
		}
	}
	return evictions
}

// resumedAgain reports whether, after a time, a partition was taken up at the same offset as before.
func resumedAgain(log *clientlog.Log, before *clientlog.Event, after time.Time) bool {
	return before.Is(evidence.Resumed) && before.Offset.Known &&
		slices.ContainsFunc(log.History, func(e *clientlog.Event) bool {
			return e.Is(evidence.Resumed) && e.End().After(after) &&
				e.Offset == before.Offset && slices.Equal(e.Partitions, before.Partitions)
		})
}

// uncommitted reports whether the partitions were watched for most of a span, and not committed.
func uncommitted(offsets []*lag.Series, partitions []evidence.Partition, span timespan.Span) bool {
	return !slices.ContainsFunc(partitions, func(p evidence.Partition) bool {
		i, found := slices.BinarySearchFunc(offsets, p, (*lag.Series).Compare)
		if !found {
			return true
		}
		points := offsets[i].During(span)
		if len(points) < 2 || points[len(points)-1].At().Sub(points[0].At()) < span.Duration()*2/3 {
			return true
		}
		return slices.ContainsFunc(points, func(p lag.Sample) bool { return p.Committed() != points[0].Committed() })
	})
}

func evictionShownBy(line *clientlog.Event, evicted *clientlog.Consumer, at time.Time) *clientlog.Event {
	return &clientlog.Event{Consumer: evicted, Event: evidence.Event{
		Origin: line.Origin, Kind: evidence.PollTimeout, At: at, Last: at, Count: 1,
		Stream: evicted.Stream, Client: evidence.Java, Group: line.Group, ClientID: evicted.ClientID,
	}}
}
