package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/charts"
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
		Cause: diagnosis.ProducerBlocked,
		Title: "The handler's own sends do not complete",
		What: "The handler writes to another topic, and waits: that topic has too few in-sync replicas or no leader, or the " +
			"producer's buffer is full. The topics that the group reads are fine.",
		How: "The producer logs NOT_ENOUGH_REPLICAS, expired records or an exhausted buffer from when the commits stopped, or " +
			"dumps show the handler inside the producer.",
		Do:         "Bring back the broker that the output topic lacks. The consumers then go on by themselves.",
		GivesWayTo: causes(diagnosis.DownstreamFailure, diagnosis.StuckHandler, diagnosis.BrokerUnavailable),
	},
	Brings: effects(failsRecords, holdsHandler, slowsHandler, stopsConsumer),
	Shows:  effects(blocksSends),
	Remedy: tuning.WontFix("the handler waits for its own sends at any batch size. Restore the topic that it writes to.").AtAnySpeed(),
	Charts: []charts.ID{charts.Threads},
	Detect: detectProducerBlocked,
})

// sendFault is what a producer's error says of the topic that it writes to.
type sendFault struct {
	reason evidence.Reason
	words  string
	// answered means that a broker gave this reply, so the cluster is up.
	answered bool
}

// sendFaults has each cause before its consequences: a buffer fills and records expire whatever holds the sends.
var sendFaults = []sendFault{
	{evidence.NotEnoughReplicas, "it has fewer in-sync replicas than min.insync.replicas (NOT_ENOUGH_REPLICAS)", true},
	{evidence.NoLeader, "it has no leader, or does not exist", false},
	{evidence.BufferFull, "the producer's buffer is full", false},
	{evidence.RecordsExpired, "its records expire unsent", false},
	{evidence.TimedOut, "its requests time out", false},
	{evidence.Unreachable, "its leader can't be reached", false},
}

func detectProducerBlocked(g *episode.Episode) Result {
	errors := lists.Filter(g.EventsOf(evidence.ProducerFailed), func(e *clientlog.Event) bool {
		return !e.ServesOthers() && e.Reason != evidence.RecordTooLarge // that is one record's fault
	})
	lagging := laggingWhere(g, errors, evidence.OnKafkaProducer)
	busy := handlerStacksOf(g, lagging)
	waiting := waitingOn(busy, evidence.OnKafkaProducer)
	seenWaiting := len(waiting) > 1 && 2*len(waiting) >= len(busy)
	// A handler that waits for a send's future has no frame of the producer on its stack.
	onFutures := lists.Filter(busy, func(s stacks.Stack) bool { return s.Wait == stacks.Parked && s.WaitsOn().Kind == "" })
	switch {
	case len(errors) == 0 && !seenWaiting:
		return silentLog(g, "failed send")
	case !inTrouble(g):
		return cannotTell(needOffsets)
	case len(busy) > 1 && len(waiting)+len(onFutures) == 0:
		return ruledOut(fmt.Sprintf("The handler is %s, not on a send.", cmp.Or(waitWords(busy), "at other work")))
	}

	f := &Finding{Step: "The handler's sends do not complete"}
	f.timeByOffsets(g, lagging)
	f.WaitsOn.Kind = evidence.OnKafkaProducer
	reason := ""
	if len(errors) > 0 {
		reason = f.claimFailedSends(g, errors)
	}
	if seenWaiting {
		f.claimWaiting(provesIf(len(g.Still) > 0), waiting, busy)
	} else if len(errors) > 0 {
		f.claimWaiting(supports, onFutures, busy)
	}
	f.addPartitions(lag.Partitions(lagging)...)
	f.claimLag(g, lagging)
	topic, brokers := cmp.Or(f.WaitsOn.Name, "its output topic"), brokerWords(f.Brokers)
	f.Summary = "The handler" + f.inFrame() + " can't write to " + topic + prefixed(": ", reason) +
		prefixed(". It lacks ", brokers) + ". The records that it reads are not at fault."
	f.adviseCommand(diagnosis.Mitigate, "Bring back "+cmp.Or(brokers, "the broker that "+topic+" lacks")+
		"; the consumers then go on by themselves. This shows the topic's leaders and in-sync replicas.",
		describeTopic(g, f.WaitsOn.Name))
	f.advise(diagnosis.Prevent, "Keep the output topic's replication factor above its min.insync.replicas, and alert on partitions under it.")
	return found(f)
}

// claimFailedSends returns why they fail.
func (f *Finding) claimFailedSends(g *episode.Episode, errors []*clientlog.Event) string {
	fault, same := sendFault{}, errors
	for _, known := range sendFaults {
		if withReason := lists.Filter(errors, func(e *clientlog.Event) bool { return e.Reason == known.reason }); len(withReason) > 0 {
			fault, same = known, withReason
			break
		}
	}
	// Sends are retried in silence until the first times out.
	f.Timing, f.timings = loggedTiming(g, errors, longestTimeout), nil
	f.Onset.Earliest = timespan.Earlier(f.Onset.Earliest, errors[0].At.Add(-longestTimeout))
	f.Frame, f.events = firstFrame(errors), errors
	if named := lists.Filter(slices.Concat(same, errors), func(e *clientlog.Event) bool { return e.WaitsOn.Name != "" }); len(named) > 0 {
		f.WaitsOn.Name = named[0].WaitsOn.Name
	}
	if fault.answered {
		f.Shows = []causal.Effect{}
	}
	if f.Brokers = g.OutOfSync(f.WaitsOn.Name); len(f.Brokers) == 0 && !fault.answered {
		for _, e := range errors { // with no description of the topic, those that the producer gets no answer from
			f.addBroker(e.Broker)
		}
	}
	f.claim(provesIf(clientlog.Occurrences(errors) >= retries && len(g.Still)+len(g.Evictions) > 0),
		"Sends"+prefixed(" to ", f.WaitsOn.Name)+" failed "+timesBetween(same)+cmp.Or(prefixed(": ", fault.words), inBrackets(same[0].Detail))+".", ends(same)...)
	return fault.words
}

func brokerWords(ids []int32) string {
	var names []string
	for _, id := range ids {
		names = append(names, strconv.Itoa(int(id)))
	}
	return prefixed(human.Plural(len(ids), "broker")+" ", human.List(names))
}
