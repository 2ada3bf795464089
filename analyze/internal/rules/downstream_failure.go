package rules

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/causal"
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
		Cause: diagnosis.DownstreamFailure,
		Title: "A service that the handler calls is down",
		What:  "The handler fails or retries because a database or another service refuses connections or times out. Kafka itself is fine.",
		How: "The errors are about a connection, a pool or a timeout, and come from the application, not from the Kafka client. " +
			"A poison record fails on its content; a broker outage is logged by the client.",
		Do: "Restore that service. Pause the consumer or back off while it is down, " +
			"so that records are neither skipped nor retried in a tight loop.",
		GivesWayTo: causes(diagnosis.StuckHandler, diagnosis.HandlerSlowdown, diagnosis.Stalled),
	},
	Brings: effects(failsRecords, holdsHandler, slowsHandler, stopsConsumer, drainsPool),
	Remedy: tuning.WontFix("the handler fails for as long as the service that it calls is down. " +
		"Restore that service.").AtAnySpeed(),
	Detect: detectDownstreamFailure,
})

const (
	// manyErrors is what it takes on a thread that may or may not do the handler's work.
	manyErrors = 10
	// With this many records handled for each error, failed calls only add to some other trouble, or don't matter at all.
	recordsPerRareError, recordsPerHarmlessError = 5, 100
	// mostServices bounds the findings where many calls fail.
	mostServices = 3
	// usualBackOff is how long a consumer may hold back from a failing service before it tries again.
	usualBackOff = 30 * time.Second
)

// detectDownstreamFailure has a finding for each call that fails, as an outage may come on top of everyday errors.
func detectDownstreamFailure(g *episode.Episode) Result {
	errors := lists.Filter(g.EventsOf(evidence.DownstreamError), func(e *clientlog.Event) bool {
		return !e.ServesOthers() && e.Reason != evidence.PoolExhausted // the service behind a full pool is up
	})
	if len(errors) == 0 {
		return silentLog(g, "refused connection or timeout from the application")
	}
	// Any application's log has such errors; without a sign of Kafka they say nothing about lag.
	aboutKafka := len(g.Tracks) > 0 || slices.ContainsFunc(g.History, func(e *clientlog.Event) bool {
		return e.Client != "" || e.Framework != "" || len(e.Partitions) > 0
	})
	result := cannotTell(needOffsets)
	if g.Incident == nil || !aboutKafka {
		return result
	}
	calls := lists.Series(errors, callOf, clientlog.InOrder)
	slices.SortStableFunc(calls, func(a, b []*clientlog.Event) int { return clientlog.Occurrences(b) - clientlog.Occurrences(a) })
	for _, same := range calls {
		own := handlersErrors(g, same)
		switch {
		case len(result.Findings) == mostServices:
		case len(own) > 0:
			result.Findings = append(result.Findings, serviceFails(g, own, true))
		case inTrouble(g) && clientlog.Occurrences(same) >= manyErrors:
			result.Findings = append(result.Findings, serviceFails(g, same, false))
		}
	}
	return result
}

// callOf is the same for the errors of one call, which often change their wording in the course of an outage.
func callOf(e *clientlog.Event) string {
	return cmp.Or(e.Frame, string(e.WaitsOn.Kind)+e.WaitsOn.Name, errorKey(e))
}

// handlersErrors keeps those on a consumer's thread. Where threads are not logged, an error must be
// that of a failed record, or come from the application's own code while the handler is not seen to hang.
func handlersErrors(g *episode.Episode, errors []*clientlog.Event) []*clientlog.Event {
	failed := map[evidence.Origin]bool{}
	for _, e := range g.EventsOf(evidence.HandlerFailed, evidence.BadRecord, evidence.ConsumerDied) {
		failed[e.Origin] = true
	}
	handlers := g.Doers(g.ThreadsOf(g.Lagging))
	allHang := len(handlers) > 0 && !slices.ContainsFunc(handlers, func(t *stacks.Thread) bool { return len(t.LastStay()) == 0 || !hangs(t) })
	return lists.Filter(errors, func(e *clientlog.Event) bool {
		if e.Thread != "" {
			return !e.Elsewhere() || slices.ContainsFunc(handlers, func(t *stacks.Thread) bool { return evidence.SameThread(t.Name, e.Thread) })
		}
		return failed[e.Origin] || e.Frame != "" && clientlog.Occurrences(errors) >= retries && !allHang
	})
}

