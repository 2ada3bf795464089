package logs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/literal"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/message"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

const (
	maxKafkaLine = 256 << 10 // an assignment of thousands of partitions
	maxLine      = 8 << 10
	maxJSONLine  = 64 << 10 // it holds its stack trace
	maxRecord    = 64 << 10
	// Past longTrace bytes, a record takes only the top frames of each further cause.
	longTrace, topFrames = 12 << 10, 12
	// A record whose stream has been silent for so many lines is over.
	staleAfter     = 200
	maxOpenRecords = 64
	maxLooseLines  = 8
)

type recordStore = store[Record, *Record]

// recordKeeper joins lines into records, and files them. Each class has a store
// of its own, so that a flood of one can't push out another.
type recordKeeper struct {
	open       []openRecord // for each stream, its latest, and a trace that this interrupted
	spare      [][]byte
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

// openRecord is a record that the stream's next line may continue.
type openRecord struct {
	Record
	text     []byte
	series   uint64
	store    *recordStore
	lastLine int

	headed, config, takesTrace bool
	printed, interrupted       bool // a stack trace with no header
	inside                     traceKind
	frames                     int // since the last line that is none
	anyFrames                  bool
	prose, loose               int
}

// traceKind names the stack traces that have lines which are no frames.
type traceKind uint8

const (
	plainTrace      traceKind = iota
	pythonTraceback           // source lines, up to the exception
	goroutineStack            // bare names of functions, as zap prints them
	nodeProperties            // the error's fields, from "at f (a.js:1:2) {" to "}"
)

func (k *recordKeeper) start(record Record, e *entry) {
	line := &e.line
	if line.Stream != k.lastStream {
		k.lastStream = strings.Clone(line.Stream)
	}
	if len(k.open) == maxOpenRecords {
		k.close(0)
	}
	record.Stream, record.digest = k.lastStream, e.digest
	o := openRecord{Record: record, series: e.series, lastLine: record.Line, headed: line.Headed, store: k.storeFor(e)}
	o.config = o.store == k.startups && message.IsConfigDump(line.Message)
	if o.printed = e.role == traceStart; strings.HasPrefix(line.Message, "Traceback") {
		o.inside = pythonTraceback
	}
	o.takesTrace = line.Level >= layout.Warn && !e.match.ByKafka() || line.Level == layout.Error || line.Level == layout.Debug
	if o.config {
		o.series ^= e.digest
	}
	if n := len(k.spare); n > 0 {
		o.text, k.spare = k.spare[n-1], k.spare[:n-1]
	}
	limit := maxLine
	if e.match.ByKafka() {
		limit = maxKafkaLine
	} else if line.Structured {
		limit = maxJSONLine
	}
	o.text = append(o.text[:0], shorten(line.Text, limit)...)
	k.open = append(k.open, o)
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
		inTrace := e.role == frame || e.role == traceLine || o.traceTakes(e)
		switch {
		case o.Stream != e.line.Stream:
		case o.interrupted && !inTrace && e.role != traceStart && e.line.Level < layout.Warn:
		case o.continuedBy(e) && (inTrace || !o.interrupted):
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

func (o *openRecord) continuedBy(e *entry) bool {
	text := e.line.Message
	switch {
	case e.role == frame || e.role == traceLine || e.role == blank || o.traceTakes(e) || o.isDatedBy(e):
		return true
	case e.line.Headed || e.role == gcLine:
		return false
	case o.config:
		return strings.Contains(text, "=") && !e.match.ByKafka() || strings.HasPrefix(text, "(")
	case e.role == traceStart:
		return o.takesException(text)
	case e.match.ByKafka() || e.timed:
		return false
	case text != e.line.Text && o.headed: // indented
		return true
	case e.match.Statement(): // unless it is one of the lists under "Reconciling assignment with"
		return strings.Contains(text, " partitions") && strings.Contains(cut(view(o.text), maxSample), "assignment with")
	}
	// The rest of a message that has line breaks, or was wrapped when it was pasted.
	return o.loose < maxLooseLines && !o.anyFrames && (o.failed() || !e.place.Offset.Known && !e.match.Any())
}

// traceTakes recognises the lines that a runtime prints in a stack trace besides its frames.
func (o *openRecord) traceTakes(e *entry) bool {
	text := e.line.Message
	if layout.IsGoroutineHeader(text) {
		return !o.anyFrames && strings.Contains(text, "[running") && literal.ContainsAny(cut(view(o.text), maxSample), "panic", "fatal", "error")
	}
	if o.inside == plainTrace || text == "" || !e.line.Stamp.IsZero() && e.line.Headed {
		return false
	}
	indented := e.line.Text[0] == ' ' || e.line.Text[0] == '\t'
	switch o.inside {
	case pythonTraceback:
		return (indented || o.isSourceLine(text)) && !e.line.Headed || strings.HasPrefix(text, "Traceback") && !o.awaitsException() ||
			message.EndsTraceback(strings.TrimSpace(e.line.Text)) && !e.line.Headed
	case goroutineStack:
		return !strings.Contains(text, " ") && strings.Contains(text, ".")
	}
	return indented || text == "}"
}

// isSourceLine recognises a traceback's code and its carets where the indentation was trimmed, as logcli does.
func (o *openRecord) isSourceLine(text string) bool {
	kept := view(o.text)
	return strings.HasPrefix(kept[strings.LastIndexByte(kept, '\n')+1:], `File "`) || strings.Trim(text, "^~") == ""
}

// awaitsException reports whether a traceback has begun, and is not just announced by a chaining sentence.
func (o *openRecord) awaitsException() bool {
	text := strings.TrimSpace(view(o.text))
	return !strings.HasSuffix(text, "occurred:") && !strings.HasSuffix(text, "exception:")
}

// takesException tells a record's own exception from one that was printed later.
func (o *openRecord) takesException(text string) bool {
	switch {
	case literal.HasPrefix(text, "exception in thread"):
		return false
	case strings.HasPrefix(text, "panic: "), strings.HasPrefix(text, "fatal error: "):
		return o.printed && !o.anyFrames && strings.Contains(view(o.text), "[recovered")
	case o.anyFrames || o.printed:
		return false
	}
	return o.failed()
}

func (o *openRecord) failed() bool {
	return o.takesTrace || literal.ContainsAny(cut(view(o.text), maxSample), "fail", "error", "exception")
}

// isDatedBy recognises the time of an object that Node's console printed over several lines: "  timestamp: 1773482400100,".
func (o *openRecord) isDatedBy(e *entry) bool {
	return !o.headed && !e.line.Stamp.IsZero() && strings.HasPrefix(e.line.Text, "  timestamp: ")
}

func (o *openRecord) add(e *entry, number int, x *examiner) {
	if o.isDatedBy(e) {
		o.Time, o.Rough = e.line.Stamp, false
	}
	text := e.line.Text
	if e.line.Headed && o.inside != nodeProperties { // the logger prefixed every line of the trace
		text = e.line.Message
	}
	switch e.role {
	case frame:
		o.frames, o.anyFrames = o.frames+1, true
		o.noteFrame(e.line.Message)
		// The bottom frames show whose thread it is.
		if len(o.text) > longTrace && o.frames > topFrames && o.inside != pythonTraceback && !message.IsConsumerFrame(text) {
			o.lastLine = number
			return
		}
	case blank:
	default:
		o.addProse(e, x)
	}
	if o.lastLine = number; len(o.text) < maxRecord {
		o.text = append(append(o.text, '\n'), shorten(text, maxLine)...)
	}
}

func (o *openRecord) noteFrame(text string) {
	if _, isGo := layout.GoLocation(text); isGo {
		o.inside = goroutineStack
	} else if strings.HasSuffix(text, " {") {
		o.inside = nodeProperties
	}
}

func (o *openRecord) addProse(e *entry, x *examiner) {
	const proseInSeries = 8
	text := e.line.Message
	endsTraceback := o.inside == pythonTraceback && message.EndsTraceback(text)
	switch {
	case strings.HasPrefix(text, "Traceback") || message.ChainsTraceback(text):
		o.inside = pythonTraceback
	case endsTraceback, o.inside == nodeProperties && e.line.Text == "}":
		o.inside = plainTrace
	case o.inside != plainTrace && e.role == ordinary, layout.IsGoroutineHeader(text):
		return
	}
	o.frames, o.prose, o.digest = 0, o.prose+1, mix(o.digest, text)
	switch {
	case o.config:
		o.series = mix(o.series, text)
	case e.role == ordinary && !endsTraceback:
		o.loose++
	case o.prose <= proseInSeries:
		class, _, _ := strings.Cut(strings.TrimPrefix(text, "Caused by: "), ":")
		o.series = x.mixShape(o.series^matchKey(e.match), class)
	}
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
	o.Text = strings.Clone(strings.TrimRight(view(o.text), " \t\n"))
	o.store.add(o.series, &o.Record)
	k.spare = append(k.spare, o.text)
	k.open = slices.Delete(k.open, i, i+1)
}

func (k *recordKeeper) finish() ([]Record, int) {
	for len(k.open) > 0 {
		k.close(0)
	}
	records, dropped := gather(k.membership, k.positions, k.startups, k.failures, k.chatter)
	for i := range records {
		records[i].digest = 0
	}
	return records, dropped
}

func (r *Record) absorb(later *Record) {
	r.Repeats += later.count()
	r.Last = cmp.Or(later.Last, later.Time)
	r.Varied = r.Varied || later.Varied || r.digest != later.digest
}

func (r *Record) start() (line int, micros int64) { return r.Line, r.Time.Micros }
func (r *Record) count() int                      { return 1 + r.Repeats }
func (r *Record) size() int                       { return itemOverhead + len(r.Text) }
