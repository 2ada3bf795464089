// Package layout takes a log line apart, whatever wrote it: it peels off what
// collectors put around the line, then finds the time, level, thread, logger
// and message by their looks rather than by a list of patterns.
//
// Nothing here allocates once a Parser is warm.
package layout

import (
	"strings"
	"unsafe"
)

// Level is a record's severity.
type Level uint8

// The levels. Trace counts as Debug, and Fatal as Error.
const (
	NoLevel Level = iota
	Debug
	Info
	Warn
	Error
)

func (l Level) String() string { return [...]string{"", "DEBUG", "INFO", "WARN", "ERROR"}[l] }

// Line is one line of a log. Its strings point into the text that was parsed,
// or into the Parser until its next Reset.
type Line struct {
	Stream string // the pod, container or process that a collector names
	Text   string // the line as the application wrote it, without colours
	Stamp  Stamp
	Level  Level
	Thread string
	Logger string
	// Message is the rest of Text. For JSON and logfmt, it is the message, then
	// the other fields as key=value, then any stack trace on further lines.
	Message string

	Headed     bool // the application's own time or level starts the line
	Structured bool // JSON or logfmt
	Partial    bool // a fragment, which the stream's next line continues
	Damaged    bool // binary, or JSON that is cut off
	// AmbiguousDate marks a date such as 01/02/2024 that was read month first.
	AmbiguousDate bool
}

// Parser parses lines. Its zero value is ready, and it is not for concurrent use.
type Parser struct {
	Order DayOrder

	provenOrder DayOrder
	ambiguous   bool
	scratch     []byte

	// Most lines have the date of the one before.
	lastISO              [len("2024-05-01")]byte
	lastISODate, lastDay date
	lastMidnight         int64
}

// Reset reuses the memory behind the lines parsed so far.
func (p *Parser) Reset() { p.scratch = p.scratch[:0] }

// ProvenOrder is the order that some date so far could only have been in.
func (p *Parser) ProvenOrder() DayOrder { return p.provenOrder }

// Parse takes apart one physical line, without its line feed.
func (p *Parser) Parse(raw string, line *Line) {
	for len(raw) > 0 && raw[len(raw)-1] == '\r' {
		raw = raw[:len(raw)-1]
	}
	for len(raw) > 0 && raw[0] == 0 { // the hole that copytruncate leaves
		raw = raw[1:]
	}
	p.ambiguous = false
	*line = Line{Text: p.withoutColours(strings.TrimPrefix(raw, "\ufeff"))}
	line.Damaged = strings.IndexByte(line.Text, 0) >= 0
	p.unwrap(line)
	collected := line.Stamp
	line.Stamp = Stamp{}
	p.parseApplication(line)
	line.Headed = line.Headed || line.Level != NoLevel || !line.Stamp.IsZero()
	line.Stamp = combine(collected, line.Stamp)
	line.AmbiguousDate = p.ambiguous
}

func (p *Parser) parseApplication(line *Line) {
	text := trimBlanks(line.Text)
	line.Message = text
	switch {
	case text == "" || IsFrame(text), strings.HasPrefix(text, "panic: "):
	case isJSON(text):
		p.parseJSON(text, line)
	case p.parseLibrdkafka(text, line), p.parseLogfmt(text, line):
	default:
		p.parseHeader(text, line)
	}
}

// since returns what was appended to the scratch space from start on.
func (p *Parser) since(start int) string {
	return unsafe.String(unsafe.SliceData(p.scratch[start:]), len(p.scratch)-start)
}

func (p *Parser) withoutColours(text string) string {
	const escape = '\x1b'
	at := strings.IndexByte(text, escape)
	if at < 0 {
		return text
	}
	start := len(p.scratch)
	for ; at >= 0; at = strings.IndexByte(text, escape) {
		p.scratch = append(p.scratch, text[:at]...)
		if at++; at < len(text) && text[at] == '[' {
			for at++; at < len(text) && text[at] >= '0' && text[at] <= '?'; at++ {
			}
			at++
		}
		text = text[min(at, len(text)):]
	}
	p.scratch = append(p.scratch, text...)
	return p.since(start)
}

func trimBlanks(text string) string {
	for len(text) > 0 && isBlank(text[0]) {
		text = text[1:]
	}
	for len(text) > 0 && isBlank(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text
}

// levelOf reads a level's name in any case.
func levelOf(word string) Level {
	var upper [len("INFORMATION")]byte
	if len(word) < 3 || len(word) > len(upper) {
		return NoLevel
	}
	for i := range len(word) {
		upper[i] = word[i] &^ 0x20
	}
	switch string(upper[:len(word)]) {
	case "TRACE", "DEBUG", "DBG", "DBUG", "DEBU", "TRC", "FINE", "FINER", "FINEST", "VERBOSE":
		return Debug
	case "INFO", "INF", "INFORMATION", "NOTICE", "LOG":
		return Info
	case "WARN", "WARNING", "WRN":
		return Warn
	case "ERROR", "ERR", "ERRO", "ERRR", "EROR", "FATAL", "FTL", "FAIL", "SEVERE", "CRITICAL", "CRIT", "PANIC":
		return Error
	}
	return NoLevel
}

func syslogLevel(number int64) Level {
	return [...]Level{Error, Error, Error, Error, Warn, Info, Info, Debug}[min(max(number, 0), 7)]
}
