package gather

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/bundle"
	"github.com/lagmortem/lagmortem/ingest/internal/packed"
	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs"
	"github.com/lagmortem/lagmortem/ingest/internal/read/sections"
	"github.com/lagmortem/lagmortem/ingest/internal/read/transcript"
	"github.com/lagmortem/lagmortem/ingest/internal/source/input"
	"github.com/lagmortem/lagmortem/internal/userfile"
)

// docs/inputs.md states these limits.
const (
	// headSize is how much of a file is read before it is known whether the rest can be streamed.
	headSize = 256 << 10
	// maxText limits a file that is not a log, and so is held in memory.
	maxText = 500e6
	// maxTranscript is the size past which a log under a prompt is streamed,
	// and later prompts are not looked for.
	maxTranscript = 20e6
	// maxHole is how many zeros at a file's start are passed over.
	maxHole = 2e9
)

var (
	errUnknown = errors.New("not a kind of evidence that lagmortem knows")
	errBinary  = errors.New("not text; if it is UTF-16 without a byte-order mark, give --encoding")
	errEmpty   = errors.New("it is empty")
	errReport  = errors.New("a lagmortem report, not evidence")
	errNotes   = errors.New("notes for a report, not evidence")
)

func (g *Gatherer) addFile(file input.File) error {
	s := g.newSource(file)
	head, err := s.readHead()
	switch {
	case err != nil:
		return err
	case strings.TrimSpace(head) == "":
		return cmp.Or(s.cut.err, errEmpty)
	case isBinary(head):
		return errBinary
	case userfile.IsReport(head):
		return errReport
	case userfile.IsNotes(head):
		return errNotes
	}
	if export := g.exportIn(s, head); export != nil {
		return g.addExport(s, export, head)
	}
	if len(head) < headSize {
		return g.addText(s, head)
	}
	return g.addLarge(s, head)
}

// isBinary allows the stray zero byte that a crash leaves in a log.
func isBinary(head string) bool {
	start := head[:min(len(head), 4096)]
	return strings.Count(start, "\x00")*50 > len(start) || strings.HasPrefix(start, "\x89PNG") || strings.HasPrefix(start, "%PDF")
}

// addLarge streams a log, and reads anything else that it knows into memory.
func (g *Gatherer) addLarge(s *source, head string) error {
	start := transcript.Split(packed.Of(transcript.Clean(sections.Head(head))), s.describe())
	if len(start.Pieces) == 0 {
		return errUnknown
	}
	last := start.Pieces[len(start.Pieces)-1]
	hasPrompt := last.Command != ""
	if hasPrompt {
		var err error
		if head, err = s.readUpTo(head, maxTranscript); err != nil {
			return err
		}
		if len(head) < maxTranscript {
			return g.addText(s, head)
		}
	}
	formats := make([]*format.Format, len(start.Pieces))
	for i, piece := range start.Pieces {
		formats[i] = sections.Detect(piece.Text.String())
	}
	known := slices.ContainsFunc(formats, func(f *format.Format) bool { return f != nil })
	// A log may start with pages of class path or settings.
	if s.startsAsLog(start.Pieces, formats) || !known && logs.HasRecords(head[len(head)-format.HeadSize:]) {
		s.Host = cmp.Or(s.Host, last.Host)
		g.hosts = append(g.hosts, start.Hosts...)
		return g.addLargeLog(s, head)
	}
	if !hasPrompt && !known {
		return errUnknown
	}
	return g.addWhole(s, head, formats)
}

func (g *Gatherer) addLargeLog(s *source, head string) error {
	head, err := s.readUpTo(head, logs.HeadSize)
	if err != nil {
		return err
	}
	if len(head) < logs.HeadSize {
		g.reduceSoon(s, head)
		return nil
	}
	reduced, err := logs.Reduce(io.MultiReader(strings.NewReader(head), s.Content))
	if err == nil {
		g.addLog(s, reduced, s.entry(bundle.Log))
	}
	return err
}

// addWhole takes the formats that the file starts in.
func (g *Gatherer) addWhole(s *source, head string, formats []*format.Format) error {
	pack := slices.ContainsFunc(formats, func(f *format.Format) bool { return f != nil && f.Independent })
	text, err := s.readWhole(head, limitFor(formats), pack)
	if err != nil {
		return err
	}
	return g.addCleanText(s, text)
}
