package logs

import (
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
)

// fragment is the start of a line that a container runtime split.
type fragment struct {
	stream string
	text   []byte
	stamp  layout.Stamp
}

// joinFragment reports whether e is, or has now become, a whole line.
func (r *reducer) joinFragment(e *entry) bool {
	const maxSplitLines = 16 // at once, each in a stream of its own
	at := slices.IndexFunc(r.fragments, func(f fragment) bool { return f.stream == e.line.Stream })
	if at < 0 {
		if e.line.Partial {
			started := fragment{strings.Clone(e.line.Stream), []byte(e.line.Text), e.line.Stamp}
			r.fragments = append(r.fragments[max(len(r.fragments)-maxSplitLines, 0):], started)
		}
		return !e.line.Partial
	}
	f := &r.fragments[at]
	if len(f.text) < maxKafkaLine {
		f.text = append(f.text, e.line.Text...)
	}
	if e.line.Partial {
		return false
	}
	// The stamp makes a collector's line of it again, which is what examine takes.
	joined := f.stamp.Time().Format("2006-01-02T15:04:05.000000000Z ") + string(f.text)
	if f.stream != "" {
		joined = "[pod/" + f.stream + "] " + joined
	}
	*e = entry{marked: true}
	r.examiner.examine(joined, e)
	r.fragments = slices.Delete(r.fragments, at, at+1)
	return true
}
