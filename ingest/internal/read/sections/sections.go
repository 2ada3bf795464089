// Package sections finds the format of each piece of a transcript, and cuts a
// piece in which several tools' output was pasted with no prompt between them.
package sections

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/packed"
	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/ingest/internal/read/formats"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs"
	"github.com/lagmortem/lagmortem/ingest/internal/read/transcript"
	"github.com/lagmortem/lagmortem/internal/evidence"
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

// HeadOf is Head for text that may be packed.
func HeadOf(text packed.Text) string { return Head(text.Head(format.HeadSize + 1)) }

// Parse adds what the section holds to a set.
func (s Section) Parse(into *evidence.Set) (format.Result, error) {
	if s.Format.ParseLong != nil {
		return s.Format.ParseLong(s.Part(""), s.Text, into)
	}
	return s.Format.Parse(s.Part(s.Text.String()), into)
}

// Detect returns the format that text starts in, or nil.
func Detect(text string) *format.Format {
	head := Head(text)
	if isOnlyLog(head) {
		return nil
	}
	return firstToDetect(head)
}

// isOnlyLog spares the formats a log's records, which would cost them far more than the log costs to read.
func isOnlyLog(text string) bool {
	const glance = 2 << 10
	start := text[:min(len(text), glance)]
	if len(logs.WithoutRecords(start)) == len(start) {
		return false
	}
	others := logs.WithoutRecords(text)
	return strings.TrimSpace(others) == "" || len(others) < format.HeadSize && firstToDetect(others) == nil && len(findStarts(others)) == 0
}

func firstToDetect(head string) *format.Format {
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
	if f.run >= loopRun && f.last.Detect(HeadOf(piece.Text)) {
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
	var text string
	var starts []start
	if piece.Text.Len() <= largestPaste && severalOutputs.MatchString(piece.Command) {
		if text = piece.Text.String(); piece.Command == "" && isOnlyLog(text) {
			return nil
		}
		if !json.Valid([]byte(text)) {
			starts = withoutEnclosedSettings(findStarts(text), text)
		}
	}
	if len(starts) < 2 {
		if whole := cmp.Or(Detect(HeadOf(piece.Text)), formats.OfCommand(piece.Command)); whole != nil {
			return []Section{{piece, whole}}
		}
	}
	var found []Section
	for i, s := range starts {
		end := len(text)
		if i+1 < len(starts) {
			end = starts[i+1].offset
		}
		section := Section{piece, s.format}
		section.Text, section.Offset = piece.Text.Slice(s.offset, end), piece.Offset+s.offset
		section.FirstLine += strings.Count(text[:s.offset], "\n")
		found = append(found, section)
	}
	return found
}
