package logs

import (
	"hash/maphash"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/message"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// role is how a line relates to the lines above it.
type role uint8

const (
	ordinary role = iota
	blank
	frame      // of a stack trace
	traceLine  // "Caused by: …"
	traceStart // an exception with no header
	dumpStart
	liftedStart // of a dump that is no JVM's, or of one of its threads
	gcLine
	statisticsLine
)

// entry is all that can be said of a line without seeing another, so workers
// can work it out side by side.
type entry struct {
	index, start, length int  // within the block
	marked               bool // the search picks it; other lines matter only next to such a one

	line  layout.Line
	role  role
	match message.Match
	kind  evidence.EventKind

	kafkas       bool   // a Kafka library wrote it
	kept         bool   // it starts a record
	provesThread bool   // its thread is a consumer's
	evicts       bool   // it tells of a consumer's eviction
	series       uint64 // equal for records that may fold together
	digest       uint64 // of the exact message
	thread       uint64 // of its thread's name

	// Of the application's own lines.
	timed  bool
	timing message.Timing
	place  message.Place
	shape  uint64
}

// seed only tells strings apart. Nothing is ordered by a hash, so it can be random.
var seed = maphash.MakeSeed()

func mix(hash uint64, text string) uint64 {
	return (hash ^ maphash.String(seed, text)) * 0x9E3779B97F4A7C15
}

// examiner fills entries. Their strings are valid until it is reset.
type examiner struct {
	parser     layout.Parser
	classifier message.Classifier
	shape      []byte
	repeats    repeats
	sightings  sightings
}

func (x *examiner) reset(order layout.DayOrder) {
	x.parser.Reset()
	x.parser.Order = order
}

// examine reports whether the line was a repeat.
func (x *examiner) examine(raw string, e *entry) bool {
	var o outline
	if x.outline(raw, &o); x.recall(&o, e) {
		return true
	}
	if x.examineAnew(raw, e); mayRepeat(&o, e) && x.sightings.again(o.key) {
		x.remember(&o, e)
	}
	return false
}

func (x *examiner) examineAnew(raw string, e *entry) {
	line := &e.line
	x.parser.Parse(raw, line)
	e.thread = mix(0, line.Thread)
	if e.role = roleOf(line); e.role == blank || e.role == frame || e.role == statisticsLine || line.Partial {
		return
	}
	e.match = x.classifier.Classify(line)
	e.kind = e.match.Kind()
	e.kafkas = e.match.ByKafka() || message.IsKafkas(line)
	e.kept = e.kafkas || line.Level >= layout.Warn || e.role == traceStart || e.role == traceLine || statesError(line) ||
		e.match.Statement() || e.match.Any() && (line.Level == layout.NoLevel || !e.match.OnlyDownstream())
	e.provesThread = line.Thread != "" && (clients.NamedAsConsumer(line.Thread) || message.ProvesConsumerThread(line, e.match))
	e.evicts = isEviction(e.kind) && !message.IsOtherClient(line)
	e.digest = mix(0, line.Message)
	if e.kept {
		e.series = x.seriesOf(e)
	}
	if !e.kafkas && e.role == ordinary {
		first, _, _ := strings.Cut(line.Message, "\n")
		e.timing, e.timed = message.StatedTime(first)
		e.place = message.Locate(cut(first, maxSample))
		e.shape = mix(0, view(x.workShape(e)))
	}
}

func statesError(line *layout.Line) bool {
	return line.Level == layout.NoLevel && message.StatesError(line.Message)
}

func (x *examiner) workShape(e *entry) []byte {
	x.shape = message.AppendWorkShape(x.shape[:0], e.line.Message, e.timed)
	return x.shape
}

func (x *examiner) seriesOf(e *entry) uint64 {
	line := &e.line
	hash := uint64(line.Level) | matchKey(e.match)
	subject, rest := message.Subject(line.Message)
	hash = mix(mix(mix(hash, line.Stream), subject), seriesThread(e))
	if !e.match.ByKafka() || e.kind == "" {
		hash = x.mixShape(hash, rest)
	}
	if _, more, found := strings.Cut(line.Message, "\n"); found {
		hash = x.mixShape(hash, more)
	}
	return hash
}

func matchKey(m message.Match) uint64 { return uint64(m[0])<<8 | uint64(m[1])<<24 | uint64(m[2])<<40 }

// seriesThread lets a pool's threads share a series, unless the line is about a consumer.
func seriesThread(e *entry) string {
	if e.provesThread || e.kind != "" && e.match.ByKafka() && !e.match.ByBroker() {
		return e.line.Thread
	}
	if e.line.Level == layout.Error && !strings.Contains(e.line.Thread, "exec-") {
		return e.line.Thread
	}
	return layout.TrimNumber(e.line.Thread)
}

func (x *examiner) mixShape(hash uint64, text string) uint64 {
	x.shape = message.AppendShape(x.shape[:0], text)
	return mix(hash, view(x.shape))
}

func roleOf(line *layout.Line) role {
	text := line.Message
	switch {
	case text == "" && !line.Headed:
		return blank
	case startsDump(text):
		return dumpStart
	case lifterOf(line) != nil:
		return liftedStart
	case statisticsIn(line) != "":
		return statisticsLine
	case isGCLine(line.Text):
		return gcLine
	case line.Structured && strings.Contains(text, "\n"):
		return ordinary
	case layout.IsFrame(text):
		return frame
	case message.ContinuesTrace(text):
		return traceLine
	case !line.Headed && message.OpensTrace(text):
		return traceStart
	}
	return ordinary
}
