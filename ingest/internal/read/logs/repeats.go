package logs

import (
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/message"
)

// repeats remembers what the examiner made of the lines of records. A storm, a client at DEBUG or a flood of one
// stack trace is a few lines over and over. It holds only lines that any search picks, so a repeat needs none.
type repeats map[uint64]*repeat

// mostRepeats is room for some dozens of messages from a hundred consumers.
const mostRepeats = 4096

type repeat struct {
	entry entry
	// The message starts at from, and ends trailing bytes before the line does.
	from, trailing int
}

// outline is a line as far as it is read to look it up. Its key is equal for lines that differ only in the digits of a
// leading ISO time, or in the numbers and ids after a Java consumer's prefix. Numbers between the two count, as they
// tell threads and consumers apart.
type outline struct {
	key        uint64
	text       string
	stamp      layout.Stamp
	stampEnd   int
	byConsumer bool
}

func (x *examiner) outline(raw string, o *outline) {
	o.text = strings.TrimSuffix(raw, "\r")
	o.stamp, o.stampEnd = x.parser.LeadingStamp(o.text)
	stamp, rest := o.text[:o.stampEnd], o.text[o.stampEnd:]
	exact := message.ConsumerPrefixEnd(rest)
	o.byConsumer = exact < len(rest)
	o.key = mix(message.Fingerprint(stamp), rest[:exact]) + message.Fingerprint(rest[exact:])
}

// recall is examineAnew for a repeat, and reports whether the line is one.
func (x *examiner) recall(o *outline, e *entry) bool {
	known := x.repeats[o.key]
	if known == nil {
		return false
	}
	index, start, length := e.index, e.start, e.length
	*e = known.entry
	e.index, e.start, e.length = index, start, length
	e.line.Text, e.line.Stamp, e.line.Message = o.text, o.stamp, o.text[known.from:len(o.text)-known.trailing]
	if o.byConsumer {
		e.digest = mix(0, e.line.Message)
	}
	return true
}

// mayRepeat reports whether the entry holds for all lines with this outline, and is worth remembering.
func mayRepeat(o *outline, e *entry) bool {
	line := &e.line
	switch {
	case line.Text != o.text || line.Stamp != o.stamp || line.Structured:
		return false
	case o.byConsumer:
		return e.role == ordinary && strings.HasPrefix(line.Message, message.ConsumerPrefix)
	}
	return e.kept || e.role == frame
}

func (x *examiner) remember(o *outline, e *entry) {
	// A second time wins over the leading one, even where the two agree in this line.
	var rest layout.Line
	x.parser.Parse(o.text[o.stampEnd:], &rest)
	from := strings.LastIndex(o.text, e.line.Message)
	if from < o.stampEnd || !rest.Stamp.IsZero() || !standsOut(o.text) && fixedMarkSet().Find(o.text) < 0 {
		return
	}
	if x.repeats == nil || len(x.repeats) == mostRepeats {
		x.repeats = repeats{}
	}
	r := &repeat{entry: *e, from: from, trailing: len(o.text) - from - len(e.line.Message)}
	x.repeats[o.key], r.entry.marked = r, true
	line, partition := &r.entry.line, &r.entry.place.Partition.Value
	line.Text, line.Message, line.Thread, line.Logger = "", "", strings.Clone(line.Thread), strings.Clone(line.Logger)
	partition.Topic = strings.Clone(partition.Topic)
}

// sightings spare a flood of errors that all differ the cost of being remembered. A rare false one does no harm.
type sightings struct {
	bits  [1 << 10]uint64
	count int
}

// again notes a key, and reports whether it came lately.
func (s *sightings) again(key uint64) bool {
	if s.count++; s.count > mostRepeats {
		*s = sightings{}
	}
	word, bit := &s.bits[key>>32%uint64(len(s.bits))], uint64(1)<<(key>>58)
	seen := *word&bit != 0
	*word |= bit
	return seen
}
