package timeline

import (
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/membership"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/plaintext"
)

// told lists the events that a timeline tells. WHO stands for the consumer.
var told = []struct {
	kind    evidence.EventKind
	text    string
	trouble bool
	detail  bool // the first event's own words are added
}{
	{kind: evidence.Closed, text: "WHO shuts down."},
	{kind: evidence.ConsumerRestarted, text: "WHO is restarted by its container."},
	{kind: evidence.CoordinatorLost, text: "WHO loses the group's coordinator."},
	{kind: evidence.RecordSkipped, text: "WHO gives up on a record and skips it.", trouble: true},
	{kind: evidence.CommitFailed, text: "WHO can't commit, as it is no longer in the group.", trouble: true},
	{kind: evidence.SessionExpired, text: "WHO misses its heartbeats for a whole session timeout.", trouble: true},
	{kind: evidence.MemberRejected, text: "WHO is no longer known to the broker.", trouble: true},
	{kind: evidence.MissedRebalance, text: "WHO is dropped for not rejoining in time.", trouble: true},
	{kind: evidence.InstanceFenced, text: "WHO is fenced: another process has its group.instance.id.", trouble: true},
	{kind: evidence.OutOfRange, text: "WHO asks for an offset that the broker does not have.", trouble: true},
	{kind: evidence.UnstableOffsets, text: "WHO waits for offsets that an open transaction holds.", trouble: true},
	{kind: evidence.Throttled, text: "WHO is throttled by a broker's quota.", trouble: true},
	{kind: evidence.BackPressure, text: "WHO fetches faster than its handler works.", trouble: true},
	{kind: evidence.BadRecord, text: "WHO can't read a record.", trouble: true, detail: true},
	{kind: evidence.HandlerFailed, text: "WHO fails in its handler.", trouble: true, detail: true},
	{kind: evidence.DownstreamError, text: "WHO gets an error from a service that it calls.", trouble: true, detail: true},
	{kind: evidence.BrokerUnreachable, text: "WHO can't reach a broker.", trouble: true, detail: true},
	{kind: evidence.AccessDenied, text: "WHO is refused access.", trouble: true, detail: true},
	{kind: evidence.OutOfMemory, text: "WHO runs out of memory.", trouble: true, detail: true},
	{kind: evidence.ConsumerDied, text: "WHO stops on an error.", trouble: true, detail: true},
}

const (
	someone = "A consumer"
	// mostEvicted is how many members are named as they fall.
	mostEvicted  = 8
	detailLength = 120
)

func fromEvent(e *clientlog.Event, text string, trouble bool) diagnosis.Moment {
	m := moment(e.At, text, trouble, e.Quote())
	if m.Count = e.Times(); e.End().After(e.At) {
		m.Until = new(e.End())
	}
	return m
}

// who names the consumer that all the events are about, if there is just one.
func who(events []*clientlog.Event) string {
	consumer := events[0].Consumer
	if !consumer.Named() || slices.ContainsFunc(events, func(e *clientlog.Event) bool { return e.Consumer != consumer }) {
		return someone
	}
	return consumer.Name
}

func events(g *episode.Episode) []diagnosis.Moment {
	var moments []diagnosis.Moment
	for _, kind := range told {
		all := oneSide(g.EventsOf(kind.kind))
		if len(all) == 0 {
			continue
		}
		text := strings.Replace(kind.text, "WHO", who(all), 1)
		if kind.detail && all[0].Detail != "" {
			text = strings.TrimSuffix(text, ".") + ": " + plaintext.Clip(all[0].Detail, detailLength)
		}
		// A client and its application often both log one failure.
		previous := map[*clientlog.Consumer]time.Time{}
		for _, e := range all {
			if e.Count > 1 || e.At.Sub(previous[e.Consumer]) > sameFailure(e) {
				moments = append(moments, fromEvent(e, text, kind.trouble))
			}
			previous[e.Consumer] = e.At
		}
	}
	return fold(slices.Concat(starts(g), moments, rebalances(g)))
}

// oneSide keeps the broker's lines or the clients', whichever tell more, as both may log one event.
func oneSide(events []*clientlog.Event) []*clientlog.Event {
	brokers := lists.Filter(events, func(e *clientlog.Event) bool { return e.Client == evidence.Broker })
	clients := lists.Filter(events, func(e *clientlog.Event) bool { return e.Client != evidence.Broker })
	if clientlog.Occurrences(brokers) > clientlog.Occurrences(clients) {
		return brokers
	}
	return clients
}

// sameFailure is how close two lines must be to tell of one event. Only a retry can follow at once.
func sameFailure(e *clientlog.Event) time.Duration {
	if e.Is(evidence.HandlerFailed, evidence.BadRecord, evidence.DownstreamError) {
		return 50 * time.Millisecond
	}
	return time.Second
}

// starts tells consumers that start together as one moment.
func starts(g *episode.Episode) []diagnosis.Moment {
	var moments []diagnosis.Moment
	all := g.EventsOf(evidence.Subscribed)
	for len(all) > 0 {
		end := 1
		for end < len(all) && all[end].At.Sub(all[0].At) <= together {
			end++
		}
		again := ""
		if c := all[0].Consumer; c != nil && len(c.Starts) > 0 && all[0].At.Sub(c.Starts[0]) > together {
			again = " again"
		}
		text := who(all[:end]) + " starts" + again + "."
		if count := len(lists.Distinct(all[:end], consumerName)); count > 1 {
			text = human.Count(count, "consumer") + " start" + again + "."
		}
		moments, all = append(moments, fromEvent(all[0], text, false)), all[end:]
	}
	return moments
}

func consumerName(e *clientlog.Event) string {
	if e.Consumer == nil {
		return ""
	}
	return e.Consumer.Name
}

// rebalances tells those of the episode, and counts a generation once however many members log it.
func rebalances(g *episode.Episode) []diagnosis.Moment {
	var moments []diagnosis.Moment
	var previous *clientlog.Event
	generations := map[evidence.Maybe[int]]bool{}
	for _, e := range g.EventsOf(evidence.Joined, evidence.GroupStabilized) {
		same := generations[e.Generation]
		if !e.Generation.Known {
			same = previous != nil && e.At.Sub(previous.At) <= together
		}
		if !same && !e.End().Before(g.Window().From) {
			moments = append(moments, fromEvent(e, "The group rebalances.", false))
		}
		previous, generations[e.Generation] = e, true
	}
	return moments
}

// evictions names each member that falls, while they are few.
func evictions(g *episode.Episode) []diagnosis.Moment {
	named := len(lists.Distinct(g.Evictions, func(e *membership.Eviction) string { return e.Name })) <= mostEvicted
	var moments, returns []diagnosis.Moment
	for _, e := range g.Evictions {
		name, owned := someone, ""
		if named && e.Consumer.Named() {
			name = e.Name
		}
		if named && e.Return == nil && len(e.Partitions) > 0 {
			owned = " It owned " + partitionList(e.Partitions) + "."
		}
		moments = append(moments, fromEvent(e.Event, name+" is evicted after "+g.Settings.LimitWords(e.Limit)+" without a poll."+owned, true))
		if e.Return != nil {
			returns = append(returns, fromEvent(e.Return, "An evicted consumer comes back from its batch.", false))
		}
	}
	slices.SortStableFunc(returns, func(a, b diagnosis.Moment) int { return a.At.Compare(b.At) })
	return fold(append(moments, returns...))
}

func partitionList(partitions []evidence.Partition) string {
	return human.List(lag.Names(partitions))
}
