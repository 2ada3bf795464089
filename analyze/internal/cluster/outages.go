package cluster

import (
	"cmp"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

const (
	// requestTimeout is how long a client waits, by default, before it logs that a broker does not answer.
	requestTimeout = 30 * time.Second
	// brokerSession is how long a controller waits, by default, before it fences a broker.
	brokerSession = 9 * time.Second
	// sameOutage is the longest time between two signs of one outage, or from a shutdown to the fencing that follows it.
	sameOutage = 2 * time.Minute
	// shortestHoldUp is longer than it takes to move a leader or a coordinator in good order.
	shortestHoldUp = 20 * time.Second
)

// Outage is a time in which a broker that a group needs did not answer, by the word of more than the group's client.
// A client that is frozen or cut off logs the same as one whose broker is.
type Outage struct {
	Broker evidence.Maybe[int32] // unknown if only tables tell of it
	// Span reaches from when the broker probably fell silent to the last sign of it.
	timespan.Span
	// Over is when the group was served again, by this broker or another; zero if that was not seen.
	Over time.Time
	// Lasts means that partitions are still without a leader.
	Lasts bool

	Led         []evidence.Partition // of the group's
	LedQuote    cite.Quote
	Coordinated bool

	Failures     []*clientlog.Event // the client's
	ToolTimeouts []*clientlog.Event // the group tool's
	Leaderless   []Leaderless
	// Fenced and Returned are the controller's lines, and Successor the client's on a new coordinator. Each may be nil.
	Fenced, Returned, Successor *clientlog.Event
}

// FindOutages joins the signs of each broker's absence. The changes are the controller's lines.
func (l *Layout) FindOutages(changes []evidence.Event, trends *lag.Trends) []*Outage {
	var controller []*clientlog.Event
	for _, e := range changes {
		controller = append(controller, &clientlog.Event{Event: e})
	}
	slices.SortStableFunc(controller, clientlog.InOrder)
	outages := l.withLeaderless(runsOfSigns(append(l.clientFailures(), unplannedFencings(controller)...)), trends)
	for _, o := range outages {
		l.findDuties(o, trends)
		l.findWitnesses(o, controller)
		o.findEnd(trends)
	}
	if len(outages)+len(controller) == 0 {
		return l.seenByToolAlone(trends)
	}
	return lists.Filter(outages, func(o *Outage) bool { return l.isWitnessed(o, trends) })
}

// seenByToolAlone finds the times at which the group tool gave up, and the group was behind when it next answered.
func (l *Layout) seenByToolAlone(trends *lag.Trends) []*Outage {
	timeouts := lists.Filter(l.log.History, isToolTimeout)
	if len(timeouts) == 0 {
		return nil
	}
	var lags []int64
	for _, total := range trends.Lag {
		lags = append(lags, total.Lag)
	}
	ordinary := max(lag.StandOut*lists.Median(lags), int64(lag.SmallLag*len(trends.Tracks)))
	var outages []*Outage
	for i := 1; i < len(trends.Lag); i++ {
		before, after := trends.Lag[i-1], trends.Lag[i]
		gap := timespan.Of(before.At, after.At)
		if gap.Duration() < shortestHoldUp || before.Lag > ordinary || after.Lag <= ordinary {
			continue
		}
		within := lists.Filter(timeouts, func(e *clientlog.Event) bool { return !e.At.IsZero() && gap.Holds(e.At) })
		if len(within) > 0 {
			outages = append(outages, &Outage{Span: timespan.Of(within[0].At, after.At), Over: after.At, ToolTimeouts: within})
		}
	}
	return outages
}

func isToolTimeout(e *clientlog.Event) bool {
	return e.Is(evidence.BrokerUnreachable) && e.Client == evidence.Broker
}

// clientFailures leaves out a coordinator that answers with an error, as one does when another broker is away.
func (l *Layout) clientFailures() []*clientlog.Event {
	silent := map[evidence.Origin]bool{}
	for _, e := range clientlog.OfKind(l.log.History, evidence.SessionExpired) {
		silent[e.Origin] = true
	}
	return lists.Filter(l.log.History, func(e *clientlog.Event) bool {
		unanswered := e.Is(evidence.BrokerUnreachable) || e.Is(evidence.CoordinatorLost) && silent[e.Origin]
		return unanswered && e.Broker.Known && !e.At.IsZero()
	})
}

// wasSilence tells a broker that hangs from one that refuses connections, as it does during any restart.
func wasSilence(e *clientlog.Event) bool {
	return e.Reason == evidence.TimedOut || e.Is(evidence.CoordinatorLost)
}

// unplannedFencings leaves out those that end a controlled shutdown.
func unplannedFencings(controller []*clientlog.Event) []*clientlog.Event {
	var fencings []*clientlog.Event
	latest := map[evidence.Maybe[int32]]*clientlog.Event{}
	for _, e := range controller {
		before := latest[e.Broker]
		planned := before != nil && before.Is(evidence.BrokerStopping)
		if e.Is(evidence.BrokerFenced) && e.Broker.Known && !e.At.IsZero() && !planned {
			fencings = append(fencings, e)
		}
		latest[e.Broker] = e
	}
	return fencings
}

func runsOfSigns(signs []*clientlog.Event) []*Outage {
	slices.SortStableFunc(signs, clientlog.InOrder)
	var outages []*Outage
	latest := map[int32]*Outage{}
	for _, e := range signs {
		o := latest[e.Broker.Value]
		if o == nil || e.At.Sub(o.To) > sameOutage {
			o = &Outage{Broker: e.Broker}
			outages, latest[e.Broker.Value] = append(outages, o), o
		}
		o.Span = o.With(e.At).With(e.End())
		switch {
		case e.Is(evidence.BrokerFenced):
			o.Fenced, o.Span = cmp.Or(o.Fenced, e), o.With(e.At.Add(-brokerSession))
		case wasSilence(e):
			o.Failures, o.Span = append(o.Failures, e), o.With(e.At.Add(-requestTimeout))
		default:
			o.Failures = append(o.Failures, e)
		}
	}
	return outages
}

// withLeaderless gives each partition without a leader to the outage of the broker that led it, or to one of its own.
func (l *Layout) withLeaderless(outages []*Outage, trends *lag.Trends) []*Outage {
	for _, p := range l.findLeaderless(trends) {
		var its *Outage
		for _, o := range outages {
			sameBroker := !p.Broker.Known || p.Broker == o.Broker
			if sameBroker && (p.Lasts || o.Widen(sameOutage, sameOutage).Overlaps(p.Span)) {
				its = o
			}
		}
		if its == nil && !p.Stated {
			continue
		}
		if its == nil {
			its = &Outage{Broker: p.Broker}
			outages = append(outages, its)
		}
		its.Leaderless, its.Lasts = append(its.Leaderless, p), its.Lasts || p.Lasts
		its.Span = its.With(p.From).With(p.To)
	}
	return outages
}

func (l *Layout) findDuties(o *Outage, trends *lag.Trends) {
	for _, p := range o.Leaderless {
		o.Led = append(o.Led, p.Partition)
	}
	if !o.Broker.Known {
		return
	}
	for _, track := range trends.Tracks {
		if leader, known := l.leaderBefore(track.Series, o.From); known && leader.Broker == o.Broker.Value {
			o.Led, o.LedQuote = append(o.Led, track.Partition), leader.Quote
		}
	}
	slices.SortFunc(o.Led, evidence.Partition.Compare)
	o.Led = slices.Compact(o.Led)
	o.Coordinated = l.coordinatorBefore(o.From) == o.Broker
}

// Serves reports whether the group may have needed a broker at a time. It did not if all its leaders are known to be
// others, and its coordinator is not known to be this one: a client also asks any broker for metadata.
func (l *Layout) Serves(broker int32, tracks []*lag.Track, at time.Time) bool {
	mayLead := func(t *lag.Track) bool {
		leader, known := l.leaderBefore(t.Series, at)
		return !known || leader.Broker == broker
	}
	return len(tracks) == 0 || l.coordinatorBefore(at) == evidence.Known(broker) || slices.ContainsFunc(tracks, mayLead)
}

func (l *Layout) findWitnesses(o *Outage, controller []*clientlog.Event) {
	during := o.Widen(timespan.ClockSkew, requestTimeout)
	for _, e := range l.log.History {
		switch {
		case !during.Overlaps(e.Span()):
		case isToolTimeout(e):
			o.ToolTimeouts = append(o.ToolTimeouts, e)
		case e.Is(evidence.CoordinatorFound) && o.Coordinated && e.Broker.Known && e.Broker != o.Broker:
			o.Successor = cmp.Or(o.Successor, e)
		}
	}
	for _, e := range controller {
		if o.Fenced != nil && e.Is(evidence.BrokerReturned) && e.Broker == o.Broker && e.At.After(o.Fenced.At) {
			o.Returned = cmp.Or(o.Returned, e)
		}
	}
}

// findEnd goes by a new coordinator if that was the broker's only duty, and else by the commits.
func (o *Outage) findEnd(trends *lag.Trends) {
	if o.Lasts {
		return
	}
	if o.Successor != nil && len(o.Led) == 0 {
		o.Over = o.Successor.At
		return
	}
	for _, track := range o.concerned(trends) {
		resumed := nextCommit(track, o.To)
		if resumed.IsZero() && track.Now != lag.CaughtUp {
			o.Over = time.Time{}
			return
		}
		o.Over = timespan.Later(o.Over, resumed)
	}
}

// concerned returns the partitions that the broker led, or all if it was the coordinator or its duties are not known.
func (o *Outage) concerned(trends *lag.Trends) []*lag.Track {
	return trends.TracksWhere(func(t *lag.Track) bool {
		return o.Coordinated || len(o.Led) == 0 || slices.Contains(o.Led, t.Partition)
	})
}

func nextCommit(t *lag.Track, after time.Time) time.Time {
	for i := 1; i < len(t.Samples); i++ {
		if p := t.Samples[i]; p.At().After(after) && p.Committed() != t.Samples[i-1].Committed() {
			return p.At()
		}
	}
	return time.Time{}
}

func (l *Layout) isWitnessed(o *Outage, trends *lag.Trends) bool {
	hadDuties, timedOut := o.Coordinated || len(o.Led) > 0, slices.ContainsFunc(o.Failures, wasSilence)
	toolHung := len(o.ToolTimeouts) > 0 || o.samplesBreakOff(trends)
	switch {
	case len(o.Leaderless) > 0:
		return true
	case !l.Serves(o.Broker.Value, trends.Tracks, o.From):
		return false
	case o.Fenced != nil:
		return timedOut || hadDuties && (toolHung || o.commitsStop(trends))
	}
	return timedOut && (toolHung || o.Successor != nil && o.commitsStop(trends))
}

// samplesBreakOff reports whether offsets that were read at a steady pace were not for a while, as the tool waited too.
func (o *Outage) samplesBreakOff(trends *lag.Trends) bool {
	var gaps []time.Duration
	var longest time.Duration
	for i := 1; i < len(trends.Lag); i++ {
		gap := timespan.Of(trends.Lag[i-1].At, trends.Lag[i].At)
		if gaps = append(gaps, gap.Duration()); gap.Overlaps(o.Span) {
			longest = max(longest, gap.Duration())
		}
	}
	usual := lists.Median(gaps)
	return longest >= max(shortestHoldUp, 2*usual) && longest <= o.Duration()+usual+requestTimeout
}

func (o *Outage) commitsStop(trends *lag.Trends) bool {
	return slices.ContainsFunc(o.concerned(trends), func(t *lag.Track) bool {
		_, found := t.Phase(o.Span, lag.Frozen, lag.Paused, lag.Rising)
		return found
	})
}
