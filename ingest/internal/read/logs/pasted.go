package logs

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/message"
)

// largestPaste is the size up to which a log may have lost its line breaks, as
// text in a chat or a ticket does. Looking for that would slow a large log.
const largestPaste = 256 << 10

var (
	leadingStamp   = regexp.MustCompile(`^[\[%]?\d[\d\-/:.,|T ]{6,}\d`)
	runOnTraceLine = regexp.MustCompile(`\s(at [\w$./<>]+\([^()]*(?:\.\w+:\d+|Method|Source)\)|Caused by: )`)
)

// splitPasted cuts a line into the records and frames that were run together in it.
func splitPasted(raw string) []string {
	var parser layout.Parser
	var line layout.Line
	parser.Parse(raw, &line)
	if line.Structured && line.Text == raw {
		return cutAt(raw, positionsOf(raw, `} {"`, len("} ")))
	}
	if line.Text != strings.TrimRight(raw, "\r") {
		return []string{raw} // a collector keeps lines apart
	}
	starts := recordStarts(raw, &parser)
	if len(starts) == 0 && strings.HasPrefix(raw, message.ConsumerPrefix) {
		starts = positionsOf(raw, " [Consumer clientId=", len(" "))
	}
	if strings.Contains(raw, ") at ") || strings.Contains(raw, "\tat ") {
		for _, match := range runOnTraceLine.FindAllStringSubmatchIndex(raw, -1) {
			starts = append(starts, match[2])
		}
	}
	slices.Sort(starts)
	return cutAt(raw, starts)
}

// recordStarts finds the later times that are written like the line's first, with a level as that has.
func recordStarts(raw string, parser *layout.Parser) (starts []int) {
	stamp := leadingStamp.FindString(raw)
	if stamp == "" {
		return nil
	}
	hasLevel := func(text string) bool {
		var line layout.Line
		parser.Parse(text, &line)
		return line.Level != layout.NoLevel && !line.Stamp.IsZero()
	}
	from := 0
	for _, at := range positionsOf(zeroDigits(raw), " "+zeroDigits(stamp), len(" ")) {
		if hasLevel(raw[from:at]) && hasLevel(raw[at:]) {
			starts, from = append(starts, at), at
		}
	}
	return starts
}

func zeroDigits(text string) string {
	masked := []byte(text)
	for i, b := range masked {
		if b-'0' < 10 {
			masked[i] = '0'
		}
	}
	return string(masked)
}

// positionsOf lists where a mark is in text, each moved on by an offset into the mark.
func positionsOf(text, mark string, offset int) (positions []int) {
	for from := 0; ; from += len(mark) {
		at := strings.Index(text[from:], mark)
		if at < 0 {
			return positions
		}
		from += at
		positions = append(positions, from+offset)
	}
}

func cutAt(text string, starts []int) (pieces []string) {
	from := 0
	for _, at := range starts {
		if strings.TrimSpace(text[from:at]) != "" {
			pieces, from = append(pieces, strings.TrimRight(text[from:at], " \t")), at
		}
	}
	return append(pieces, text[from:])
}

// takeLine takes a line, or each of the pieces that it was pasted from.
func (r *reducer) takeLine(raw string, e *entry) {
	var pieces []string
	if r.pasted && !e.line.Partial {
		pieces = splitPasted(raw)
	}
	if len(pieces) < 2 {
		r.take(raw, e)
		return
	}
	r.continuations -= len(pieces) - 1
	for _, piece := range pieces {
		part := entry{marked: true}
		r.examiner.examine(piece, &part)
		r.take(piece, &part)
	}
}
