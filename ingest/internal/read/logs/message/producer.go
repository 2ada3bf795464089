package message

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/literal"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

var (
	// on topic-partition orders-2, or: Expiring 16 record(s) for orders-2
	sentPartition = regexp.MustCompile(`(?:topic-partition|record\(s\) for) ([\w.-]+-\d+)\b`)
	// Topic orders not present, to topic orders, failed to send record to orders, {orders=LEADER_NOT_AVAILABLE}
	sentTopic = regexp.MustCompile(`Topic ([\w.-]+) not present|(?:to|of) topic '?([\w.-]*\w)|send record to ([\w.-]+):|([\w.-]+)=LEADER_NOT_AVAILABLE`)
)

func isProducers(line *layout.Line) bool {
	return literal.ContainsAny(whoPart(line), "[producer ", "#producer-", "kafka-producer-network")
}

// otherClientsKinds is what counts in a line of a producer, an admin client or the like.
func (r *Record) otherClientsKinds() []evidence.EventKind {
	switch underlying := r.Match.row(cause).Kinds; {
	case slices.Contains(underlying, evidence.OutOfMemory):
		return underlying
	case !isProducers(&r.Line) || r.Line.Level == layout.Debug:
		return nil
	case slices.Contains(underlying, evidence.ProducerFailed), r.Match.Kind() == evidence.BrokerUnreachable:
		return []evidence.EventKind{evidence.ProducerFailed}
	case r.Line.Level == layout.Error:
		return []evidence.EventKind{evidence.OtherError}
	}
	return nil
}

func (r *Record) failedToSend() bool {
	return slices.Contains(r.Match.row(cause).Kinds, evidence.ProducerFailed)
}

// destination is where the records were to go.
func (r *Record) destination() (topic string, partitions []evidence.Partition) {
	if partitions = partitionsIn(firstGroup(sentPartition, r.body)); len(partitions) > 0 {
		return partitions[0].Topic, partitions
	}
	if match := sentTopic.FindStringSubmatch(r.body); match != nil {
		return strings.Join(match[1:], ""), nil
	}
	return "", nil
}

// describeSend fills in a ProducerFailed event.
func (r *Record) describeSend(e *evidence.Event) {
	topic, partitions := r.destination()
	e.WaitsOn = evidence.Dependency{Kind: evidence.OnKafkaProducer, Name: topic}
	if e.Partitions, e.Topics = partitions, nil; topic != "" {
		e.Topics = []string{topic}
	}
	if strings.HasPrefix(e.Detail, "[Producer ") {
		_, e.Detail, _ = strings.Cut(e.Detail, "] ")
	}
	switch {
	case r.failedToSend():
	case strings.Contains(r.first, "LEADER_NOT_AVAILABLE"):
		e.Reason = evidence.NoLeader
	case literal.ContainsAny(r.first, "timeout", "timed out"):
		e.Reason = evidence.TimedOut
	default:
		e.Reason = evidence.Unreachable
	}
}

// sendEssence names the destination in words that are read back.
func (r *Record) sendEssence() string {
	topic, partitions := r.destination()
	switch {
	case len(partitions) > 0:
		return " on topic-partition " + partitions[0].String()
	case topic != "":
		return " to topic " + topic
	}
	return ""
}
