package clientlog

import "github.com/lagmortem/lagmortem/internal/evidence"

// Severity says how much a sign of trouble proves by itself.
type Severity int

// The severities, in rising order.
const (
	Harmless  Severity = iota
	Tentative          // a pause in commits, which some clients make by habit
	Minor              // happens in healthy groups too, now and then
	Major
)

// Severity weighs the event. An error on a thread that is not a consumer's holds no consumer up.
func (e *Event) Severity() Severity {
	if e.Bystander() || e.Is(evidence.DownstreamError) && e.Elsewhere() {
		return Harmless
	}
	if e.Is(evidence.ProducerFailed) && e.Reason == evidence.RecordTooLarge {
		return Minor
	}
	return SeverityOf(e.Kind)
}

// SeverityOf weighs a kind of event, whoever logged it.
func SeverityOf(kind evidence.EventKind) Severity {
	switch kind {
	case evidence.PollTimeout, evidence.PollResumed, evidence.SessionExpired, evidence.MemberRejected,
		evidence.MissedRebalance, evidence.InstanceFenced, evidence.ConsumerDied, evidence.OutOfMemory,
		evidence.OutOfRange:
		return Major
	case evidence.CommitFailed, evidence.BadRecord, evidence.HandlerFailed, evidence.DownstreamError,
		evidence.BrokerUnreachable, evidence.AccessDenied, evidence.Throttled, evidence.BackPressure,
		evidence.UnstableOffsets, evidence.CoordinatorLost:
		return Minor
	}
	return Harmless
}
