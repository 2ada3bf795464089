package rules

import (
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/membership"
	"github.com/lagmortem/lagmortem/analyze/internal/timespan"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

var brokerUnavailable = Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.BrokerUnavailable,
		Title: "A broker can't be reached",
		What:  "The group's coordinator, or the leader of its partitions, is down or cut off, so the consumers can't fetch or commit.",
		How: "The Kafka client itself fails to connect, again and again, or a partition has no leader. " +
			"A refused connection that the application logs is downstream-failure, and a single disconnect is routine.",
		Do:         "Check that broker, and the path to its advertised address. The consumers recover by themselves.",
		GivesWayTo: causes(diagnosis.SessionTimeout, diagnosis.Stalled, diagnosis.NoConsumers),
	},
	Explains: haltsAnd(diagnosis.SessionTimeout, diagnosis.PollTimeout, diagnosis.SlowProcessing, diagnosis.StuckHandler,
		diagnosis.ConsumerDied, diagnosis.FetchStarved),
	Judge: judgeBrokerUnavailable,
}

func judgeBrokerUnavailable(g *episode.Episode) Outcome {
	errors := g.EventsOf(evidence.BrokerUnreachable)
	leaderless := g.TracksWhere(g.Leaderless)
	// A frozen or evicted client loses its coordinator too.
	lost := g.EventsOf(evidence.CoordinatorLost)
	dropped := len(g.Evictions) > 0 || g.Logged(evidence.SessionExpired, evidence.MemberRejected, evidence.CommitFailed)
	onlyCoordinator := len(errors) == 0 && clientlog.Occurrences(lost) >= 2 && !dropped
	if onlyCoordinator {
		errors = lost
	}
	if len(errors) == 0 && len(leaderless) == 0 {
		return silentLog(g, "failed connection to a broker")
	}
	if g.Incident == nil && len(leaderless) == 0 {
		return cannotTell(needOffsets)
	}
	byClients := lists.Filter(errors, func(e *clientlog.Event) bool { return e.Client != evidence.Broker })
	if len(byClients)+len(leaderless) == 0 && len(g.Tracks)+len(g.MemberSamples) == 0 {
		return toolNeverConnected(errors)
	}
	persistent := clientlog.Occurrences(errors) >= retries && !onlyCoordinator
	f := Finding{Confidence: likelyIf(persistent || len(leaderless) > 0), Step: "A broker can't be reached"}
	broker, same := commonDetail(errors)
	if all := lists.Distinct(errors, func(e *clientlog.Event) string { return e.Detail }); len(all) > 1 && broker != "" {
		broker += " and " + human.Count(len(all)-1, "other")
	}
	if len(errors) > 0 {
		f.claim("The client failed to reach a broker "+timesBetween(errors)+inBrackets(broker)+".", ends(same)...)
	}
	if len(leaderless) > 0 {
		f.addPartitions(lag.Partitions(leaderless)...)
		f.claim("There is no leader for "+trackNames(leaderless)+".", leaderless[0].Last.Quote())
	}
	if len(leaderless) == 0 && servedMeanwhile(g, errors) {
		f.Role = diagnosis.Risk
		f.Summary = "The client fails to reach a broker" + inBrackets(broker) +
			", but that does not explain the lag: the consumers were served meanwhile."
		return found(f)
	}
	f.claimStill(g, g.Tracks)
	f.Summary = "The consumers can't reach a Kafka broker" + inBrackets(broker) + ", so they can't fetch or commit. The application is not at fault."
	f.adviseCommand(diagnosis.Mitigate, "Check that the broker is up, and reachable at its advertised address from the consumers' hosts.",
		"kafka-topics.sh --bootstrap-server BROKER:9092 --describe --unavailable-partitions")
	f.advise(diagnosis.Prevent, "Replicate the topic and __consumer_offsets over at least three brokers.")
	return f.corroborated()
}

// toolNeverConnected is for a group tool that only ever timed out, as it also does on a mistyped address.
func toolNeverConnected(errors []*clientlog.Event) Outcome {
	f := Finding{Confidence: diagnosis.Possible, Step: "The group tool can't reach the cluster"}
	f.claim("The group tool gave up "+timesBetween(errors)+", and never got an answer.", ends(errors)...)
	f.Summary = "The group tool can't reach the cluster."
	f.Unknown = "A broker may be down, or the tool may have been given a wrong address or no credentials."
	f.advise(diagnosis.Mitigate, "Check the tool's --bootstrap-server and --command-config, then that the brokers are up.")
	return Outcome{Finding: &f, Needs: []Need{needLog}}
}

// servedMeanwhile spots the noise of a stale address: the errors go on while
// the group commits or joins, or they are a moment in a long episode.
func servedMeanwhile(g *episode.Episode, errors []*clientlog.Event) bool {
	outage := clientlog.SpanOf(errors)
	if !outage.Known() {
		return false
	}
	stopped := slices.ContainsFunc(g.Still, func(t *lag.Track) bool {
		phase, _ := g.StillPhase(t)
		return phase.Span().Overlaps(outage)
	})
	inside := timespan.Span{From: outage.From.Add(outage.Duration() / 4), To: outage.To.Add(-outage.Duration() / 4)}
	committed := lag.CommitRate(g.Tracks, inside).Value > 0 && !stopped
	evictedElsewhen := slices.ContainsFunc(g.Evictions, func(e *membership.Eviction) bool {
		return !e.Batch().Widen(timespan.ClockSkew, timespan.ClockSkew).Overlaps(outage)
	})
	joined := slices.ContainsFunc(g.EventsOf(evidence.Joined), func(e *clientlog.Event) bool { return inside.Holds(e.At) })
	return committed || losesGroundApartFrom(g, outage) || evictedElsewhen || len(g.Evictions) > 0 && joined
}
