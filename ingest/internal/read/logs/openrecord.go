package logs

import (
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/literal"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/message"
)

const (
	maxRecord = 64 << 10 // a few hundred frames
	// Past longTrace bytes, a record takes only the top frames of each further cause.
	longTrace, topFrames = 12 << 10, 12
	// maxLooseLines with no header are a message's own line breaks. More are something else that was printed.
	maxLooseLines = 8
)

// openRecord is a record that the stream's next line may continue.
type openRecord struct {
	Record
	text     []byte
	series   uint64
	store    *recordStore
	lastLine int

	headed      bool // a time or level starts it
	config      bool // it lists a client's settings
	takesTrace  bool // by its level, an exception may follow
	printed     bool // a stack trace with no header
	interrupted bool // other threads have logged in the middle of that

	inside    traceKind
	anyFrames bool
	frames    int // since the last line that is none
	prose     int // later lines that are no frames
	loose     int // those of them that are no exception either
}

// traceKind names the stack traces that have lines which are no frames.
type traceKind uint8

const (
	plainTrace      traceKind = iota
	pythonTraceback           // source lines, up to the exception
	goroutineStack            // bare names of functions, as zap prints them
	nodeProperties            // the error's fields, from "at f (a.js:1:2) {" to "}"
)

// continuedBy is for a line that is no part of a stack trace.
func (o *openRecord) continuedBy(e *entry) bool {
	text := e.line.Message
	switch {
	case e.role == blank || o.isDatedBy(e):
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
	const proseInSeries = 8 // causes that tell one failure from another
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

// trimmed is the text so far, until more is added.
func (o *openRecord) trimmed() string {
	text := o.text
	for len(text) > 0 && (text[len(text)-1] == ' ' || text[len(text)-1] == '\t' || text[len(text)-1] == '\n') {
		text = text[:len(text)-1]
	}
	return view(text)
}
