package message

import (
	"cmp"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/literal"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/runtimes"
)

// trace is what a record's stack trace shows.
type trace struct {
	prose []string // the lines that are not frames
	// libraryCalls are the frames that the application called into, and not those that called it.
	libraryCalls []string
	runtime      evidence.Runtime
	thrown       bool // there is an exception
	// innermost is the cause that says most, or else the message. frame is the
	// application's top frame, in the deepest cause that has one.
	innermost  string
	frame      evidence.Frame
	consuming  bool // it ran in or under a consumer's loop
	serving    bool // it ran for a request, or on a schedule
	networking bool // it ran in Kafka's network code
	fromTop    bool // a Python traceback that starts at the program's top level
	fatal      bool // the runtime printed it as it ended the process
}

// maxDetail is how much of an exception's text is quoted.
const maxDetail = 300

// traceReader holds what is needed only while a trace's lines come in.
type traceReader struct {
	trace
	above        string // the line before
	seekingFrame bool
	suppressed   bool
	python       traceback
}

func parseTrace(first, rest string) trace {
	t := traceReader{trace: trace{innermost: first, fatal: isGoCrash(first)}, seekingFrame: true}
	t.addProse(first)
	if t.above = first; t.fatal {
		t.thrown, t.runtime, t.innermost = true, evidence.Go, first
	}
	for text := range strings.Lines(rest) {
		if text = strings.TrimSpace(text); text != "" {
			t.add(text)
			t.above = text
		}
	}
	if at := strings.LastIndex(t.innermost, "nested exception is "); at >= 0 {
		t.innermost = t.innermost[at+len("nested exception is "):]
	}
	t.innermost = strings.ToValidUTF8(t.innermost[:min(len(t.innermost), maxDetail)], "")
	return t.trace
}

func (t *traceReader) add(text string) {
	switch {
	case layout.IsFrame(text):
		t.addFrame(text)
	case t.python.open:
		t.addTracebackLine(text)
	case strings.HasPrefix(text, "Suppressed:"):
		t.suppressed = true
	case isNodeTrailer(text):
		t.fatal, t.runtime = true, evidence.Node
	case t.runtime == evidence.Node && isProperty(text):
		t.addProperty(text)
	default:
		t.suppressed = false
		t.addProse(text)
	}
}

func (t *traceReader) addProse(text string) {
	t.prose = append(t.prose, text)
	t.python.note(text)
	// After a Python exception come only further lines of its message.
	if at := throwableAt(text); at >= 0 && t.runtime != evidence.Python {
		t.thrown, t.innermost, t.seekingFrame = true, strings.TrimSuffix(text[at:], " {"), true
	}
}

func (t *traceReader) addFrame(text string) {
	t.thrown = true
	t.consuming = t.consuming || IsConsumerFrame(text)
	t.networking = t.networking || strings.Contains(text, "kafka.common.network.")
	frame, runtime := parseFrame(text, t.above)
	t.runtime = cmp.Or(t.runtime, runtime)
	if known := runtimes.Of(runtime); known != nil && known.ServesOthers([]evidence.Frame{frame}) {
		t.serving = true
	}
	if t.seekingFrame && runtime != evidence.Python && !isApplication(frame, runtime) {
		t.libraryCalls = append(t.libraryCalls, text)
	}
	switch {
	case runtime == evidence.Python:
		t.python.addFrame(frame) // its exceptions are printed with their package
	case t.seekingFrame && !t.suppressed && isApplication(frame, runtime):
		t.frame, t.seekingFrame = frame, false
	case frame.Method == "panic" || frame.Method == "runtime.gopanic":
		t.seekingFrame = true // the frames above recovered from it
	}
}

// isProperty recognises what Node prints of an error's fields, between braces after its stack.
func isProperty(text string) bool {
	return !strings.HasPrefix(text, "[cause]:") && !strings.HasPrefix(text, "cause") && throwableAt(text) != 0
}

// addProperty keeps the fields that say what failed. The others hold the whole request.
func (t *traceReader) addProperty(text string) {
	switch key, _, _ := strings.Cut(text, ":"); key {
	case "code", "status", "statusCode", "url":
		t.prose = append(t.prose, text)
	}
}

// IsConsumerFrame reports whether a frame is of a consumer, or of a framework's loop around one.
func IsConsumerFrame(text string) bool {
	for _, mark := range signs.LoopFrames {
		if strings.Contains(text, mark) {
			return true
		}
	}
	return false
}

// throwableAt returns where text first names the class of an exception that was thrown, or -1.
func throwableAt(text string) int {
	text = text[:min(len(text), 2*maxDetail)]
	if strings.HasPrefix(text, "Error: ") || strings.HasPrefix(text, "Error [") { // Node's plain one
		return 0
	}
	for _, lead := range [...]string{"[cause]: ", "caused by: "} { // Node's and pino's
		if strings.HasPrefix(text, lead) && len(text) > len(lead) {
			return len(lead)
		}
	}
	for at := 0; at < len(text); {
		word := firstWord(text[at:])
		end := at + len(word)
		outer, _, _ := strings.Cut(word, "$") // HttpClientErrorException$BadRequest
		isClass := layout.IsThrowable(word) || layout.IsThrowable(outer)
		if isClass && standsAsClass(word, text[end:]) && usageAt(text, at, end) != listed {
			return at
		}
		at = end + 1
	}
	return -1
}

// standsAsClass tells a class that was thrown from a word in a sentence.
func standsAsClass(word, after string) bool {
	isFunction := word[0]-'a' < 26 && !strings.Contains(word, ".") // triggerUncaughtException(err)
	if word == "Error" || word == "Exception" || isFunction {
		return false
	}
	return strings.Contains(word, ".") || after == "" || after[0] == ':' || after[0] == '(' || strings.HasPrefix(after, " [ERR")
}

func isGoCrash(text string) bool {
	return strings.HasPrefix(text, "panic: ") || strings.HasPrefix(text, "fatal error: ")
}

// isNodeTrailer recognises "Node.js v20.11.0", which ends the report of an uncaught error.
func isNodeTrailer(text string) bool {
	return strings.HasPrefix(text, "Node.js v") && strings.Count(text, " ") == 1
}

// OpensCrash reports whether a trimmed line is how Python or Go starts to report an error that nothing caught.
func OpensCrash(text string) bool { return opensTraceback(text) || isGoCrash(text) }

// OpensTrace reports whether a trimmed line with no header is the first of a stack trace.
func OpensTrace(text string) bool {
	return throwableAt(text) == 0 || OpensCrash(text) || literal.HasPrefix(text, "exception in thread")
}

// ContinuesTrace reports whether a trimmed line can only belong to a stack trace above it.
func ContinuesTrace(text string) bool {
	return layout.IsFrame(text) || strings.HasPrefix(text, "Caused by") || strings.HasPrefix(text, "Suppressed:") ||
		ChainsTraceback(text) || isNodeTrailer(text) || strings.HasPrefix(text, "[signal SIG")
}

// StatesError recognises an error by its words alone, for a line that has no level.
func StatesError(text string) bool {
	if literal.HasPrefix(text, "failed to ") {
		return true
	}
	for _, start := range [...]string{"error ", "fatal ", "unable to ", "could not ", "cannot ", "unhandled ", "uncaught "} {
		if literal.HasPrefix(text, start) {
			return strings.Contains(text, ": ")
		}
	}
	at := throwableAt(text)
	return at >= 0 && strings.HasPrefix(text[at+len(firstWord(text[at:])):], ": ")
}
