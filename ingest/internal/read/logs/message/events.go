package message

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/literal"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// AnnouncesFailedCommit recognises the line that comes before a commit's exception.
func AnnouncesFailedCommit(text string) bool {
	return strings.Contains(text, "Failing OffsetCommit request")
}

// Telling returns the line of the stack trace that shows an event of this kind, or "".
func (r *Record) Telling(kind evidence.EventKind) string {
	if raised := r.Match.row(thrown); kind != evidence.HandlerFailed && slices.Contains(raised.Kinds, kind) {
		for _, line := range r.trace.prose {
			if literal.Contains(line, strings.ToLower(raised.Anchor)) {
				return line
			}
		}
	}
	if IsFailure(kind) {
		return r.trace.innermost
	}
	return ""
}

// Events returns what the record means, without its origin and time.
func (r *Record) Events(onConsumerThread bool) []evidence.Event {
	var events []evidence.Event
	for _, kind := range r.kinds(onConsumerThread) {
		events = append(events, r.expand(r.event(kind))...)
	}
	return events
}

func (r *Record) kinds(onConsumerThread bool) []evidence.EventKind {
	stated, raised := r.Match.row(statement), r.Match.row(thrown)
	switch {
	case stated.Final, clients.IsWorkersOwn(r.Who.ClientID, r.Who.Group):
		return nil
	case IsOtherClient(&r.Line):
		return r.otherClientsKinds()
	case stated.Relays && serviceAddress.MatchString(r.first):
		return []evidence.EventKind{evidence.HandlerFailed, evidence.DownstreamError}
	case stated.Client == evidence.Broker:
		return stated.Kinds
	}
	var kinds []evidence.EventKind
	if !stated.Weak || len(raised.Kinds) == 0 {
		kinds = append(kinds, stated.Kinds...)
	}
	for _, kind := range raised.Kinds {
		finished := slices.Contains(kinds, evidence.RecordSkipped) || slices.Contains(kinds, evidence.ConsumerDied)
		if !slices.Contains(kinds, kind) && (kind != evidence.HandlerFailed || !finished) {
			kinds = append(kinds, kind)
		}
	}
	return r.addFailures(kinds, onConsumerThread)
}

func (r *Record) event(kind evidence.EventKind) evidence.Event {
	e, f := r.Who, r.fields
	e.Kind, e.Detail = kind, cmp.Or(f["detail"], f["pattern"])
	e.Generation, e.Members = countOf(f["generation"]), countOf(f["count"])
	e.Limit, e.Duration = f.millis("limit"), f.millis("ms")
	if duration, err := time.ParseDuration(f["duration"]); err == nil {
		e.Duration = duration
	}
	if topics := f["topics"]; topics != "" {
		e.Topics = splitList(topics)
	}
	r.place(&e)
	e.Reason = cmp.Or(r.Match.row(thrown).Reason, r.Match.row(statement).Reason)
	if IsFailure(kind) {
		r.describeFailure(&e)
	}
	if isAboutBroker(kind) || r.namesLeader(kind) {
		e.Broker, e.BrokerAddress = r.Broker()
		if id := nodeID(strings.TrimPrefix(e.Detail, "+")); id.Known {
			e.Detail = strconv.Itoa(int(id.Value))
		}
	}
	if kind == evidence.ProcessExited {
		r.describeExit(&e)
	}
	return e
}

func (r *Record) describeFailure(e *evidence.Event) {
	if r.trace.thrown || !r.Match.row(statement).NoCause {
		_, e.Detail = Subject(r.trace.innermost)
	}
	e.Detail, e.Frame, e.Location = strings.TrimSpace(e.Detail), r.trace.frame.Method, r.trace.frame.Location
	e.OtherWork = r.trace.serving && !r.trace.consuming
	e.Runtime, e.EndedProcess, e.Reason = r.trace.runtime, r.endedProcess(), cmp.Or(e.Reason, r.trouble())
	switch {
	case e.Kind == evidence.ProducerFailed:
		r.describeSend(e)
	case r.failedToSend():
		topic, _ := r.destination()
		e.WaitsOn = evidence.Dependency{Kind: evidence.OnKafkaProducer, Name: topic}
	case e.Kind != evidence.OutOfMemory && e.Kind != evidence.AccessDenied:
		e.WaitsOn = r.waitsOn()
	}
	if IsOtherClient(&r.Line) {
		e.ClientID = "" // it is no consumer's
	}
}

// place fills in the partitions and offset.
func (r *Record) place(e *evidence.Event) {
	f := r.fields
	e.Partitions, e.Offset = partitionsIn(f["partitions"]), f.number("offset")
	if number := f.number("partition"); number.Known {
		e.Partitions = []evidence.Partition{{Topic: f["topic"], Number: int32(number.Value)}}
	}
	if target := f.number("target"); target.Known && e.Kind == evidence.PositionReset {
		e.Offset = target
	}
	switch e.Kind {
	case evidence.Committed, evidence.CommitFailed, evidence.Resumed, evidence.NoCommittedOffset, evidence.OutOfRange, evidence.PositionReset, evidence.Sought,
		evidence.BadRecord, evidence.HandlerFailed, evidence.RecordSkipped, evidence.ConsumerDied:
		found := Locate(r.body)
		if len(e.Partitions) == 0 && found.Partition.Known {
			e.Partitions = []evidence.Partition{found.Partition.Value}
		}
		if !e.Offset.Known {
			e.Offset = found.Offset
		}
	}
}

var share = regexp.MustCompile(`([^\s{,]+)=Assignment\(partitions=\[([^\]]*)\]`)

// {shop-changelog-0: position=74, end=900, totalRestored=74}
var restoreProgress = regexp.MustCompile(`\{([\w.-]+): position=(\w+), end=(\w+)`)

// expand turns a record about several members or changelogs into an event for each.
func (r *Record) expand(e evidence.Event) []evidence.Event {
	var events []evidence.Event
	_, listed := r.fields["partitions"]
	byApplication := r.Match.Statement() && !r.Match.ByKafka()
	noListToRead := listed && len(e.Partitions) == 0 && !IsFailure(e.Kind)
	if byApplication && noListToRead || r.fields["commits"] == "0" {
		return nil
	}
	if r.Match.row(statement).Multiline && !IsFailure(e.Kind) {
		return r.reconciliation(e)
	}
	if e.Kind == evidence.AssignmentShare {
		for _, match := range share.FindAllStringSubmatch(r.first, -1) {
			e.Member, e.Partitions = match[1], partitionsIn(match[2])
			events = append(events, e)
		}
		return events
	}
	if e.Kind == evidence.Restoring {
		for _, match := range restoreProgress.FindAllStringSubmatch(r.first, -1) {
			e.Partitions, e.Offset, e.EndOffset = partitionsIn(match[1]), number(match[2]), number(match[3])
			events = append(events, e)
		}
	}
	for _, e.Member = range splitList(r.fields["members"]) {
		events = append(events, e)
	}
	if events == nil {
		return []evidence.Event{e}
	}
	return events
}

// reconciliation reads one side of a KIP-848 member's change of assignment. With
// no rebalance listener, this is the only line that says what it owns.
func (r *Record) reconciliation(e evidence.Event) []evidence.Event {
	list := r.fields["added"]
	if e.Kind == evidence.Revoked {
		list = r.fields["removed"]
	}
	if e.Partitions = partitionsIn(list); len(e.Partitions) == 0 {
		return nil
	}
	return []evidence.Event{e}
}
