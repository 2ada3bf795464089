package message

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/literal"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// brokerAddress lets a client that the table doesn't know blame the broker.
var brokerAddress = regexp.MustCompile(`[\w.-]+:[123]?909[2-4]\b`)

// serviceAddress has the usual port of a database, a cache or a web service.
var serviceAddress = regexp.MustCompile(`tcp (\S+->)?[\w.-]+:(80|1433|1521|3306|5432|6379|8080|9042|9200|27017)\b`)

// addFailures adds what follows from a record's level, thread and stack trace.
func (r *Record) addFailures(kinds []evidence.EventKind, onConsumerThread bool) []evidence.EventKind {
	onConsumerThread = onConsumerThread || r.trace.consuming
	known := len(kinds) > 0 || r.Match[thrown] != 0
	uncaught := r.uncaught()
	failed := r.failed()
	underlying := r.underlying(kinds)
	switch {
	case uncaught && (onConsumerThread || r.Match[thrown] != 0 && r.Match.Kind() != evidence.AccessDenied):
		if !slices.Contains(kinds, evidence.ConsumerDied) {
			kinds = append(kinds, evidence.ConsumerDied)
		}
	case known || !failed || underlying == evidence.BrokerUnreachable:
	case r.byHandler(onConsumerThread):
		kinds = append(kinds, evidence.HandlerFailed)
	case underlying == "":
		kinds = append(kinds, evidence.OtherError)
	}
	if underlying != "" && !slices.Contains(kinds, underlying) {
		kinds = append(kinds, underlying)
	}
	return kinds
}

// failed reports whether the record is an error, or a warning with a stack trace.
func (r *Record) failed() bool {
	switch r.Line.Level {
	case layout.Error:
		return true
	case layout.Warn:
		return r.trace.thrown
	case layout.NoLevel:
		return r.trace.thrown || StatesError(r.first) && !r.Match.ByKafka()
	}
	return false
}

// endOfFlux is Reactor's line for an error that no subscriber handles.
const endOfFlux = "Operator called default onErrorDropped"

// EndsFlux reports whether an event's text is that line.
func EndsFlux(text string) bool { return strings.Contains(text, endOfFlux) }

// uncaught reports whether the exception ended a thread that may be a consumer's.
// Where it ended the process, only Kafka's frames show whose thread that was.
func (r *Record) uncaught() bool {
	endedThread := literal.Contains(r.first, "exception in thread") && r.Match.Statement() && !r.Match.ByKafka()
	return endedThread || EndsFlux(r.first) || r.endedProcess() && r.trace.consuming
}

// endedProcess tells an error that the runtime printed on its way out from one
// that was logged. Python has no words for that: it prints a bare traceback
// that starts at the program's top level.
func (r *Record) endedProcess() bool {
	if r.trace.runtime == evidence.Node {
		return r.trace.fatal
	}
	return !r.Line.Headed && (r.trace.fatal || opensTraceback(r.first) && r.trace.fromTop)
}

// underlying tells a service that the handler calls from Kafka's own connections.
func (r *Record) underlying(kinds []evidence.EventKind) evidence.EventKind {
	kind := evidence.DownstreamError // if only an HTTP status says so
	if r.Match[cause] != 0 {
		kind = r.Match.row(cause).Kinds[0]
	} else if r.trouble() == "" {
		return ""
	}
	switch {
	case kind != evidence.DownstreamError:
		return kind
	case r.Line.Level == layout.Debug, slices.Contains(kinds, evidence.BrokerUnreachable),
		len(kinds) > 0 && !slices.ContainsFunc(kinds, IsFailure):
		return ""
	case brokerAddress.MatchString(r.body) && !strings.Contains(r.body, "jdbc:"):
		return evidence.BrokerUnreachable
	case len(kinds) == 0 && (r.byClient() || r.trace.networking || literal.Contains(r.Line.Text, "zookeeper")):
		return ""
	}
	return kind
}

// byHandler recognises the application's failure on a record. Where threads are
// not logged, a partition and an offset show that it is one.
func (r *Record) byHandler(onConsumerThread bool) bool {
	at := Locate(r.first)
	if onConsumerThread {
		return !r.byClient() && (r.trace.thrown || at.Offset.Known)
	}
	return !r.byClient() && at.Offset.Known && at.Partition.Known && !literal.ContainsAny(r.first, "commit", "produc", "send", "fetch")
}

// byClient reports whether the client library itself wrote the record, rather
// than the application or a framework that runs its handler.
func (r *Record) byClient() bool {
	if stated := r.Match.row(statement); stated.Client != "" {
		return stated.Framework == ""
	}
	return IsKafkas(&r.Line) && !literal.ContainsAny(r.Line.Logger, "spring", "o.s.k", "streams", "connect.")
}

// IsFailure reports whether events of a kind carry an exception's text and frame.
func IsFailure(kind evidence.EventKind) bool {
	switch kind {
	case evidence.BadRecord, evidence.HandlerFailed, evidence.RecordSkipped, evidence.DownstreamError,
		evidence.ConsumerDied, evidence.OutOfMemory, evidence.AccessDenied, evidence.OtherError, evidence.ProducerFailed:
		return true
	}
	return false
}
