package membership

import (
	"cmp"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/config"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

const (
	// sameEviction is how close two lines about one member must be to tell of one event.
	sameEviction = 500 * time.Millisecond
	// slowestCompanion is the longest that a second line about an eviction follows the first.
	slowestCompanion = 5 * time.Second
)

// FindEvictions returns, in time order, each time that a member did not poll within its limit.
func FindEvictions(log *clientlog.Log, settings *config.History, offsets *lag.Offsets) []*Eviction {
	latest := settings.Latest().PollInterval
	f := evictionFinder{settings: settings, latestLimit: latest.Duration(), offsets: offsets}
	var evictions []*Eviction
	for _, consumer := range log.Consumers {
		evictions = append(evictions, f.evictionsOf(consumer)...)
	}
	matchStrayReturns(evictions, log)
	ofConsumers := len(evictions)
	ofNoConsumer := lists.Filter(log.History, func(e *clientlog.Event) bool {
		return e.Consumer == nil && clientlog.IsEviction(e)
	})
	for _, e := range ofNoConsumer {
		known := func(other *Eviction) bool { return other.At.Sub(e.At).Abs() <= timespan.ClockSkew }
		if !slices.ContainsFunc(evictions[:ofConsumers], known) {
			evictions = append(evictions, &Eviction{Event: e, Name: cmp.Or(e.Subject(), "a consumer"), Limit: f.limitOf(e)})
		}
	}
	for _, e := range evictions {
		if latest.Assumed() && e.Limit == f.latestLimit {
			e.committing = lastAllCommitting(offsets, e.At)
		}
	}
	slices.SortStableFunc(evictions, func(a, b *Eviction) int { return a.At.Compare(b.At) })
	return evictions
}

// lastAllCommitting is the last time before another after which every partition was still committed; zero if none is seen.
func lastAllCommitting(offsets *lag.Offsets, before time.Time) (all time.Time) {
	for _, s := range offsets.Series {
		points := s.During(timespan.Of(offsets.LagSpan().From, before))
		moved := len(points) - 1
		for moved > 0 && points[moved].Committed() == points[moved-1].Committed() {
			moved--
		}
		if moved <= 0 {
			return time.Time{}
		}
		if at := points[moved-1].At(); all.IsZero() || at.Before(all) {
			all = at
		}
	}
	return all
}

type evictionFinder struct {
	settings    *config.History
	latestLimit time.Duration
	offsets     *lag.Offsets
}

func (f evictionFinder) limitOf(e *clientlog.Event) time.Duration {
	if e.Limit > 0 {
		return e.Limit
	}
	if e.Consumer != nil {
		if limit, found := f.settings.DumpedInterval(e.Consumer.Stream, e.At); found {
			return limit
		}
	}
	return f.latestLimit
}

func (f evictionFinder) evictionsOf(c *clientlog.Consumer) []*Eviction {
	var evictions, open []*Eviction
	var owned []evidence.Partition
	for _, e := range c.Events {
		open = slices.DeleteFunc(open, func(ev *Eviction) bool { return !ev.SameRunAt(e.At) })
		clientLogsThem := len(evictions) > 0 && !toldByApplication(evictions[0].Event)
		switch {
		case clientlog.IsEviction(e) && toldByApplication(e) && clientLogsThem:
			if len(open) > 0 { // poll handed it the error, so it is back
				open[0].returnedWith(e)
				open = open[1:]
			}
		case clientlog.IsEviction(e) && !repeats(open, e):
			eviction := &Eviction{
				Event: e, Name: c.Name, Limit: f.limitOf(e), Partitions: slices.Clone(owned), Restart: c.StartAfter(e.At),
			}
			evictions, open = append(evictions, eviction), append(open, eviction)
		case len(open) > 0 && showsReturn(open[0], e):
			open[0].returnedWith(e)
			open = open[1:]
		}
		owned = clientlog.OwnedAfter(owned, e)
	}
	expired := clientlog.OfKind(c.Events, evidence.SessionExpired)
	for _, eviction := range evictions {
		if len(eviction.Partitions) == 0 {
			eviction.Partitions = f.ownedInTables(c, eviction.Batch())
		}
		overrun := timespan.At(eviction.At).Widen(eviction.Limit, timespan.ClockSkew)
		eviction.Frozen = slices.ContainsFunc(expired, func(e *clientlog.Event) bool {
			return !e.At.IsZero() && overrun.Holds(e.At)
		})
	}
	return evictions
}

func (f evictionFinder) ownedInTables(c *clientlog.Consumer, batch timespan.Span) []evidence.Partition {
	if len(f.offsets.Lag) == 0 || !batch.Overlaps(f.offsets.LagSpan()) {
		return nil
	}
	var owned []evidence.Partition
	for _, s := range f.offsets.Series {
		if slices.ContainsFunc(s.During(batch), func(p lag.Sample) bool { return slices.Contains(c.Members, p.Row().Member()) }) {
			owned = append(owned, s.Partition)
		}
	}
	return owned
}

// matchStrayReturns gives a failed commit that names no consumer, as an exception
// does, to the only member of its process that is away at the time.
func matchStrayReturns(evictions []*Eviction, log *clientlog.Log) {
	stray := lists.Filter(log.History, func(e *clientlog.Event) bool {
		return e.Consumer == nil && e.Is(evidence.CommitFailed)
	})
	for _, e := range stray {
		away := lists.Filter(evictions, func(ev *Eviction) bool {
			return ev.Stream == e.Stream && ev.Return == nil && !ev.At.After(e.At) && ev.SameRunAt(e.At)
		})
		if len(lists.Distinct(away, func(ev *Eviction) string { return ev.Name })) == 1 {
			away[len(away)-1].returnedWith(e)
		}
	}
}

// repeats reports whether e is a further line about an eviction that is already open.
func repeats(open []*Eviction, e *clientlog.Event) bool {
	if len(open) == 0 {
		return false
	}
	last := open[len(open)-1]
	// A folded line stands for many evictions, and so does its companion.
	return e.At.Sub(last.At) < max(sameEviction, min(last.Limit/2, slowestCompanion))
}

// toldByApplication tells an error that librdkafka returned from one that it logged itself, under its client's name.
func toldByApplication(e *clientlog.Event) bool {
	return clients.Of(e.Client).Traits().ReturnsPollTimeout && e.ClientID == ""
}

// showsReturn reports whether an event shows the evicted thread to be back from its batch.
func showsReturn(eviction *Eviction, e *clientlog.Event) bool {
	rejoined, commitFailed := e.Is(evidence.Joined, evidence.Assigned), e.Is(evidence.CommitFailed)
	switch {
	case e.Is(evidence.PollResumed):
		return true
	case !rejoined && !commitFailed && !e.Is(evidence.Lost, evidence.Revoked, evidence.Joining):
		return false
	case clients.Of(e.Client).Traits().AssignsOnOwnThread: // which revokes and commits while the application is away
		applicationCommits := commitFailed && toldByApplication(e) && !toldByApplication(eviction.Event)
		return rejoined || applicationCommits
	case e.Thread != "":
		onPollThread := e.Thread != eviction.Thread && !clientlog.IsBackgroundThread(e.Thread)
		return onPollThread || e.Is(evidence.Joined)
	case e.ClientID != eviction.ClientID:
		return commitFailed // any other line may be another consumer's
	}
	// With no thread names, what the heartbeat thread logs as it leaves must not pass for a return.
	return rejoined || commitFailed || e.At.Sub(eviction.At) > sameEviction
}
