package message

import (
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/literal"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/runtimes"
)

// trace is what a record's stack trace shows.
type trace struct {
	prose      []string // the lines that are not frames
	thrown     bool     // there is an exception
	innermost  string   // its deepest cause, or else the message
	frame      string   // the application's top frame, in the deepest cause that has one
	consuming  bool     // it ran in or under a consumer's loop
	networking bool     // it ran in Kafka's network code
	fromModule bool     // a Python traceback that reaches the program's top level
}

const maxDetail = 300

func parseTrace(first, rest string) trace {
	t := trace{innermost: first}
	seekingFrame, suppressed := true, false
	t.addProse(first)
	for text := range strings.Lines(rest) {
		text = strings.TrimSpace(text)
		switch {
		case text == "":
		case layout.IsFrame(text):
			if t.addFrame(text, seekingFrame && !suppressed) {
				seekingFrame = false
			}
		case strings.HasPrefix(text, "Suppressed:"):
			suppressed = true
		default:
			suppressed = false
			seekingFrame = t.addProse(text) || seekingFrame
		}
	}
	if at := strings.LastIndex(t.innermost, "nested exception is "); at >= 0 {
		t.innermost = t.innermost[at+len("nested exception is "):]
	}
	t.innermost = strings.ToValidUTF8(t.innermost[:min(len(t.innermost), maxDetail)], "")
	return t
}

// addProse reports whether the line names an exception.
func (t *trace) addProse(text string) bool {
	t.prose = append(t.prose, text)
	at := throwableAt(text)
	if at >= 0 {
		t.thrown, t.innermost = true, text[at:]
	}
	return at >= 0
}

// addFrame reports whether it took the frame as the application's.
func (t *trace) addFrame(text string, wanted bool) bool {
	t.thrown = true
	t.consuming = t.consuming || IsConsumerFrame(text)
	t.networking = t.networking || strings.Contains(text, "kafka.common.network.")
	t.fromModule = t.fromModule || strings.HasSuffix(text, "in <module>")
	method, _, called := strings.Cut(strings.TrimSpace(strings.TrimPrefix(text, "at")), "(")
	method = method[strings.LastIndexByte(method, '/')+1:]
	if !wanted || !called || !strings.Contains(method, ".") || strings.Contains(method, " ") || !runtimes.JVM.IsApplication(evidence.Frame{Method: method}) {
		return false
	}
	t.frame = method
	return true
}

var consumerFrames = []string{
	"clients.consumer.KafkaConsumer.", "$ListenerConsumer.", "StreamThread.run", "WorkerSinkTask.", "kafka.consumer.ConsumerIterator",
	"kafka/consumer/", "kafkajs/src/consumer/runner",
}

// IsConsumerFrame reports whether a frame is of a consumer, or of a framework's loop around one.
func IsConsumerFrame(text string) bool {
	for _, mark := range consumerFrames {
		if strings.Contains(text, mark) {
			return true
		}
	}
	return false
}

// throwableAt returns where text first names an exception's class, or -1.
func throwableAt(text string) int {
	text = text[:min(len(text), 2*maxDetail)]
	for at := 0; at < len(text); {
		end := at
		for end < len(text) && (isWordByte(text[end]) || text[end] == '.' || text[end] == '$') {
			end++
		}
		word := text[at:end]
		outer, _, _ := strings.Cut(word, "$") // HttpClientErrorException$BadRequest
		if (layout.IsThrowable(word) || layout.IsThrowable(outer)) && standsAsClass(word, text[end:]) {
			return at
		}
		at = end + 1
	}
	return -1
}

// standsAsClass tells a class that was thrown from a word in a sentence.
func standsAsClass(word, after string) bool {
	return word != "Error" && word != "Exception" && (strings.Contains(word, ".") || after == "" || after[0] == ':' || after[0] == '(')
}

// OpensTrace reports whether a trimmed line with no header is the first of a stack trace.
func OpensTrace(text string) bool {
	return throwableAt(text) == 0 || strings.HasPrefix(text, "Traceback (most") || strings.HasPrefix(text, "panic: ") ||
		literal.HasPrefix(text, "exception in thread")
}

// ContinuesTrace reports whether a trimmed line can only belong to a stack trace above it.
func ContinuesTrace(text string) bool {
	return layout.IsFrame(text) || strings.HasPrefix(text, "Caused by") || strings.HasPrefix(text, "Suppressed:") ||
		strings.HasPrefix(text, "During handling of the above") || strings.HasPrefix(text, "The above exception was")
}
