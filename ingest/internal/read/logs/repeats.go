package logs

import (
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/message"
)

// repeats remembers what the examiner made of the Java consumer's lines. A storm, or a client at DEBUG, is a few
// messages from a few consumers, over and over with other numbers.
type repeats map[uint64]*repeat

const mostRepeats = 4096

type repeat struct {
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
	known := x.repeats[key]
	if known == nil {
		x.examineAnew(raw, e)
		line := &e.line
		if e.kafkas && e.role == ordinary && line.Text == raw && line.Stamp == stamp && line.Stream == "" && !line.Structured {
			x.remember(key, raw, e)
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

func (x *examiner) remember(key uint64, raw string, e *entry) {
	from := strings.Index(raw, e.line.Message)
	if from < 0 || !strings.HasPrefix(e.line.Message, message.ConsumerPrefix) {
		return
	}
	if x.repeats == nil || len(x.repeats) == mostRepeats {
		x.repeats = repeats{}
	}
	r := &repeat{entry: *e, from: from, trailing: len(raw) - from - len(e.line.Message)}
	x.repeats[key] = r
	line := &r.entry.line
	line.Text, line.Message, line.Thread, line.Logger = "", "", strings.Clone(line.Thread), strings.Clone(line.Logger)
}
