package logs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/message"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

const (
	maxKafkaLine = 256 << 10 // an assignment of thousands of partitions
	maxLine      = 8 << 10
	maxJSONLine  = 64 << 10 // it holds its stack trace
	// A record whose stream has been silent for so many lines is over.
	staleAfter = 200
	// maxOpenRecords bounds the work for each line, which is offered to all of them.
	maxOpenRecords = 64
)

type recordStore = store[Record, *Record]

// recordKeeper joins lines into records, and files them. Each class has a store
// of its own, so that a flood of one can't push out another.
type recordKeeper struct {
	open       []openRecord // for each stream, its latest, and a trace that this interrupted
	lastStream string

	membership, positions, startups, failures, chatter *recordStore
}

func newRecordKeeper() recordKeeper {
	return recordKeeper{
		membership: newStore[Record](8<<20, 500),
		positions:  newStore[Record](2<<20, 500),
		startups:   newStore[Record](2<<20, 200),
		failures:   newStore[Record](4<<20, 200),
		chatter:    newStore[Record](1<<20, 10),
	}
}

func (k *recordKeeper) stores() []*recordStore {
	return []*recordStore{k.membership, k.positions, k.startups, k.failures, k.chatter}
}

func (k *recordKeeper) start(e *entry, number int, at layout.Stamp, rough bool) {
	line := &e.line
	if line.Stream != k.lastStream {
		k.lastStream = strings.Clone(line.Stream)
	}
	if len(k.open) == maxOpenRecords {
		k.close(0)
	}
	k.open = slices.Grow(k.open, 1)[:len(k.open)+1]
	o := &k.open[len(k.open)-1]
	*o = openRecord{text: o.text}
	o.Line, o.Time, o.Rough, o.Stream, o.digest = number, at, rough, k.lastStream, e.digest
	o.series, o.lastLine, o.headed, o.store = e.series, number, line.Headed, k.storeFor(e)
	o.config = o.store == k.startups && message.IsConfigDump(line.Message)
	if o.printed = e.role == traceStart; strings.HasPrefix(line.Message, "Traceback") {
		o.inside = pythonTraceback
	}
	o.takesTrace = line.Level >= layout.Warn && !e.match.ByKafka() || line.Level == layout.Error || line.Level == layout.Debug
	if o.config {
		o.series ^= e.digest
	}
	limit := maxLine
	if e.match.ByKafka() {
		limit = maxKafkaLine
	} else if line.Structured {
		limit = maxJSONLine
	}
	o.text = append(o.text[:0], shorten(line.Text, limit)...)
}

func (k *recordKeeper) storeFor(e *entry) *recordStore {
	switch e.kind {
	case "":
		if e.match.Statement() && (message.IsConfigDump(e.line.Message) || strings.Contains(e.line.Message, startTimeMark)) {
			return k.startups
		}
		if e.line.Level >= layout.Warn || e.role != ordinary || statesError(&e.line) {
			return k.failures
		}
		return k.chatter
	case evidence.ClientStarted:
		return k.startups
	case evidence.Committed, evidence.Resumed, evidence.NoCommittedOffset, evidence.PositionReset, evidence.Sought, evidence.OutOfRange:
		return k.positions
	}
	if message.IsFailure(e.kind) {
		return k.failures
	}
	return k.membership
}

// attach adds a line to an open record of its stream, and closes those that it ends.
func (k *recordKeeper) attach(e *entry, number int, x *examiner) bool {
	for i := 0; i < len(k.open); i++ {
		o := &k.open[i]
		if o.Stream != e.line.Stream {
			continue
		}
		inTrace := e.role == frame || e.role == traceLine || o.traceTakes(e)
		switch {
		case o.interrupted && !inTrace && e.role != traceStart && e.line.Level < layout.Warn:
		case inTrace || !o.interrupted && o.continuedBy(e):
			o.add(e, number, x)
			return true
		case o.printed && e.line.Headed && e.line.Level < layout.Warn:
			// A trace goes to standard error line by line, so other threads log in between.
			o.interrupted = true
		default:
			k.close(i)
			i--
		}
	}
	return false
}

// wantsStack reports whether a goroutine's header starts the stack trace of an open record, and so no dump.
func (k *recordKeeper) wantsStack(e *entry) bool {
	for i := range k.open {
		if o := &k.open[i]; o.Stream == e.line.Stream && layout.IsGoroutineHeader(e.line.Message) && o.traceTakes(e) {
			return true
		}
	}
	return false
}

func (k *recordKeeper) closeStale(number int) {
	for i := len(k.open) - 1; i >= 0; i-- {
		if number-k.open[i].lastLine > staleAfter {
			k.close(i)
		}
	}
}

func (k *recordKeeper) close(i int) {
	o := &k.open[i]
	o.Text = o.trimmed()
	kept := o.store.place(o.series, o.size())
	buffer := kept.buffer[:0]
	if cap(buffer) > 2*len(o.Text) {
		buffer = nil // the budget counts only the text
	}
	buffer = append(buffer, o.Text...)
	*kept = o.Record
	kept.Text, kept.buffer = view(buffer), buffer

	last := len(k.open) - 1
	for ; i < last; i++ {
		k.open[i], k.open[i+1] = k.open[i+1], k.open[i]
	}
	k.open = k.open[:last] // start uses its text again
}

func (k *recordKeeper) closeAll() {
	for len(k.open) > 0 {
		k.close(0)
	}
}

// kept returns the records so far, open ones too, and the count of the dropped.
func (k *recordKeeper) kept() ([]Record, int) {
	records, dropped := gather(k.stores()...)
	for _, open := range k.open {
		open.Text = open.trimmed()
		records = append(records, open.Record)
	}
	for i := range records {
		records[i].Text, records[i].buffer = strings.Clone(records[i].Text), nil
	}
	return withoutDigests(inLineOrder(records)), dropped
}

// withoutDigests leaves records as a bundle gives them back.
func withoutDigests(records []Record) []Record {
	for i := range records {
		records[i].digest = 0
	}
	return records
}

func (r *Record) absorb(later *Record) {
	r.Repeats += later.count()
	r.Last = cmp.Or(later.Last, later.Time)
	r.Varied = r.Varied || later.Varied || r.digest != later.digest
}

func (r *Record) start() (line int, micros int64) { return r.Line, r.Time.Micros }
func (r *Record) count() int                      { return 1 + r.Repeats }
func (r *Record) size() int                       { return itemOverhead + len(r.Text) }
