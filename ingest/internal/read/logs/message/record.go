package message

import (
	"cmp"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Record is a log record that was matched against the table.
type Record struct {
	Line  layout.Line
	Match Match
	// Who holds the thread, client and ids that the record names, whether or not it means anything.
	Who         evidence.Event
	Attribution clients.Attribution

	first  string // the first line of the message
	body   string // the message and the lines after it, without frames
	trace  trace
	fields fields
}

// Parse reads a record from its first line and the text that follows it.
func (c *Classifier) Parse(line layout.Line, rest string) *Record {
	r := &Record{Line: line, fields: fields{}}
	var more string
	r.first, more, _ = strings.Cut(line.Message, "\n")
	if r.Match = c.Classify(&line); IsConfigDump(r.first) {
		r.Who.Thread = ThreadName(line.Thread)
		return r
	}
	r.unwrap(rest)
	r.trace = parseTrace(r.first, more+"\n"+rest)
	r.body = strings.Join(r.trace.prose, "\n")
	if len(r.trace.prose) > 1 {
		deep := find(r.body, leastUsage(&line))
		r.Match[thrown], r.Match[cause] = cmp.Or(deep[thrown], r.Match[thrown]), cmp.Or(deep[cause], r.Match[cause])
	}
	r.takeWholeNames()
	r.fields.take(r.first, prefixTemplates...)
	r.fields.take(r.first, r.Match.row(statement).Templates...)
	if stated := r.Match.row(statement); stated.Multiline {
		r.fields.take(r.body, stated.Templates...)
	}
	r.fields.take(r.body, r.Match.row(thrown).Templates...)
	if r.Match.ByKafka() {
		r.fields.take(r.first, sentenceTemplates...)
	}
	r.identify()
	return r
}

// unwrap mends a line that a terminal or a mail broke, if the whole of it matches
// a more specific row than its start did.
func (r *Record) unwrap(rest string) {
	const narrowest, mostLines = 60, 8 // nothing wraps at fewer columns, and Kafka's longest sentence then fits
	var pieces []string
	for piece := range strings.Lines(rest) {
		if piece = strings.TrimSpace(piece); len(pieces) == mostLines || ContinuesTrace(piece) || OpensTrace(piece) {
			break
		}
		if piece != "" {
			pieces = append(pieces, piece)
		}
	}
	if len(pieces) == 0 || len(r.Line.Text) < narrowest || r.Line.Structured || r.Match.row(statement).Multiline {
		return
	}
	start := r.first
	for _, glue := range []string{"", " "} {
		whole := start + glue + strings.Join(pieces, glue)
		m := find(whole, leastUsage(&r.Line))
		if m.ByKafka() && (r.Match[statement] == 0 || m[statement] < r.Match[statement]) {
			r.first, r.Match[statement] = whole, m[statement]
		}
		r.Match[thrown] = cmp.Or(r.Match[thrown], m[thrown])
	}
}

// IsConfigDump reports whether a message heads a client's or broker's settings.
func IsConfigDump(text string) bool { return strings.Contains(text, "Config values:") }

// IsConfigDump reports whether the record lists a client's or broker's settings.
func (r *Record) IsConfigDump() bool { return IsConfigDump(r.first) }
