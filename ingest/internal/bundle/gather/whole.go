package gather

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/lagmortem/lagmortem/ingest/internal/spool"
)

// readWhole returns head and the rest of the file. What does not tell its size waits outside memory until it is known to fit.
func (s *source) readWhole(head string, limit int64) (string, error) {
	tooLarge := fmt.Errorf("over the limit of %s for a file that is not a log", humanize.Bytes(uint64(limit)))
	size := s.Size
	if size > limit {
		return "", tooLarge
	}
	content := io.TeeReader(io.LimitReader(io.MultiReader(strings.NewReader(head), s.Content), limit+1), &lineGuard{})
	if size == 0 {
		var held spool.Spool
		defer held.Discard()
		if _, err := io.Copy(&held, content); err != nil {
			return "", err
		}
		if size = held.Size(); size > limit {
			return "", tooLarge
		}
		content = io.NewSectionReader(&held, 0, size)
	}
	var text strings.Builder
	text.Grow(int(size))
	if _, err := io.Copy(&text, content); err != nil {
		return "", err
	}
	if int64(text.Len()) > limit {
		return "", tooLarge
	}
	return text.String(), nil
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
