package logs

import (
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/message"
)

// repeats remembers what the examiner made of the Java consumer's lines. A storm, or a client at DEBUG, is a few
// messages from a few consumers, over and over with other numbers.
type repeats [1 << 10]repeat

type repeat struct {
	key   uint64
	entry entry
	// The message starts at from, and ends trailing bytes before the line does.
	from, trailing int
}

// examineRepeat is examineAnew for a line that starts with an ISO time and names a consumer. It reports whether the line is one.
func (x *examiner) examineRepeat(raw string, e *entry) bool {
	stamp, stampEnd := x.parser.LeadingStamp(raw)
	if stampEnd == 0 {
		return false
	}
	subjectEnd := message.ConsumerPrefixEnd(raw)
	if subjectEnd < stampEnd {
		return false
	}
	// Numbers count up to the consumer's name, as they tell threads and consumers apart.
	key := mix(x.classifier.Fingerprint(raw), raw[stampEnd:subjectEnd])
	if x.repeats == nil {
		x.repeats = &repeats{}
	}
	known := &x.repeats[key>>32%uint64(len(x.repeats))]
	if known.key != key {
		x.examineAnew(raw, e)
		line := &e.line
		if e.kafkas && e.role == ordinary && line.Text == raw && line.Stamp == stamp && line.Stream == "" && !line.Structured {
			known.remember(key, raw, e)
		}
		return true
	}
	index, start, length, marked := e.index, e.start, e.length, e.marked
	*e = known.entry
	e.index, e.start, e.length, e.marked = index, start, length, marked
	e.line.Text, e.line.Stamp, e.line.Message = raw, stamp, raw[known.from:len(raw)-known.trailing]
	e.digest = mix(0, e.line.Message)
	return true
}

func (r *repeat) remember(key uint64, raw string, e *entry) {
	from := strings.Index(raw, e.line.Message)
	if from < 0 || !strings.HasPrefix(e.line.Message, message.ConsumerPrefix) {
		return
	}
	*r = repeat{key: key, entry: *e, from: from, trailing: len(raw) - from - len(e.line.Message)}
	line := &r.entry.line
	line.Text, line.Message, line.Thread, line.Logger = "", "", strings.Clone(line.Thread), strings.Clone(line.Logger)
}
