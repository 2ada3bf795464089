package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

var _ = register(Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.BrokerUnavailable,
		Title: "A broker can't be reached",
		What: "The group's coordinator, or the leader of its partitions, is down, frozen or cut off, so the consumers " +
			"can't fetch or commit.",
		How: "A partition has no leader, the Kafka client fails to connect again and again, or its requests time out " +
			"while the controller or the group tool misses the same broker. A broker that is shut down cleanly, or that " +
			"neither leads the group's partitions nor coordinates it, is no cause. A refused connection that the application " +
			"logs is downstream-failure.",
		Do:         "Check that broker, and the path to its advertised address. The consumers recover by themselves.",
		GivesWayTo: causes(diagnosis.SessionTimeout, diagnosis.Stalled, diagnosis.NoConsumers),
	},
	Brings: effects(stopsConsumer, holdsHandler, slowsHandler, blocksSends),
	Shows:  effects(losesBroker),
	Remedy: tuning.NotThePollSettings("a broker can't be reached. Restore it, or the route to it.").AtAnySpeed(),
	Detect: withMetrics(detectBrokerUnavailable, unavailableInMetrics),
})

func detectBrokerUnavailable(g *episode.Episode) Result {
	if len(g.Outages) > 0 {
		var result Result
		for _, outage := range g.Outages {
			result.Findings = append(result.Findings, outageFinding(g, outage))
		}
		return result
	}
	errors := ownErrors(g, evidence.BrokerUnreachable)
	// One hiccup fails every connection at once.
	persistent := clientlog.Occurrences(errors) >= retries && (errors[0].At.IsZero() || clientlog.SpanOf(errors).Duration() > timespan.ClockSkew)
	if len(errors) == 0 {
		errors = lostCoordinators(g)
	}
	if f := stillBehindOneLeader(g, errors); f != nil {
		return found(f, needLog)
	}
	byClients := slices.ContainsFunc(errors, func(e *clientlog.Event) bool { return e.Client != evidence.Broker })
	switch {
	case len(errors) == 0:
		return silentLog(g, "failed connection to a broker")
	case g.Incident == nil, !persistent && longOver(g, errors):
		return cannotTell(needOffsets)
	case !byClients && len(g.Tracks)+len(g.MemberSamples) == 0:
		return toolNeverConnected(g, errors)
	}
	return found(failedConnections(g, errors, persistent), needOffsets)
}

// longOver reports whether the evidence goes on well past the errors, when a client that is cut off would have failed again.
func longOver(g *episode.Episode, errors []*clientlog.Event) bool {
	span := clientlog.SpanOf(errors)
	return span.Known() && g.Span.To.Sub(span.To) > lag.LongestCommitInterval
}

// failedConnections has only the client's word for it.
func failedConnections(g *episode.Episode, errors []*clientlog.Event, persistent bool) *Finding {
	f := &Finding{Step: "A broker can't be reached", Timing: errorTiming(g, errors)}
	for _, e := range errors {
		f.addBroker(e.Broker)
	}
	detail, same := commonDetail(errors)
	name := "a broker" + inBrackets(detail)
	if len(f.Brokers) > 0 {
		name = g.BrokerName(same[0].Broker.Or(f.Brokers[0]))
	}
	if len(f.Brokers) > 1 {
		name += " and " + human.Count(len(f.Brokers)-1, "other")
	}
	f.claim(provesIf(persistent), "The client failed to reach "+name+" "+timesBetween(errors)+".", ends(same)...)
	if f.claimCommitsMove(g) || f.claimRejoinsAmid(g, errors) || f.claimNotNeeded(g, errors) {
		f.Summary = "The client fails to reach " + name + ", but is served by the others."
		return f
	}
	f.claimRecordsInHand(g)
	f.claimStill(showsImpact, g, g.Tracks)
	f.Summary = "The consumers can't reach " + name + ", so they can't fetch or commit. The application is not at fault."
	f.adviseOnBroker(g, name)
	return f
}

// claimRecordsInHand contradicts where the consumers are held up by their handler, and not by the cluster.
func (f *Finding) claimRecordsInHand(g *episode.Episode) {
	if busy := handlerStacks(g); len(busy) > 1 && len(busy) == len(stacks.Of(g.ThreadsOf(g.Lagging))) {
		f.claim(contradicts, "Every stack has the consumer in its handler, with records in hand, and not waiting "+
			"to fetch or commit.",
			busy[0].Quote())
	}
}

func (f *Finding) adviseOnBroker(g *episode.Episode, name string) {
	f.adviseCommand(diagnosis.Mitigate, "Check that "+strings.Replace(name, "a broker", "the broker", 1)+
		" is up, and can be reached at its advertised address from the consumers' hosts. Restart it if it hangs.",
		kafkaTool(g, "topics", "--describe --unavailable-partitions"))
	f.advise(diagnosis.Prevent, "Replicate the topic and __consumer_offsets over at least three brokers.")
}

