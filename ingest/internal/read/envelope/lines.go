package envelope

import (
	"bufio"
	"errors"
	"io"
	"strings"
)

// lineReader is for the decoders that go line by line.
type lineReader struct {
	source *window
	buffer *bufio.Reader
	long   []byte // a line that the buffer can't hold
	offset int64
	number int // of the last line that was read
}

func newLineReader(source *window) *lineReader {
	source.counted = true
	return &lineReader{source: source, buffer: bufio.NewReaderSize(source, 2*largestRead), number: source.line - 1}
}

// next returns a line with its line end, which is valid until the next call. There is none with an error.
func (r *lineReader) next() (string, error) {
	line, err := r.buffer.ReadSlice('\n')
	if err != nil {
		for r.long = append(r.long[:0], line...); errors.Is(err, bufio.ErrBufferFull); r.long = append(r.long, line...) {
			line, err = r.buffer.ReadSlice('\n')
		}
		if line = r.long; len(line) == 0 || err != nil && !errors.Is(err, io.EOF) {
			return "", err
		}
	}
	r.offset, r.number = r.offset+int64(len(line)), r.number+1
	return view(line), nil
}

// pass tells the window that an entry ends with the last line.
func (r *lineReader) pass() { r.source.pass(r.offset, r.number+1) }

func eachLine(source *window, take func(text string, number int) error) error {
	for lines := newLineReader(source); ; {
		text, err := lines.next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		lines.pass()
		if err := take(strings.Clone(withoutLineEnd(text)), lines.number); err != nil {
			return err
		}
	}
}

// withoutLineEnd is strings.TrimRight, without the cost of building the set each time.
func withoutLineEnd(text string) string {
	for text != "" && (text[len(text)-1] == '\n' || text[len(text)-1] == '\r') {
		text = text[:len(text)-1]
	}
	return text
}
