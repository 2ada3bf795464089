package gather

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lagmortem/lagmortem/ingest/internal/bundle"
	"github.com/lagmortem/lagmortem/ingest/internal/read/transcript"
	"github.com/lagmortem/lagmortem/ingest/internal/source/input"
	"github.com/lagmortem/lagmortem/internal/zone"
)

// source is a file that is being read.
type source struct {
	input.File
	zone     string
	encoding encoding.Encoding
	cut      *cutReader
	warnings []string // for its first entry
	refusal  error    // of a part of it
	notUTF8  atomic.Bool
}

func (g *Gatherer) newSource(file input.File) *source {
	s := &source{File: file, zone: cmp.Or(g.options.Zone, g.localZone), encoding: g.options.Encoding, cut: &cutReader{source: file.Content}}
	s.Content = s.cut
	return s
}

// readHead leaves the rest of the file in s.Content, as UTF-8.
func (s *source) readHead() (string, error) {
	head, err := s.readPastHole(maxHole)
	hasMark := strings.HasPrefix(head, "\xff\xfe") || strings.HasPrefix(head, "\xfe\xff")
	if err != nil || s.encoding == nil && !hasMark {
		return head, err // decoding UTF-8 to itself would cost more than reducing a log
	}
	decoder := unicode.BOMOverride(cmp.Or(s.encoding, unicode.UTF8).NewDecoder())
	s.Content = transform.NewReader(io.MultiReader(strings.NewReader(head), s.Content), decoder)
	return s.readUpTo("", headSize)
}

// readPastHole reads the head without the zeros before it, which are left by
// truncating a log that is open, as logrotate's copytruncate does.
func (s *source) readPastHole(limit int64) (string, error) {
	const shortestHole = "\x00\x00\x00\x00" // UTF-16 and many binary formats start with fewer
	head, err := s.readUpTo("", headSize)
	isHole := strings.HasPrefix(head, shortestHole)
	for skipped := int64(0); err == nil && isHole && head[0] == 0; {
		rest := strings.TrimLeft(head, "\x00")
		if skipped += int64(len(head) - len(rest)); skipped > limit {
			return "", fmt.Errorf("it starts with more than the limit of %s of zeros", humanize.Bytes(uint64(limit)))
		}
		if head, err = s.readUpTo(rest, headSize); head == "" && err == nil {
			return "", errBinary
		}
	}
	return head, err
}

// readUpTo adds to start until it has size bytes, or the content ends.
func (s *source) readUpTo(start string, size int64) (string, error) {
	var text strings.Builder
	if s.Size == 0 && len(start) >= headSize {
		text.Grow(int(size)) // growing step by step would leave several times as much garbage
	} else {
		text.Grow(int(max(min(s.Size, size), 0)))
	}
	text.WriteString(start)
	_, err := io.Copy(&text, io.LimitReader(s.Content, size-int64(len(start))))
	if text.Len() < text.Cap()/2 {
		return strings.Clone(text.String()), err
	}
	return text.String(), err
}

// clean may be called on several cores at once.
func (s *source) clean(raw string) string {
	if !utf8.ValidString(raw) {
		s.notUTF8.Store(true)
	}
	return transcript.Clean(raw)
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
	return g.hold(entry, s.Place)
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
