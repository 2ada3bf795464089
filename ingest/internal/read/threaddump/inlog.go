package threaddump

import (
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
)

// Lifter tells the lines of a Go, Python or Node dump from those of the log that it was written into.
type Lifter struct {
	Format *format.Format
	// Opens recognises a trimmed line that a dump may start with: its banner, or a thread's header.
	Opens func(text string) bool
	// Holds recognises its other lines.
	Holds func(text string, indented bool) bool
}

// LifterMarks are literals of which every line that opens such a dump holds one.
var LifterMarks = []string{"goroutine ", "call first)", " (idle)", " (active", `"reportVersion"`}

var lifters = []Lifter{
	{&Goroutines, layout.IsGoroutineHeader, func(text string, _ bool) bool {
		_, isLocation := layout.GoLocation(text)
		return isLocation || layout.IsGoCall(text)
	}},
	{&GoProfile, func(text string) bool { return strings.HasPrefix(text, profileBanner) }, func(text string, _ bool) bool {
		return strings.HasPrefix(text, "#") || profileStack.MatchString(text)
	}},
	{&Faulthandler, func(text string) bool {
		return strings.HasSuffix(text, "call first):") && faultThread.MatchString(text)
	}, func(text string, _ bool) bool { return faultFrame.MatchString(text) }},
	{&PySpy, func(text string) bool {
		return strings.HasPrefix(text, "Thread ") && pySpyThread.MatchString(text)
	}, func(text string, _ bool) bool { return pySpyFrame.MatchString(text) }},
	{&NodeReport, func(text string) bool {
		return strings.HasPrefix(text, `"reportVersion":`) || strings.HasPrefix(text, `{"header":{"reportVersion"`)
	}, func(text string, indented bool) bool { return indented || text == "}" }},
}

// LifterOf returns the lifter of the dump that a trimmed line opens, or nil.
func LifterOf(text string) *Lifter {
	if text == "" || !strings.ContainsRune(`gCTS"{`, rune(text[0])) { // spares most of a log's lines
		return nil
	}
	for i := range lifters {
		if lifters[i].Opens(text) {
			return &lifters[i]
		}
	}
	return nil
}

// Lead is what comes before the line that opened a dump, and went by unrecognised.
func (l *Lifter) Lead(text string) string {
	if strings.HasPrefix(text, `"reportVersion":`) {
		return `{"header": {`
	}
	return ""
}

// Identity is the part of an opening line that no dump has twice.
func (l *Lifter) Identity(text string) string {
	if l.Format == &GoProfile {
		return profileBanner
	}
	text = strings.TrimPrefix(strings.TrimPrefix(text, "Current t"), "T")
	return text[:max(strings.IndexAny(text, "[(:"), 0)]
}
