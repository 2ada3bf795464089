package logs

import (
	"bytes"
	"errors"
	"io"

	"github.com/lagmortem/lagmortem/ingest/internal/packed"
)

// longestLine is the length of the longest line that Reduce takes.
const longestLine = 8 << 20

var errLongLine = errors.New("line too long")

// blockReader cuts its source into blocks of whole lines.
type blockReader struct {
	source  io.Reader
	size    int
	partial []byte // the start of the next block's first line
}

// fill reads the next block, and reports whether there may be another.
func (r *blockReader) fill(b *block) (more bool, err error) {
	if cap(b.buffer) > 4*r.size {
		*b = block{searched: b.searched} // let go of what a long line took
	}
	b.text = ""
	data := append(b.buffer[:0], r.partial...)
	for {
		old := len(data)
		if cap(data) < old+r.size {
			data = append(make([]byte, 0, 2*old+r.size+r.size/8), data...)
		}
		n, err := packed.ReadFull(r.source, data[old:old+r.size])
		if data = data[:old+n]; len(data) > 0 && data[0] == 0 {
			// Truncating a log that is open leaves a hole, which may be gigabytes long.
			data, old = append(data[:0], bytes.TrimLeft(data, "\x00")...), 0
		}
		b.buffer = data
		if firstEnd := bytes.IndexByte(data[old:], '\n'); old+firstEnd > longestLine || firstEnd < 0 && len(data) > longestLine {
			return false, errLongLine
		}
		if errors.Is(err, io.EOF) {
			b.text = view(data)
			return false, nil
		}
		if err != nil {
			return false, err
		}
		if end := bytes.LastIndexByte(data[old:], '\n'); end >= 0 {
			b.text, r.partial = view(data[:old+end+1]), append(r.partial[:0], data[old+end+1:]...)
			return true, nil
		}
	}
}

// carriageReturns reads a file whose lines end in CR alone.
type carriageReturns struct{ io.Reader }

func (c carriageReturns) Read(buffer []byte) (int, error) {
	n, err := c.Reader.Read(buffer)
	for i := range n {
		if buffer[i] == '\r' {
			buffer[i] = '\n'
		}
	}
	return n, err
}
