package rules

import (
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

var _ = register(Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.BrokerUnavailable,
		Title: "A broker can't be reached",
		What:  "The group's coordinator, or the leader of its partitions, is down or cut off, so the consumers can't fetch or commit.",
		How: "The Kafka client itself fails to connect, again and again, or a partition has no leader. " +
			"A refused connection that the application logs is downstream-failure, and a single disconnect is routine.",
		Do:         "Check that broker, and the path to its advertised address. The consumers recover by themselves.",
		GivesWayTo: causes(diagnosis.SessionTimeout, diagnosis.Stalled, diagnosis.NoConsumers),
	},
	Brings: effects(stopsConsumer, holdsHandler, slowsHandler, blocksSends),
	Shows:  effects(losesBroker),
	Remedy: tuning.NotThePollSettings("a broker can't be reached. Restore it, or the route to it.").AtAnySpeed(),
	Detect: detectBrokerUnavailable,
})

func detectBrokerUnavailable(g *episode.Episode) Result {
	errors, leaderless := ownErrors(g, evidence.BrokerUnreachable), g.TracksWhere(g.Leaderless)
	persistent := clientlog.Occurrences(errors) >= retries
	if len(errors) == 0 {
		errors = lostCoordinators(g)
	}
	byClients := slices.ContainsFunc(errors, func(e *clientlog.Event) bool { return e.Client != evidence.Broker })
	switch {
	case len(leaderless) > 0:
	case len(errors) == 0:
		return silentLog(g, "failed connection to a broker")
	case g.Incident == nil:
		return cannotTell(needOffsets)
	case !byClients && len(g.Tracks)+len(g.MemberSamples) == 0:
		return toolNeverConnected(g, errors)
	}
	f := &Finding{Step: "A broker can't be reached"}
	broker, same := commonDetail(errors)
	if all := lists.Distinct(errors, func(e *clientlog.Event) string { return e.Detail }); len(all) > 1 && broker != "" {
		broker += " and " + human.Count(len(all)-1, "other")
	}
	if len(errors) > 0 {
		f.Timing = errorTiming(g, errors)
		f.claim(provesIf(persistent), "The client failed to reach a broker "+timesBetween(errors)+inBrackets(broker)+".", ends(same)...)
	}
	if len(leaderless) > 0 {
		f.Timing = seenAt(leaderless[0].Last.At)
		f.addPartitions(lag.Partitions(leaderless)...)
		f.claim(proves, "There is no leader for "+trackNames(leaderless)+".", leaderless[0].Last.Quote())
	} else if f.claimCommitsMove(g) || f.claimRejoinsAmid(g, errors) {
		f.Summary = "The client fails to reach a broker" + inBrackets(broker) + ", but is served by the others."
		return found(f)
	}
	if busy := handlerStacks(g); len(leaderless) == 0 && len(busy) > 1 && len(busy) == len(stacks.Of(g.ThreadsOf(g.Lagging))) {
		f.claim(contradicts, "Every stack has the consumer in its handler, with records in hand, and not waiting to fetch or commit.", busy[0].Quote())
	}
	f.claimStill(showsImpact, g, g.Tracks)
	f.Summary = "The consumers can't reach a Kafka broker" + inBrackets(broker) +
		", so they can't fetch or commit. The application is not at fault."
	f.adviseCommand(diagnosis.Mitigate, "Check that the broker is up, and reachable at its advertised address from the consumers' hosts.",
		"kafka-topics.sh --bootstrap-server BROKER:9092 --describe --unavailable-partitions")
	f.advise(diagnosis.Prevent, "Replicate the topic and __consumer_offsets over at least three brokers.")
	return found(f)
}

// lostCoordinators says nothing of a client that was frozen or evicted, as that loses its coordinator too.
func lostCoordinators(g *episode.Episode) []*clientlog.Event {
	joins := g.EventsOf(evidence.Joined, evidence.Assigned)
	lost := lists.Filter(g.EventsOf(evidence.CoordinatorLost), func(e *clientlog.Event) bool {
		return !slices.ContainsFunc(joins, func(join *clientlog.Event) bool { return join.At.After(e.End()) })
	})
	dropped := len(g.Evictions) > 0 || g.Logged(evidence.SessionExpired, evidence.MemberRejected, evidence.CommitFailed)
	if dropped || clientlog.Occurrences(lost) < 2 {
		return nil
	}
	return lost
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
