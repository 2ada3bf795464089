// Package sections finds the format of each piece of a transcript, and cuts a
// piece in which several tools' output was pasted with no prompt between them.
package sections

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/format"
	"github.com/lagmortem/lagmortem/ingest/internal/formats"
	"github.com/lagmortem/lagmortem/ingest/internal/transcript"
)

// Section is text in one format.
type Section struct {
	transcript.Piece
	Format *format.Format
}

// Head is the start of text that a format is shown, in whole lines where it has any.
func Head(text string) string {
	if len(text) <= format.HeadSize {
		return text
	}
	head := text[:format.HeadSize]
	if end := strings.LastIndexByte(head, '\n'); end > format.HeadSize/2 {
		return head[:end+1]
	}
	return head
}

// Detect returns the format that text starts in, or nil.
func Detect(text string) *format.Format {
	head := Head(text)
	for i := range formats.All {
		if formats.All[i].Detect(head) {
			return &formats.All[i]
		}
	}
	return nil
}

// largestPaste is the size past which text is taken to be one tool's, as nobody pastes that much.
const largestPaste = 512 << 10

// severalOutputs matches a command that may print more than one format.
var severalOutputs = regexp.MustCompile(`^$|[;&]|\bcat\b|\.sh$`)

// Finder finds the sections of one file's pieces, which it must be given in order.
type Finder struct {
	last *format.Format
	run  int // of pieces in a row that were in that format alone
}

// loopRun is how many pieces of one format show that a loop wrote the file.
// From then on that format is asked first, which spares asking all the others.
const loopRun = 8

// Of returns the sections of a piece, or none if no format knows it.
func (f *Finder) Of(piece transcript.Piece) []Section {
	if f.run >= loopRun && f.last.Detect(Head(piece.Text)) {
		return []Section{{piece, f.last}}
	}
	found := find(piece)
	switch {
	case len(found) != 1:
		f.last, f.run = nil, 0
	case found[0].Format != f.last:
		f.last, f.run = found[0].Format, 1
	default:
		f.run++
	}
	return found
}

func find(piece transcript.Piece) []Section {
	var starts []start
	if len(piece.Text) <= largestPaste && severalOutputs.MatchString(piece.Command) && !json.Valid([]byte(piece.Text)) {
		starts = findStarts(piece.Text)
	}
	if len(starts) < 2 {
		if whole := cmp.Or(Detect(piece.Text), formats.OfCommand(piece.Command)); whole != nil {
			return []Section{{piece, whole}}
		}
	}
	var found []Section
	for i, s := range starts {
		end := len(piece.Text)
		if i+1 < len(starts) {
			end = starts[i+1].offset
		}
		section := Section{piece, s.format}
		section.Text, section.Offset = piece.Text[s.offset:end], piece.Offset+s.offset
		section.FirstLine += strings.Count(piece.Text[:s.offset], "\n")
		found = append(found, section)
	}
	return found
}

// start is where a format's text begins.
type start struct {
	offset int
	format *format.Format
}

var paragraphEnd = regexp.MustCompile(`\n(?:[ \t]*\n)+`)

// findStarts goes paragraph by paragraph. One that no format knows belongs to the one above.
func findStarts(text string) []start {
	var starts []start
	offset, claimed := 0, 0
	for _, gap := range append(paragraphEnd.FindAllStringIndex(text, -1), []int{len(text), len(text)}) {
		for _, s := range startsIn(Head(text[offset:gap[1]])) {
			if len(starts) == 0 {
				starts = append(starts, start{0, s.format})
			} else if starts[len(starts)-1].format != s.format {
				starts = append(starts, start{withLeadIn(text, claimed, offset+s.offset), s.format})
			}
			claimed = offset + s.offset + 1
		}
		offset = gap[1]
	}
	return starts
}

// leadIn matches the first lines of an output, where they come before anything that its format knows.
var leadIn = regexp.MustCompile(`(?m)^(?:\d+:\n)?(?:[\d-]{10} [\d:]{8}\n)?Full thread dump |^top - \d|^Linux \d+\.\d`)

func withLeadIn(text string, from, offset int) int {
	if from < offset {
		if found := leadIn.FindAllStringIndex(text[from:offset], -1); found != nil && found[len(found)-1][0] > 0 {
			return from + found[len(found)-1][0]
		}
	}
	return offset
}

// startsIn finds the formats of one paragraph, in order.
func startsIn(paragraph string) []start {
	var starts []start
	for i := range formats.All {
		if formats.All[i].Detect(paragraph) {
			starts = append(starts, start{0, &formats.All[i]})
		}
	}
	if len(starts) < 2 {
		return starts
	}
	var taken []span
	var distinct []start
	for _, s := range starts {
		// Of two formats that know the same lines, the first in the list reads them.
		if mark := signature(paragraph, s.format); !slices.ContainsFunc(taken, mark.overlaps) {
			taken, distinct = append(taken, mark), append(distinct, start{mark.from, s.format})
		}
	}
	slices.SortFunc(distinct, func(a, b start) int { return a.offset - b.offset })
	distinct[0].offset = 0
	return distinct
}
