package logs

import (
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/message"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// nearby is how many events or lines apart two that tell of one thing may be, as other threads log in between.
const nearby = 8

// reconcile corrects events by the ones next to them.
func reconcile(events []evidence.Event) []evidence.Event {
	const moment = time.Second
	events = withEndedFluxes(withoutOthersSessions(withoutLateTimeouts(events)))
	for i := range events {
		e := &events[i]
		for j := max(i-nearby, 0); j < i; j++ {
			before := &events[j]
			// Python prints an uncaught error with no header, once the consumer has been closed on the way out.
			if before.Stream == e.Stream && e.Line-before.Line <= nearby && isDeparture(before.Kind) && isBareTraceback(e) {
				e.Kind = evidence.ConsumerDied
			}
			if before.Stream != e.Stream || e.At.Sub(before.At).Abs() > moment || before.Line == e.Line {
				continue
			}
			// The broker logs a member's removal, then the rebalance that it causes.
			if e.Client == evidence.Broker && e.Member != "" && e.Member == before.Member && isRemoval(e.Kind) && isRemoval(before.Kind) {
				e.Kind = evidence.RebalanceStarted
			}
			if j == i-1 && before.Kind == evidence.Left && e.Kind == evidence.Revoked && clients.Of(before.Client).Traits().RevokesAfterPollTimeout {
				before.Kind = evidence.PollTimeout
			}
			// "Failing OffsetCommit request" also comes before the exception that is no eviction.
			if j == i-1 && before.Thread == e.Thread && e.Kind == evidence.CommitDelayed && message.AnnouncesFailedCommit(before.Text) {
				before.Kind = evidence.CommitDelayed
			}
		}
	}
	return events
}

// withoutLateTimeouts drops the timeout that a client hands to the application
// when it polls again, where the library logged it at the time.
func withoutLateTimeouts(events []evidence.Event) []evidence.Event {
	logged := map[string]bool{}
	kept := events[:0]
	for i, e := range events {
		if e.Kind == evidence.PollTimeout && clients.Of(e.Client).Traits().ReturnsPollTimeout {
			late := i+1 < len(events) && events[i+1].Kind == evidence.PollResumed && events[i+1].Line == e.Line
			if late && logged[e.Stream] {
				continue
			}
			logged[e.Stream] = logged[e.Stream] || !late
		}
		kept = append(kept, e)
	}
	return kept
}

// withoutOthersSessions drops ZooKeeper's expiries where the consumer does not use
// ZooKeeper: any of its clients in the process, or a broker, logs the same.
func withoutOthersSessions(events []evidence.Event) []evidence.Event {
	inZooKeeper := func(e evidence.Event) bool { return clients.Of(e.Client).Traits().UsesZooKeeper }
	modern := slices.ContainsFunc(events, func(e evidence.Event) bool {
		return e.Client == evidence.Broker || e.Client != "" && e.Group != "" && !inZooKeeper(e)
	})
	return slices.DeleteFunc(events, func(e evidence.Event) bool {
		return modern && e.Kind == evidence.SessionExpired && e.Member == "" && inZooKeeper(e)
	})
}

// withEndedFluxes finds the errors that ended a consumer's Flux on a scheduler's
// thread. Nothing in such a record is Kafka's, but the consumer closes at once.
func withEndedFluxes(events []evidence.Event) []evidence.Event {
	const closesWithin = 2 * time.Second
	for i := 0; i < len(events); i++ {
		e := &events[i]
		first := i == 0 || events[i-1].Line != e.Line
		if !first || e.Kind == evidence.ConsumerDied || !message.IsFailure(e.Kind) || !message.EndsFlux(e.Text) {
			continue
		}
		later := events[i+1 : min(i+1+nearby, len(events))]
		at := slices.IndexFunc(later, func(next evidence.Event) bool {
			return next.Stream == e.Stream && isDeparture(next.Kind) && next.At.Sub(e.Last) <= closesWithin
		})
		if at < 0 {
			continue
		}
		inherit(e, &later[at])
		if e.Kind != evidence.OtherError { // it says more than that it failed
			events = slices.Insert(events, i+1, *e)
		}
		events[i].Kind = evidence.ConsumerDied
	}
	return events
}

// isBareTraceback spares an interrupt, whose traceback ends in no error.
func isBareTraceback(e *evidence.Event) bool {
	return e.Kind == evidence.OtherError && strings.HasPrefix(e.Text, "Traceback") && !strings.HasPrefix(e.Detail, "KeyboardInterrupt")
}

func isDeparture(kind evidence.EventKind) bool {
	return kind == evidence.Left || kind == evidence.Closed
}

func isRemoval(kind evidence.EventKind) bool { return isEviction(kind) || isDeparture(kind) }
