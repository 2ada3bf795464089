package threaddump

import (
	"regexp"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// stackReader is what the readers of Go's, Python's and Node's dumps share. None of those names a lock's holder.
type stackReader struct {
	*builder
	part    format.Part
	lines   []string
	runtime evidence.Runtime
	result  format.Result

	pid    int
	seen   map[string]bool // the ids in the current dump
	thread *entry          // nil between threads
}

func newStackReader(part format.Part, runtime evidence.Runtime) *stackReader {
	return &stackReader{builder: newBuilder(), part: part, lines: unwrappedLines(part.Text), runtime: runtime}
}

func (r *stackReader) startDump(index int) {
	dump := evidence.ThreadDump{Origin: r.part.Origin(index, format.Excerpt(r.lines[index])), NoLocks: true}
	dump.Runtime, dump.PID = r.runtime, r.pid
	r.start(dump)
	r.seen, r.thread = map[string]bool{}, nil
}

// addThread begins another dump if this one has a thread with that id already. The id may be empty.
func (r *stackReader) addThread(index int, thread evidence.Thread, id string) {
	if r.seen == nil || r.seen[id] {
		r.startDump(index)
	}
	thread.Line = r.part.FirstLine + index
	r.seen[id], r.thread = id != "", r.add(&entry{Thread: thread})
}

// damaged counts a line, and marks its dump as one that may lack threads.
func (r *stackReader) damaged(index int, why string) {
	r.result.Skip(r.part, index, r.lines[index], why)
	r.dump.Partial = true
}

func (r *stackReader) store(into *evidence.Set) (format.Result, error) {
	return store(r.part, r.finish(), r.result, into)
}

// jsonStart is where a JSON value starts in a part.
type jsonStart struct{ offset, index int }

// jsonStarts finds where a pattern matches.
func jsonStarts(text string, pattern *regexp.Regexp) []jsonStart {
	matches := pattern.FindAllStringIndex(text, -1)
	starts := make([]jsonStart, len(matches))
	var last jsonStart
	for i, match := range matches {
		last = jsonStart{match[0], last.index + strings.Count(text[last.offset:match[0]], "\n")}
		starts[i] = last
	}
	return starts
}
