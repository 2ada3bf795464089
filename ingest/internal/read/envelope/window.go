package envelope

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/dustin/go-humanize"
)

// maxEntry limits one entry with its envelope. docs/inputs.md states it.
const maxEntry = 8e6

// largestRead keeps what is read ahead far below that limit.
const largestRead = 64 << 10

var errLongEntry = errors.New("over the limit of " + humanize.Bytes(maxEntry) + " for one entry of an export")

// window holds what a decoder has read and not yet used. So it can say on which line
// an entry is, and can stop a decoder that would hold the rest of the file as one value.
type window struct {
	source io.Reader
	unused bytes.Buffer
	// counted says that the decoder counts lines itself and calls pass, so that no bytes are held.
	counted bool
	read    int64
	offset  int64 // of the first unused byte
	line    int   // of that byte
	failed  error // of the source, or the limit; any other error is damage in the file
}

func newWindow(source io.Reader, line int) *window { return &window{source: source, line: line} }

func (w *window) Read(p []byte) (int, error) {
	if w.read-w.offset > maxEntry {
		w.failed = fmt.Errorf("what starts on line %d is %w", w.line, errLongEntry)
		return 0, w.failed
	}
	if w.unused.Len() > maxEntry/16 { // doubling up to the limit would take four times as much
		w.unused.Grow(maxEntry + largestRead - w.unused.Len())
	}
	n, err := w.source.Read(p[:min(len(p), largestRead)])
	if w.read += int64(n); !w.counted {
		w.unused.Write(p[:n])
	}
	if err != nil && !errors.Is(err, io.EOF) {
		w.failed = err
	}
	return n, err
}

// use returns the bytes up to an offset, which are valid until the next Read, and the line that they start on.
func (w *window) use(upTo int64) (used []byte, line int) {
	used, line = w.unused.Next(int(upTo-w.offset)), w.line
	w.offset, w.line = upTo, line+bytes.Count(used, []byte("\n"))
	return used, line
}

func (w *window) pass(upTo int64, line int) { w.offset, w.line = upTo, line }

// isPadding matches blanks, and the fence that ends a paste in Markdown.
func isPadding(text string) bool {
	for _, b := range []byte(text) {
		if b != ' ' && b != '\t' && b != '\r' && b != '\n' && b != '`' {
			return false
		}
	}
	return true
}
