package gather

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lagmortem/lagmortem/ingest/internal/bundle"
	"github.com/lagmortem/lagmortem/ingest/internal/format"
	"github.com/lagmortem/lagmortem/ingest/internal/input"
	"github.com/lagmortem/lagmortem/ingest/internal/logs"
	"github.com/lagmortem/lagmortem/ingest/internal/sections"
	"github.com/lagmortem/lagmortem/ingest/internal/transcript"
	"github.com/lagmortem/lagmortem/internal/userfile"
	"github.com/lagmortem/lagmortem/internal/zone"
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
)

var (
	errUnknown = errors.New("not a kind of evidence that lagmortem knows")
	errBinary  = errors.New("not text; if it is UTF-16 without a byte-order mark, give --encoding")
	errEmpty   = errors.New("it is empty")
	errReport  = errors.New("a lagmortem report, not evidence")
)

// source is a file that is being read.
type source struct {
	input.File
	zone     string
	cut      *cutReader
	warnings []string // for its first entry
}

func (g *Gatherer) newSource(file input.File) *source {
	s := &source{File: file, zone: cmp.Or(g.options.Zone, g.localZone), cut: &cutReader{source: file.Content}}
	s.Content = s.cut
	return s
}

func (g *Gatherer) addFile(file input.File) error {
	s := g.newSource(file)
	head, err := g.readHead(s)
	switch {
	case err != nil:
		return err
	case strings.TrimSpace(head) == "":
		return cmp.Or(s.cut.err, errEmpty)
	case isBinary(head):
		return errBinary
	case userfile.IsReport(head):
		return errReport
	case len(head) < headSize:
		return g.addText(s, head)
	}
	return g.addLarge(s, head)
}

// readHead leaves the rest of the file in s.Content, as UTF-8.
func (g *Gatherer) readHead(s *source) (string, error) {
	head, err := readUpTo(s.Content, "", headSize)
	hasMark := strings.HasPrefix(head, "\xff\xfe") || strings.HasPrefix(head, "\xfe\xff")
	if err != nil || g.options.Encoding == nil && !hasMark {
		return head, err // decoding UTF-8 to itself would cost more than reducing a log
	}
	decoder := unicode.BOMOverride(cmp.Or(g.options.Encoding, unicode.UTF8).NewDecoder())
	s.Content = transform.NewReader(io.MultiReader(strings.NewReader(head), s.Content), decoder)
	return readUpTo(s.Content, "", headSize)
}

// readUpTo adds to start until it has size bytes, or the content ends.
func readUpTo(content io.Reader, start string, size int64) (string, error) {
	var text strings.Builder
	text.WriteString(start)
	_, err := io.Copy(&text, io.LimitReader(content, size-int64(len(start))))
	return text.String(), err
}

// isBinary allows the stray zero byte that a crash leaves in a log.
func isBinary(head string) bool {
	start := head[:min(len(head), 4096)]
	return strings.Count(start, "\x00")*50 > len(start) || strings.HasPrefix(start, "\x89PNG") || strings.HasPrefix(start, "%PDF")
}

// addLarge streams a log, and reads anything else that it knows into memory.
func (g *Gatherer) addLarge(s *source, head string) error {
	start := transcript.Split(transcript.Clean(sections.Head(head)), s.describe())
	if len(start.Pieces) == 0 {
		return errUnknown
	}
	last := start.Pieces[len(start.Pieces)-1]
	hasPrompt := last.Command != ""
	if hasPrompt {
		var err error
		if head, err = readUpTo(s.Content, head, maxTranscript); err != nil {
			return err
		}
		if len(head) < maxTranscript {
			return g.addText(s, head)
		}
	}
	known := slices.ContainsFunc(start.Pieces, func(piece transcript.Piece) bool { return sections.Detect(piece.Text) != nil })
	// A log may start with pages of class path or settings.
	if s.startsAsLog(start.Pieces) || !known && logs.HasRecords(head[len(head)-format.HeadSize:]) {
		s.Host = cmp.Or(s.Host, last.Host)
		g.hosts = append(g.hosts, start.Hosts...)
		reduced, err := logs.Reduce(io.MultiReader(strings.NewReader(head), s.Content))
		if err != nil {
			return err
		}
		return g.addLog(s, reduced, s.entry(bundle.Log))
	}
	if !hasPrompt && !known {
		return errUnknown
	}
	return g.addWhole(s, head)
}

func (g *Gatherer) addWhole(s *source, head string) error {
	tooLarge := fmt.Errorf("over the limit of %s for a file that is not a log", humanize.Bytes(maxText))
	if s.Size > maxText {
		return tooLarge
	}
	var text strings.Builder
	text.Grow(int(s.Size))
	text.WriteString(head)
	if _, err := io.Copy(&text, io.LimitReader(s.Content, maxText)); err != nil {
		return err
	}
	if text.Len() > maxText {
		return tooLarge
	}
	return g.addText(s, text.String())
}

func (s *source) describe() transcript.File {
	location, _ := zone.Parse(s.zone)
	return transcript.File{Name: s.Name, Host: s.Host, Zone: location, Modified: s.modified()}
}

// modified is in whole seconds, which is all that most ways of copying a file keep.
func (s *source) modified() time.Time { return s.Modified.Truncate(time.Second).UTC() }

func (s *source) entry(form bundle.Form) bundle.Entry {
	return bundle.Entry{Form: form, Origin: s.Name, Host: s.Host, HostGiven: s.Host != "", Zone: s.zone}
}

func (g *Gatherer) add(s *source, entry bundle.Entry) *pending {
	if s.cut.err != nil {
		s.warnings = append(s.warnings, fmt.Sprintf("the file is cut off or damaged (%v); what came before was read", s.cut.err))
		s.cut.err = nil
	}
	entry.Warnings, s.warnings = s.warnings, nil
	g.keys[""] = true
	g.entries = append(g.entries, pending{Entry: entry, place: s.Place})
	return &g.entries[len(g.entries)-1]
}

// cutReader ends quietly where a file is damaged, so that what came before can be used.
type cutReader struct {
	source io.Reader
	err    error
	ended  bool
}

func (c *cutReader) Read(p []byte) (int, error) {
	if c.ended {
		return 0, io.EOF
	}
	n, err := c.source.Read(p)
	if err != nil && !errors.Is(err, io.EOF) && !input.Stops(err) {
		c.err, c.ended, err = err, true, io.EOF
	}
	return n, err
}
