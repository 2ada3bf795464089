package layout

import "strings"

// A header is a run of stamps, levels, bracketed names, numbers and loggers, in
// any order. These are some of the layouts that it covers:
//
//	[2024-05-01 10:00:00,123] INFO message (logger)
//	2024-05-01 10:00:00.123  INFO 1 --- [shop] [ntainer#0-0-C-1] logger : message
//	10:00:00.123 [main] INFO logger - message
//	2024-05-01 10:00:00,123 - logger - 879 [thread] INFO  [] - message
//	2024-05-01 10:00:00,123 INFO  [logger] (thread) message
//	WARNING:logger:message
type header struct {
	cursor
	line *Line
	// end is where the last token that surely belongs to the header ends.
	end int
	// strangers counts words of no known kind, such as a host's name. They are
	// part of the header only if a stamp or level follows.
	strangers   int
	spring      bool
	threadScore int
}

// Past these, a line is in its message.
const (
	maxHeaderTokens = 16
	maxStrangers    = 3   // a host, an application and a profile
	maxBracket      = 300 // a Streams thread's name, with its ids, fits
)

// longestEpoch is the length of a time in nanoseconds. Inside a header, so short a stamp is likelier an id.
const longestEpoch = 19

func (p *Parser) parseHeader(text string, line *Line) {
	h := header{cursor: cursor{text: text}, line: line}
	for range maxHeaderTokens {
		if !h.skipSeparators() || !p.headerToken(&h) {
			break
		}
	}
	if line.Level == NoLevel && line.Stamp.IsZero() && h.threadScore < surelyThread {
		line.Thread, line.Logger, h.end = "", "", 0
	}
	h.at = h.end
	h.skipSeparators()
	line.Message = text[h.at:]
	if line.Logger == "" {
		cutTrailingLogger(line)
	}
	if line.Stamp.Clock < Zoned && strings.HasSuffix(line.Message, "}") {
		p.takeKafkaJSStamp(line)
	}
}

// takeKafkaJSStamp prefers the exact time in KafkaJS's fields to that of a prefix, such as Nest's.
func (p *Parser) takeKafkaJSStamp(line *Line) {
	if _, after, found := strings.Cut(line.Message, `{"timestamp":"`); found && strings.Contains(after, `"kafkajs"`) {
		if stamp, _ := p.scanStamp(after); stamp.Clock == Zoned {
			line.Stamp, p.ambiguous = stamp, false
		}
	}
}

const space, mark = 1, 2

var separators = [256]uint8{' ': space, '\t': space, '-': mark, ':': mark, '|': mark, ',': mark, ';': mark, '>': mark}

// skipSeparators moves to the next token, and reports whether the header may go on.
func (h *header) skipSeparators() bool {
	start, marks := h.at, 0
	text, at := h.text, h.at
	for strings.HasPrefix(text[at:], "    ") { // padding
		at += 4
	}
	for ; at < len(text) && separators[text[at]] != 0; at++ {
		marks += int(separators[text[at]] / mark)
	}
	if h.at = at; marks == 3 && strings.Contains(text[start:at], "---") {
		h.spring, h.threadScore, h.line.Thread, h.line.Logger = true, 0, "", ""
		return h.at < len(h.text)
	}
	complete := h.line.Level != NoLevel && h.line.Logger != "" && marks > 0
	return h.at < len(h.text) && !complete
}

func (p *Parser) headerToken(h *header) bool {
	rest := h.text[h.at:]
	switch rest[0] {
	case '[', '(', '<':
		return p.bracketToken(h, rest)
	case '"': // a cell of a CSV export
		h.at++
		return true
	}
	if h.line.Stamp.IsZero() && (h.line.Level == NoLevel || h.strangers == 0) || h.line.Level == NoLevel && isDigit(rest[0]) {
		if stamp, n := p.scanStamp(rest); n > 0 && (h.end == 0 || stamp.Clock != Zoned || n > longestEpoch) {
			h.line.Stamp = combine(h.line.Stamp, stamp)
			h.strangers = 0
			return h.accept(n)
		}
	}
	if h.end == 0 && p.glogToken(h, rest) {
		return false
	}
	return h.wordToken(rest)
}

func (h *header) accept(length int) bool {
	h.at += length
	h.end = h.at
	return true
}

func (p *Parser) bracketToken(h *header, rest string) bool {
	length := bracketLength(rest)
	if length == 0 {
		return false
	}
	inside := trimBlanks(rest[1 : length-1])
	if level := levelOf(inside); level != NoLevel && h.line.Level == NoLevel {
		h.line.Level, h.strangers = level, 0
		return h.accept(length)
	}
	if h.line.Level == NoLevel || h.line.Stamp.IsZero() {
		if p.bracketedStamp(h.line, inside) {
			h.strangers = 0
			return h.accept(length)
		}
	}
	switch {
	case startsMessage(inside), rest[0] == '(' && length < len(rest) && isLetter(rest[length]):
		return false
	case h.strangers > 0 && h.line.Level != NoLevel && threadScore(inside) < surelyThread:
		return false
	case h.spring && isTraceID(inside):
	case h.spring:
		h.line.Thread, h.threadScore = inside, surelyThread
	case isLogger(inside):
		h.line.Logger = inside
	default:
		h.offerThread(inside)
	}
	return h.accept(length)
}

// bracketedStamp reads "[10:00:00]", and Serilog's "[10:00:00 INF]".
func (p *Parser) bracketedStamp(line *Line, inside string) bool {
	stamp, n := p.scanStamp(inside)
	if n == 0 || isDigit(inside[0]) && n <= longestEpoch && stamp.Clock == Zoned && !line.Stamp.IsZero() {
		return false
	}
	line.Stamp = combine(line.Stamp, stamp)
	word, _, _ := strings.Cut(strings.TrimLeft(inside[n:], " :"), " ")
	line.Level = max(line.Level, levelOf(word))
	return true
}