func serviceFails(g *episode.Episode, errors []*clientlog.Event, inHandler bool) *Finding {
	detail, same := commonDetail(errors)
	f := &Finding{Step: "A service that the handler calls fails", Timing: errorTiming(g, errors)}
	f.Frame, f.WaitsOn = firstFrame(errors), dependencyOfErrors(errors)
	f.addEvents(errors)
	lagging := laggingOf(g, errors)
	if f.Over.IsZero() {
		f.Over = callsEnded(g, errors, lagging)
	}
	f.addPartitions(lag.Partitions(lagging)...)
	who := "The application, on a thread not known to be a consumer's,"
	if inHandler {
		who = "The handler"
	}
	fault := faultOf(same[0].Reason)
	f.claim(provesIf(inHandler && clientlog.Occurrences(errors) >= 2),
		who+" failed on "+cmp.Or(dependencyWords(f.WaitsOn), "a call")+" "+timesBetween(errors)+inBrackets(detail)+".", ends(same)...)
	if !inHandler && errors[0].At.Before(lastKeptUp(g).Add(-timespan.ClockSkew)) && g.HasOffsetSeries() {
		f.claim(contradicts, "These errors began while the group still kept up.", errors[0].Quote())
	}
	if same[0].Reason != evidence.RateLimited { // a limit lets most calls pass, and makes the handler wait for the rest
		f.weighAgainstWork(g, errors, lagging)
	}
	f.claimLag(g, lagging)
	caller, service := f.handlerName(), serviceWords(f.WaitsOn)
	f.Title = "A service that the handler calls " + fault.state
	f.Summary = "The handler fails" + f.inFrame() + " because " + cmp.Or(service, "a service that it calls") +
		" " + fault.state + inBrackets(detail) + ". Kafka is not at fault, and tuning will not fix this."
	mend := fmt.Sprintf(fault.mitigation, cmp.Or(service, "the service that "+caller+" calls"))
	if skipped := g.EventsOf(evidence.RecordSkipped); !inHandler {
		f.Title = "A service that the application calls " + fault.state
		f.Summary = "The application fails because " + cmp.Or(service, "a service that it calls") + " " + fault.state + inBrackets(detail) +
			". That the handler needs it is not shown."
		f.advise(diagnosis.Mitigate, "If the handler needs what fails here"+inBrackets(detail)+", restore that first.")
	} else if len(skipped) > 0 {
		f.claim(showsImpact, "Records were given up on "+timesBetween(skipped)+".", ends(skipped)...)
		f.advise(diagnosis.Mitigate, mend+" Stop the consumers until then: they are skipping records that are not at fault.")
	} else {
		f.advise(diagnosis.Mitigate, mend+" Do not skip records: they are not at fault.")
	}
	if fault.isUp {
		f.adviseLookingInto(diagnosis.Investigate)
	}
	f.advise(diagnosis.Prevent, fault.prevention)
	f.Remedy = new(tuning.WontFix("the handler fails for as long as the service that it calls " + fault.state + ".").AtAnySpeed())
	return f
}

// lastKeptUp is the time of the last sample before the episode, whose trouble may have begun at any time since.
func lastKeptUp(g *episode.Episode) time.Time {
	began, last := g.Window().From, time.Time{}
	for _, track := range g.Tracks {
		for _, point := range track.During(timespan.Of(g.Span.From, began)) {
			if point.At().Before(began) {
				last = timespan.Later(last, point.At())
			}
		}
	}
	if last.IsZero() {
		return began
	}
	return last
}

// callsEnded is a time by which a handler that never got on again had stopped calling the service; zero if none is shown.
// Its process has logged no failed call since, and it tried to resume, or waits in poll.
func callsEnded(g *episode.Episode, errors []*clientlog.Event, lagging []*lag.Track) time.Time {
	stream := errors[len(errors)-1].Stream
	last := clientlog.SpanOf(lists.Filter(g.EventsOf(evidence.DownstreamError), func(e *clientlog.Event) bool {
		return e.Stream == stream || slices.Contains(errors, e)
	})).To
	if last.IsZero() {
		return time.Time{}
	}
	for _, e := range failedResumes(g) {
		if e.Stream == stream && e.At.After(last) {
			return e.At
		}
	}
	quiet, threads := last.Add(max(usualBackOff, 2*longestGap(errors))), g.ThreadsOf(lagging)
	since := lists.Filter(stacks.Of(threads), func(s stacks.Stack) bool { return s.Dump.Exact() && s.Dump.At.After(quiet) })
	logGoesOn := slices.ContainsFunc(g.Consumers, func(c *clientlog.Consumer) bool { return c.Stream == stream && c.LogEnd.After(quiet) })
	if logGoesOn && len(since) >= 2 && len(stacks.Idle(since)) == len(since) && !g.HandsOn(threads) {
		return quiet
	}
	return time.Time{}
}

// serviceFault is what an error's reason says of the service.
type serviceFault struct {
	state                  string
	mitigation, prevention string // the first takes the service's name
	isUp                   bool
}

func faultOf(reason evidence.Reason) serviceFault {
	const pause = "Pause the consumer, with a back-off, while that service fails."
	switch reason {
	case evidence.RateLimited:
		return serviceFault{
			"is rate limiting it", "Make fewer calls to %s, or have its limit raised. More consumers would make this worse.",
			"Limit the handler's own rate, honour Retry-After, and batch calls where the service allows it.", false,
		}
	case evidence.LockTimeout:
		return serviceFault{"times out on a lock", "End the transaction that holds the lock in %s.", "Keep transactions short.", true}
	case evidence.TimedOut:
		return serviceFault{"does not answer in time", "Restore %s.", pause, true}
	}
	return serviceFault{"is down", "Restore %s.", pause, false}
}

// serviceWords names a service, where the error does. An HTTP client's name is not the service's.
func serviceWords(d evidence.Dependency) string {
	if d.Kind == evidence.OnDatabase || d.Kind == evidence.OnCache {
		return dependencyWords(d) + prefixed(" at ", d.Address)
	}
	return prefixed("the service at ", d.Address)
}

// weighAgainstWork sets the errors against the records that were handled in the same time.
func (f *Finding) weighAgainstWork(g *episode.Episode, errors []*clientlog.Event, lagging []*lag.Track) {
	span, count := clientlog.SpanOf(errors), float64(clientlog.Occurrences(errors))
	if !span.Known() || len(g.Still) > 0 && len(g.Evictions) == 0 {
		return
	}
	handled := max(float64(g.WorkOf(errors[0].Consumer, span).Records), lag.CommitRate(lagging, span).Value*span.Duration().Seconds())
	switch {
	case handled >= recordsPerHarmlessError*count:
		f.claim(contradicts, "About "+human.Count(int64(handled/count), "record")+" were handled for each of those errors.")
	case handled >= recordsPerRareError*count && len(g.Evictions) == 0:
		f.is(causal.Circumstance)
	}
}
