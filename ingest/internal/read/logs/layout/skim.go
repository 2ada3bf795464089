package layout

import (
	"hash/maphash"
	"strings"
)

// Skimmer is a Parser for a caller that reads every line, and needs no level, thread or logger. Most lines repeat an
// earlier header after their time, and such a header is not taken apart again. Its zero value is ready.
type Skimmer struct {
	parser Parser
	// ending is how the last header that was remembered ends: ": " or "- ".
	ending string
	// headers holds hashes, each in the place that it picks. There is room for some dozens of threads and of loggers.
	headers [4096]uint64
}

var headerSeed = maphash.MakeSeed()

// Skim is Parse, but may leave out the level, thread and logger. The line is valid until the next call.
func (s *Skimmer) Skim(raw string, line *Line) {
	stamp, stampEnd := s.parser.LeadingStamp(raw)
	if found := strings.Index(raw[stampEnd:], s.ending); stampEnd > 0 && found > 0 {
		end := stampEnd + found + len(s.ending)
		if hash, place := s.placeOf(raw[:end], stampEnd); *place == hash && isPlainMessage(raw[end:]) {
			*line = Line{Text: raw, Stamp: stamp, Message: raw[end:], Headed: true}
			return
		}
	}
	s.parser.Reset()
	s.parser.Parse(raw, line)
	if header, found := strings.CutSuffix(raw, line.Message); found && stampEnd > 0 && line.Stamp == stamp && isClosed(header, line) {
		hash, place := s.placeOf(header, stampEnd)
		if *place = hash; !strings.HasSuffix(header, s.ending) || s.ending == "" {
			s.ending = strings.Clone(header[len(header)-len(": "):])
		}
	}
}

// placeOf leaves out the stamp but for its length, which tells an application's from a container runtime's.
func (s *Skimmer) placeOf(header string, stampEnd int) (hash uint64, place *uint64) {
	hash = maphash.String(headerSeed, header[stampEnd:]) + uint64(stampEnd)
	return hash, &s.headers[hash%uint64(len(s.headers))]
}

// isClosed reports whether a header ends where it does whatever follows: it has a level, a logger and then a mark.
func isClosed(header string, line *Line) bool {
	const wrapperWords = 2 // after a time, as many say whether a collector wrote it
	if line.Level == NoLevel || line.Logger == "" || len(line.Text) != len(header)+len(line.Message) || line.Damaged {
		return false
	}
	words, spaced := strings.CutSuffix(header, " ")
	return spaced && separators[words[len(words)-1]] == mark && strings.Count(words, " ") > wrapperWords
}

// isPlainMessage reports whether Parse would take all of text for the message, and find no time in it.
func isPlainMessage(text string) bool {
	if text == "" || separators[text[0]] != 0 {
		return false
	}
	last := text[len(text)-1]
	return last > ' ' && last != '}' && strings.IndexByte(text, '\x1b') < 0 && strings.IndexByte(text, 0) < 0
}
