package gather

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/lagmortem/lagmortem/ingest/internal/bundle/redact"
	"github.com/lagmortem/lagmortem/ingest/internal/packed"
	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/ingest/internal/read/laghistory"
	"github.com/lagmortem/lagmortem/ingest/internal/read/transcript"
	"github.com/lagmortem/lagmortem/ingest/internal/spool"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// sizeLimit is how large a file of one kind may be.
type sizeLimit struct {
	bytes int64
	of    string // ends the refusal
}

// docs/inputs.md states these.
var (
	textLimit = sizeLimit{maxText, "a file that is not a log"}
	// historyLimit is three weeks of 15 s lag for 100 partitions.
	historyLimit = sizeLimit{200e6, "lag history and metrics; export a shorter range, a longer step or fewer series"}
)

// limitFor takes the formats that a file starts in.
func limitFor(formats []*format.Format) sizeLimit {
	isHistory := func(f *format.Format) bool {
		return f != nil && (f.Kind == evidence.KindLagHistory || f.Name == laghistory.Prometheus.Name)
	}
	if slices.ContainsFunc(formats, isHistory) {
		return historyLimit
	}
	return textLimit
}

// mostHeldUnchecked is as much of a file as may be in memory when one of its lines is refused.
const mostHeldUnchecked = 50e6

// readWhole returns head and the rest of the file, cleaned. What may yet be refused, and is large or does not tell
// its size, waits outside memory until it is known to fit.
func (s *source) readWhole(head string, most sizeLimit, pack bool) (text packed.Text, err error) {
	limit := most.bytes
	tooLarge := fmt.Errorf("over the limit of %s for %s", humanize.Bytes(uint64(limit)), most.of)
	size := s.Size
	if size > limit {
		return text, tooLarge
	}
	limited := &io.LimitedReader{R: io.MultiReader(strings.NewReader(head), s.Content), N: limit + 1}
	content := io.TeeReader(limited, &lineGuard{})
	if size == 0 || size > mostHeldUnchecked && s.mayHaveLongLine() {
		var held spool.Spool
		defer held.Discard()
		if _, err := io.Copy(&held, content); err != nil {
			return text, err
		}
		if size = held.Size(); size > limit {
			return text, tooLarge
		}
		content = io.NewSectionReader(&held, 0, size)
	}
	if pack {
		text, err = packed.ReadCleaned(content, s.clean, func(block packed.Text) {
			transcript.Prepare(block)
			redact.Prepare(block)
		})
	} else {
		text, err = s.readPlain(content, size)
	}
	if err == nil && limited.N == 0 {
		err = tooLarge
	}
	return text, err
}

// mayHaveLongLine looks for a line's end at a few places, of which any line over the limit covers one.
func (s *source) mayHaveLongLine() bool {
	if s.Ahead == nil {
		return true
	}
	window := make([]byte, 16<<10)
	for at := int64(0); at+int64(len(window)) <= s.Size; at += maxLine / 2 {
		if _, err := s.Ahead.ReadAt(window, at); err != nil || !bytes.ContainsAny(window, "\r\n") {
			return true
		}
	}
	return false
}

func (s *source) readPlain(content io.Reader, size int64) (packed.Text, error) {
	var text strings.Builder
	text.Grow(int(size))
	if _, err := io.Copy(&text, content); err != nil {
		return packed.Text{}, err
	}
	return packed.Of(s.clean(text.String())), nil
}

// lineGuard fails in the middle of a line that checkLines would refuse, so that the rest of it is never held.
type lineGuard struct {
	ended  int    // lines
	start  []byte // of the open line
	length int
}

func (g *lineGuard) Write(p []byte) (int, error) {
	g.ended += bytes.Count(p, []byte("\n"))
	open := p[bytes.LastIndexAny(p, "\r\n")+1:]
	if len(open) < len(p) {
		g.start, g.length = g.start[:0], 0
	}
	g.start = append(g.start, open[:min(len(open), jsonWithin-len(g.start))]...)
	if g.length += len(open); g.length > maxLine && !bytes.Contains(g.start, []byte("{")) {
		return 0, errLongLine(g.ended + 1)
	}
	return len(p), nil
}

// jsonWithin is how far into a line its JSON may start.
const jsonWithin = 100

func errLongLine(number int) error {
	return fmt.Errorf("line %d is over the limit of %s", number, humanize.Bytes(maxLine))
}
