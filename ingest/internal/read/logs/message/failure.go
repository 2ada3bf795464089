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

// blamesService reports whether a network error that sarama passes on is the handler's and not its own.
func (r *Record) blamesService() bool {
	return strings.Contains(r.first, "error while consuming") && serviceAddress.MatchString(r.first)
}

// addFailures adds what follows from a record's level, thread and stack trace.
func (r *Record) addFailures(kinds []evidence.EventKind, onConsumerThread bool) []evidence.EventKind {
	onConsumerThread = onConsumerThread || r.trace.consuming
	known := len(kinds) > 0 || r.Match[thrown] != 0
	uncaught := r.uncaught()
	failed := r.Line.Level == layout.Error || r.trace.thrown && r.Line.Level != layout.Debug && r.Line.Level != layout.Info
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

// uncaught reports whether the exception ended its thread. Python prints that of
// the main thread with no words of its own, so it shows only by Kafka's frames.
func (r *Record) uncaught() bool {
	return literal.Contains(r.first, "exception in thread") && r.Match.Statement() && !r.Match.ByKafka() ||
		!r.Line.Headed && strings.HasPrefix(r.first, "Traceback") && r.trace.consuming && r.trace.fromModule
}

// underlying tells a service that the handler calls from Kafka's own connections.
func (r *Record) underlying(kinds []evidence.EventKind) evidence.EventKind {
	if r.Match[cause] == 0 {
		return ""
	}
	kind := r.Match.row(cause).kinds[0]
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
	if stated := r.Match.row(statement); stated.client != "" {
		return stated.framework == ""
	}
	return IsKafkas(&r.Line) && !literal.ContainsAny(r.Line.Logger, "spring", "o.s.k", "streams", "connect.")
}

// IsFailure reports whether events of a kind carry an exception's text and frame.
func IsFailure(kind evidence.EventKind) bool {
	switch kind {
	case evidence.BadRecord, evidence.HandlerFailed, evidence.RecordSkipped, evidence.DownstreamError,
		evidence.ConsumerDied, evidence.OutOfMemory, evidence.AccessDenied, evidence.OtherError:
		return true
	}
	return false
}
