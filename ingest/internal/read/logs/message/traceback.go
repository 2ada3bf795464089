package message

import (
	"strings"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// traceback is the state of a Python traceback. Its frames run from the outside
// in, and its exception comes last; a chain of them starts with the first cause.
type traceback struct {
	open   bool // between "Traceback" and the exception
	frames int
	top    bool           // the first frame is the program's top level
	frame  evidence.Frame // the application's innermost so far
	wraps  bool           // the exception above is this one's direct cause
}

func opensTraceback(text string) bool { return strings.HasPrefix(text, "Traceback (most") }

// ChainsTraceback recognises the sentences that Python puts between two tracebacks.
func ChainsTraceback(text string) bool {
	return strings.HasPrefix(text, "During handling of the above") || strings.HasPrefix(text, "The above exception was")
}

// EndsTraceback reports whether a trimmed line inside a traceback is its
// exception. Python's classes may have any name: "decimal.InvalidOperation: …".
func EndsTraceback(text string) bool {
	class := firstWord(text)
	name := class[strings.LastIndexByte(class, '.')+1:]
	if name == "" || len(text) > len(class) && text[len(class)] != ':' {
		return false
	}
	isCapitalised := name[0]-'A' < 26 && strings.ToUpper(name) != name
	return isCapitalised || name != class && (strings.HasSuffix(name, "error") || name == "timeout")
}

func (p *traceback) note(text string) {
	switch {
	case opensTraceback(text):
		*p = traceback{open: true, wraps: p.wraps}
	case ChainsTraceback(text):
		p.wraps = strings.HasPrefix(text, "The above")
	}
}

func (p *traceback) addFrame(frame evidence.Frame) {
	if p.open = true; p.frames == 0 {
		p.top = frame.Method == "<module>" || frame.Method == "_run_module_as_main"
	}
	if p.frames++; isApplication(frame, evidence.Python) {
		p.frame = frame
	}
}

// addTracebackLine passes over source lines, whose words are code and no error.
func (t *traceReader) addTracebackLine(text string) {
	if !EndsTraceback(text) {
		return
	}
	t.prose, t.python.open = append(t.prose, text), false
	t.thrown, t.fromTop = true, t.python.top && text != "KeyboardInterrupt" // which is asked for
	if causeIsTheApplications := t.python.wraps && t.frame.Method != ""; causeIsTheApplications {
		return
	}
	if t.innermost = text; t.python.frame.Method != "" {
		t.frame = t.python.frame
	}
}
