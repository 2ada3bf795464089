package logs

import (
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/message"
)

// census counts the lines of a text by how much they look like a log's.
type census struct {
	classifier     message.Classifier
	lines, damaged int
	likely         int // with a header, a frame, or in Kafka's words
	records        int // with a time and a level
	dated          int // with a date and words, but no level
	crashes        int // first lines of tracebacks and panics
	kafkaRecords   int // in Kafka's words, with a header or prefix
}

// takeCensus stops when it has counted enough.
func takeCensus(head string, enough func(*census) bool) *census {
	c := &census{}
	var parser layout.Parser
	for raw := range strings.FieldsFuncSeq(plainSpaces(head), func(r rune) bool { return r == '\n' || r == '\r' }) {
		var line layout.Line
		parser.Reset()
		if parser.Parse(raw, &line); line.Message != "" {
			c.add(&line)
		}
		if enough(c) {
			break
		}
	}
	return c
}

func (c *census) add(line *layout.Line) {
	c.lines++
	if strings.Contains(line.Text, "\x00") {
		c.damaged++
		return
	}
	text, stamped := line.Message, !line.Stamp.IsZero()
	match := c.classifier.Classify(line)
	switch {
	case statisticsIn(line) != "", stamped && match.Any(), match.Any() && strings.HasPrefix(text, message.ConsumerPrefix):
		c.kafkaRecords++
	case stamped && line.Level != layout.NoLevel:
		c.records++
	case !line.Headed && message.OpensCrash(text):
		c.crashes++
	case stamped && hasWords(text):
		if line.Stamp.Clock >= layout.NoZone { // as Go's log package writes
			c.dated++
		}
	case line.Structured, layout.IsFrame(text):
	case looksQuoted(line.Text) && !line.Headed:
		return
	case message.OpensTrace(text) && strings.ContainsAny(text, ":."), message.ContinuesTrace(text), match.InSentence():
	case match.BySupervisor(), message.StatesError(text), message.StatesBareTime(text):
	case line.Level != layout.NoLevel && !looksQuoted(line.Text):
	default:
		return
	}
	c.likely++
}

// hasWords tells a message from the rest of a row of numbers.
func hasWords(text string) bool {
	words := 0
	for word := range strings.FieldsSeq(text) {
		if first := word[0]; first|0x20 >= 'a' && first|0x20 <= 'z' || first >= 0x80 {
			words++
		}
	}
	return words >= 2
}

// looksQuoted recognises source code and Markdown, which may quote a message.
func looksQuoted(text string) bool {
	text = strings.TrimSpace(text)
	for _, start := range []string{"//", "/*", "* ", "# ", "| ", "import ", "package "} {
		if strings.HasPrefix(text, start) {
			return true
		}
	}
	hasCall := strings.Contains(text, `("`) && !strings.Contains(text, "Error(")
	hasCodeSpan := strings.Contains(text, "`") && !strings.Contains(text, "`LeaveGroup`")
	return hasCall || hasCodeSpan || strings.HasSuffix(text, ";") || strings.HasSuffix(text, "{")
}

// Detect reports whether the start of a text looks like a log. One pasted Kafka
// line or stack trace does; prose, source code and binary data don't.
func Detect(head string) bool {
	isText := !strings.Contains(head, "\x00")
	c := takeCensus(head, func(c *census) bool { return isText && c.provesLog() })
	if isBinary := 10*c.damaged > c.lines && c.records+c.kafkaRecords <= c.damaged; isBinary {
		return false
	}
	// A crash prints source lines and values, which look like no log's, so fewer must.
	isCrash := c.crashes > 0 && 10*c.likely >= c.lines
	return c.provesLog() || isCrash || c.likely > 0 && 5*c.likely >= c.lines
}

// HasRecords reports whether a text has a crash, or log records with their times, as a log
// with thread dumps in it does and a thread dump alone doesn't.
func HasRecords(head string) bool {
	return takeCensus(head, (*census).hasRecords).hasRecords()
}

func (c *census) provesLog() bool  { return c.kafkaRecords > 0 || c.records >= 3 }
func (c *census) hasRecords() bool { return c.records+c.kafkaRecords+c.crashes+c.dated > 0 }

// WithoutRecords leaves out the lines that can only be an application's log records.
func WithoutRecords(text string) string {
	var others strings.Builder
	var parser layout.Parser
	var line layout.Line
	for raw := range strings.Lines(text) {
		parser.Reset()
		parser.Parse(strings.TrimSuffix(raw, "\n"), &line)
		isRecord := !line.Stamp.IsZero() && line.Level != layout.NoLevel && line.Message != "" && roleOf(&line) == ordinary
		if !isRecord || strings.Contains(raw, "[gc") { // the JVM's own log has levels too
			others.WriteString(raw)
		}
	}
	return others.String()
}