func (h *header) offerThread(name string) {
	if score := threadScore(name); score > h.threadScore {
		h.line.Thread, h.threadScore = name, score
	}
}

func (h *header) wordToken(rest string) bool {
	length := 0
	for length < len(rest) && !endsWord[rest[length]] {
		length++
	}
	word, after := rest[:length], rest[length:]
	if length == 0 {
		return false
	}
	if h.line.Level == NoLevel {
		if level := levelOf(word); level != NoLevel && h.isLevel(word, after) {
			h.line.Level, h.strangers = level, 0
			return h.accept(length)
		}
	}
	switch {
	case h.at == 0 && strings.HasPrefix(after, ": ") && IsThrowable(word):
		return false // its message may start with a level: "PSQLException: ERROR: …"
	case TrimNumber(word) == "":
		h.at += length // a process id or line number, unless the message starts with a number
		return true
	case h.line.Logger == "" && h.strangers == 0 && h.isLoggerWord(word, after):
		h.line.Logger = word
		if lineNumber := (cursor{text: after}); lineNumber.skip(':') && isDigit(lineNumber.peek()) {
			lineNumber.number()
			length += lineNumber.at
		}
		return h.accept(length)
	case h.end > 0 && h.strangers == 0 && h.threadScore < surelyThread && isBareThread(word):
		h.offerThread(word)
		return h.accept(length)
	}
	h.at += length
	h.strangers++
	return h.line.Level == NoLevel && h.strangers <= maxStrangers && word != "Caused" && word != "="
}

var endsWord = [256]bool{' ': true, '\t': true, ':': true, '|': true, '[': true, ',': true, ';': true, '"': true}

// isLevel tells a level from a message that starts with a word such as "Error".
func (h *header) isLevel(word, after string) bool {
	switch {
	case isUpper(word[1]):
		return true
	case h.strangers > 0:
		return false
	case isUpper(word[0]):
		return h.end > 0 && (strings.HasPrefix(after, "|") || strings.HasPrefix(after, " [") || strings.HasPrefix(after, "\t"))
	}
	return strings.HasPrefix(after, ":") || h.end > 0 && (word[0] != 'e' || !strings.HasPrefix(after, " ") || strings.HasPrefix(after, " ["))
}

func (h *header) isLoggerWord(word, after string) bool {
	if h.spring || h.end > 0 && isLogger(word) && !IsThrowable(word) && word != "java.lang.Thread.State" {
		return true
	}
	// A bare class name, as in "INFO Fetcher: message".
	after = trimBlanks(after)
	marked := strings.HasPrefix(after, "- ") || strings.HasPrefix(after, ":") && (isUpper(word[0]) || len(after) > 1 && after[1] != ' ')
	return marked && h.line.Level != NoLevel && isLetter(word[0]) && !IsThrowable(word)
}

// glogToken reads the header of glog and klog: "W0501 10:00:00.123456 1 file.go:12] ".
func (p *Parser) glogToken(h *header, rest string) bool {
	level := strings.IndexByte("IWEF", rest[0])
	if level < 0 || len(rest) < 15 || rest[5] != ' ' {
		return false
	}
	c := cursor{text: rest, at: 1}
	monthDay, digits := c.number()
	micros, n := timeOfDay(rest[6:])
	if digits != 4 || n == 0 || monthDay < 101 || monthDay > 1231 {
		return false
	}
	h.line.Level = min(Info+Level(level), Error)
	h.line.Stamp = Stamp{Micros: daysSince1970(date{month: monthDay / 100, day: monthDay % 100})*Day + micros, Clock: NoYear}
	return h.accept(max(strings.IndexByte(rest, ']')+1, 6+n))
}

// parseLibrdkafka reads "%4|1714557600.123|MAXPOLL|rdkafka#consumer-1| [thrd:main]: text".
// The facility and client stay in the message, as they do when a binding logs it.
func (p *Parser) parseLibrdkafka(text string, line *Line) bool {
	if len(text) < 4 || text[0] != '%' || !isDigit(text[1]) || text[2] != '|' {
		return false
	}
	stamp, n := scanEpoch(text[3:])
	line.Stamp, line.Level, line.Logger = stamp, syslogLevel(int64(text[1]-'0')), "librdkafka"
	line.Message = strings.TrimPrefix(text[3+n:], "|")
	return true
}

// cutTrailingLogger reads the end of Kafka's own layout: "message (logger:line)".
func cutTrailingLogger(line *Line) {
	if !line.Stamp.IsZero() && strings.HasSuffix(line.Message, ")") {
		if at := strings.LastIndexByte(line.Message, '('); at > 0 && line.Message[at-1] == ' ' {
			logger, _, _ := strings.Cut(line.Message[at+1:len(line.Message)-1], ":")
			if isLogger(logger) {
				line.Logger, line.Message = logger, line.Message[:at-1]
			}
		}
	}
}

// bracketLength is the length of the bracketed token that text starts with, or 0.
func bracketLength(text string) int {
	opening := text[0]
	closing := opening + 2 // as with [] and <>
	if opening == '(' {
		closing = ')'
	}
	text = text[:min(len(text), maxBracket)]
	for end := 0; ; {
		next := strings.IndexByte(text[end:], closing)
		if next < 0 {
			return 0
		}
		end += next + 1
		if strings.IndexByte(text[1:end], opening) < 0 || strings.Count(text[:end], text[:1]) == strings.Count(text[:end], text[end-1:end]) {
			return end
		}
	}
}
