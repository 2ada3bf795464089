package rules

import (
	"cmp"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

var downstreamFailure = Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.DownstreamFailure,
		Title: "A service that the handler calls is down",
		What:  "The handler fails or retries because a database or another service refuses connections or times out. Kafka itself is fine.",
		How: "The errors are about a connection, a pool or a timeout, and come from the application, not from the Kafka client. " +
			"A poison record fails on its content; a broker outage is logged by the client.",
		Do: "Restore that service. Pause the consumer or back off while it is down, " +
			"so that records are neither skipped nor retried in a tight loop.",
		GivesWayTo: causes(diagnosis.Stalled),
	},
	Explains: haltsAnd(diagnosis.PoisonRecord, diagnosis.PollTimeout, diagnosis.SlowProcessing, diagnosis.StuckHandler, diagnosis.ConsumerDied),
	Judge:    judgeDownstreamFailure,
}

func judgeDownstreamFailure(g *episode.Episode) Outcome {
	errors := g.EventsOf(evidence.DownstreamError)
	if len(errors) == 0 {
		return silentLog(g, "refused connection or timeout from the application")
	}
	failures := g.EventsOf(evidence.HandlerFailed, evidence.BadRecord, evidence.ConsumerDied)
	own := handlersErrors(g, errors, failures)
	inConsumer := len(own) > 0
	if !inConsumer {
		own = errors
	}
	// Any application's log has such errors; without a sign of Kafka they say nothing about lag.
	aboutKafka := len(g.Tracks) > 0 || slices.ContainsFunc(g.History, func(e *clientlog.Event) bool { return e.Client != "" || e.Framework != "" })
	count := clientlog.Occurrences(own)
	rare := count*5 < g.WorkOf(nil, g.Worsening()).Records && len(g.Still) == 0 || count*3 < clientlog.Occurrences(failures)
	rare = rare || losesGroundApartFrom(g, clientlog.SpanOf(own))
	if g.Incident == nil || !aboutKafka || !inConsumer && !beganWithTheTrouble(g, own) {
		return cannotTell(needOffsets)
	}
	detail, same := commonDetail(own)
	f := Finding{Step: "A service that the handler calls fails", Place: Place{Frame: firstFrame(own)}}
	f.Confidence = likelyIf(inConsumer && count >= 2 && !rare)
	if rare {
		f.Role = diagnosis.Contributing
	}
	f.addEvents(own)
	lagging := laggingOf(g, own)
	f.addPartitions(lag.Partitions(lagging)...)
	where := "The application, on other threads than the consumers',"
	if inConsumer {
		where = "The handler"
	}
	f.claim(where+" failed to reach a service "+timesBetween(own)+inBrackets(detail)+".", ends(same)...)
	f.claimLag(g, lagging)
	f.Summary = "The handler fails" + prefixed(" in ", stacks.ShortFrame(f.Frame)) + " because a service that it calls is down" +
		inBrackets(detail) + ". Kafka is not at fault, and tuning will not fix this."
	restore := "Restore the service that " + cmp.Or(stacks.ShortFrame(f.Frame), "the handler") + " calls."
	if skipped := g.EventsOf(evidence.RecordSkipped); len(skipped) > 0 {
		f.claim("Records were given up on "+timesBetween(skipped)+".", ends(skipped)...)
		f.advise(diagnosis.Mitigate, restore+" Stop the consumers until then: they are skipping records that are not at fault.")
	} else {
		f.advise(diagnosis.Mitigate, restore+" Do not skip records: they are not at fault.")
	}
	f.advise(diagnosis.Prevent, "Pause the consumer, with a back-off, while that service is down.")
	return f.corroborated()
}

// handlersErrors keeps those on a consumer's thread. Where threads are not logged, an error must be that of a
// failed record, or come from the application's own code all through a batch that then overran.
func handlersErrors(g *episode.Episode, errors, failures []*clientlog.Event) []*clientlog.Event {
	failed := map[evidence.Origin]bool{}
	for _, e := range failures {
		failed[e.Origin] = true
	}
	unplaced := lists.Filter(errors, func(e *clientlog.Event) bool { return e.Thread == "" && e.Frame != "" })
	retried := fillsAnEvictedBatch(g, unplaced)
	return lists.Filter(errors, func(e *clientlog.Event) bool {
		if e.Thread != "" {
			return !e.Elsewhere()
		}
		return failed[e.Origin] || e.Frame != "" && (retried || len(failures) > 0)
	})
}

// fillsAnEvictedBatch reports whether errors began with the first batch that overran, and went on until the eviction.
func fillsAnEvictedBatch(g *episode.Episode, errors []*clientlog.Event) bool {
	if len(g.Evictions) == 0 || clientlog.Occurrences(errors) < retries || errors[0].At.IsZero() {
		return false
	}
	first, logged := g.Evictions[0], clientlog.SpanOf(errors)
	return logged.From.Sub(first.Batch().From).Abs() < first.Limit/4 && first.At.Sub(logged.To) < first.Limit/4
}

// beganWithTheTrouble tells the errors of a worker pool from the steady noise
// of an application's other threads: they are many, and new.
func beganWithTheTrouble(g *episode.Episode, errors []*clientlog.Event) bool {
	const many = 10
	if !inTrouble(g) || !g.Window().Known() || clientlog.Occurrences(errors) < many {
		return false
	}
	start := g.Window().From.Add(-g.Settings.PollInterval.Duration())
	before := lists.Filter(g.History, func(e *clientlog.Event) bool { return e.Is(evidence.DownstreamError) && e.At.Before(start) })
	perMinute := float64(clientlog.Occurrences(errors)) / max(g.Window().Duration().Minutes(), 1)
	if len(before) == 0 {
		return perMinute >= many
	}
	return perMinute >= many*max(1, float64(clientlog.Occurrences(before))/max(start.Sub(before[0].At).Minutes(), 1))
}