// claimNotNeeded contradicts where the errors are about brokers that lead none of the group's partitions, nor coordinate it.
func (f *Finding) claimNotNeeded(g *episode.Episode, errors []*clientlog.Event) bool {
	needed := func(e *clientlog.Event) bool { return !e.Broker.Known || g.Serves(e.Broker.Value, g.Tracks, e.At) }
	if slices.ContainsFunc(errors, needed) {
		return false
	}
	leader, _ := g.LeaderAt(g.Tracks[0].Series, errors[0].At)
	f.claim(contradicts, "Other brokers lead the group's partitions.", leader.Quote)
	return true
}

// stillBehindOneLeader is for a broker that answers the group tool and the controller, and not the consumers.
func stillBehindOneLeader(g *episode.Episode, errors []*clientlog.Event) *Finding {
	if len(g.Frozen) == 0 || len(g.Losing) > 0 {
		return nil
	}
	split, follows := splitByLeader(g, g.Tracks)
	if !follows {
		return nil
	}
	name := g.BrokerName(split.Broker)
	f := &Finding{Step: "Nothing comes from " + name}
	f.Brokers = []int32{split.Broker}
	f.addPartitions(lag.Partitions(split.led)...)
	f.timeByOffsets(g, split.led)
	f.events = lists.Filter(errors, func(e *clientlog.Event) bool { return e.Broker == evidence.Known(split.Broker) })
	if len(f.events) > 0 {
		f.claim(proves, "The client failed to reach "+name+" "+timesBetween(f.events)+".", ends(f.events)...)
	}
	f.claimLeader(supports, g, split)
	// One partition may stand still for a record's sake, in every group that reads it.
	spread := len(split.led) > 1 && len(split.controls(memberOf)) > 0
	if len(f.events) == 0 && !spread {
		return nil
	}
	f.claimPeersLag(provesIf(spread), g, split.Broker)
	f.claimStill(showsImpact, g, split.led)
	f.Summary = fmt.Sprintf("The consumers get nothing from %s, which leads %s. They keep up with the other brokers.",
		name, trackNames(split.led))
	f.adviseOnBroker(g, name)
	return f
}

// lostCoordinators says nothing of a client that was frozen or evicted, as that loses its coordinator too.
func lostCoordinators(g *episode.Episode) []*clientlog.Event {
	joins := g.EventsOf(evidence.Joined, evidence.Assigned)
	lost := lists.Filter(g.EventsOf(evidence.CoordinatorLost), func(e *clientlog.Event) bool {
		rejoined := slices.ContainsFunc(joins, func(join *clientlog.Event) bool { return join.At.After(e.End()) })
		return !rejoined && !handedOver(g, e)
	})
	dropped := len(g.Evictions) > 0 || g.Logged(evidence.SessionExpired, evidence.MemberRejected, evidence.CommitFailed)
	if dropped || clientlog.Occurrences(lost) < 2 {
		return nil
	}
	return lost
}

// handedOver reports whether another broker took a lost coordinator's place at once, as in an orderly shutdown.
func handedOver(g *episode.Episode, lost *clientlog.Event) bool {
	around := lost.Span().Widen(timespan.ClockSkew, promptly)
	named := lists.Filter(g.EventsOf(evidence.CoordinatorLost, evidence.CoordinatorFound), func(e *clientlog.Event) bool {
		return e.Broker.Known && around.Overlaps(e.Span())
	})
	return slices.ContainsFunc(named, func(e *clientlog.Event) bool {
		return e.Is(evidence.CoordinatorFound) && e.Broker != named[0].Broker
	})
}

// claimRejoinsAmid shows that evicted members do reach the cluster, as they would with a stale address in their list.
func (f *Finding) claimRejoinsAmid(g *episode.Episode, errors []*clientlog.Event) bool {
	outage := clientlog.SpanOf(errors)
	middle := outage.Widen(-outage.Duration()/4, -outage.Duration()/4)
	for _, join := range g.EventsOf(evidence.Joined) {
		if len(g.Evictions) > 0 && outage.Known() && middle.Holds(join.At) {
			f.claim(contradicts, "A member rejoined its group amid those errors.", join.Quote())
			return true
		}
	}
	return false
}

// toolNeverConnected is for a group tool that only ever timed out, as it also does on a mistyped address.
func toolNeverConnected(g *episode.Episode, errors []*clientlog.Event) Result {
	f := &Finding{Step: "The group tool can't reach the cluster", Timing: errorTiming(g, errors)}
	f.claim(supports, "The group tool gave up "+timesBetween(errors)+", and never got an answer.", ends(errors)...)
	f.Summary = "The group tool can't reach the cluster."
	f.Unknown = "A broker may be down, or the tool may have been given a wrong address or no credentials."
	f.advise(diagnosis.Mitigate, "Check the tool's --bootstrap-server and --command-config, then that the brokers are up.")
	return found(f, needLog)
}
