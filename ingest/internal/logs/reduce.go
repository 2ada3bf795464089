package logs

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync"
	"unsafe"
)

// Options tune Reduce. The zero value is right, and no value changes the result.
type Options struct {
	BlockSize int // bytes that one core searches at a time
	Workers   int // cores to use
}

// MaxLine is the length of the longest line that Reduce takes.
const MaxLine = 8 << 20

const (
	defaultBlockSize = 256 << 10 // stays in a core's cache between reading and searching
	maxWorkers       = 16        // more can't be fed by one reader
	headSize         = 2 << 20
)

// Reduce reads a log in UTF-8 to its end, in bounded memory.
//
// One goroutine cuts the input into blocks of whole lines. Workers search each
// block for literals and parse the lines that hold one. The caller's goroutine
// takes the blocks in order, and does all that depends on earlier lines.
func Reduce(source io.Reader, options Options) (*Reduced, error) {
	head, err := io.ReadAll(io.LimitReader(source, headSize))
	if err != nil {
		return nil, err
	}
	size := cmp.Or(options.BlockSize, defaultBlockSize)
	if len(head) < headSize {
		source, size = bytes.NewReader(nil), min(size, len(head)+1) // a terminal would wait for a second end of file
	}
	if bytes.IndexByte(head, '\n') < 0 {
		head, source = bytes.ReplaceAll(head, []byte("\r"), []byte("\n")), carriageReturns{source, bytes.Count(head, []byte("\r")) > 1}
	}
	r := newReducer(view(head))
	blocks := blockReader{source: io.MultiReader(bytes.NewReader(head), source), size: size}
	if err := r.run(&blocks, cmp.Or(options.Workers, min(runtime.GOMAXPROCS(0), maxWorkers))); err != nil {
		if errors.Is(err, errLongLine) {
			err = fmt.Errorf("line %d is longer than %d MiB, the limit for a log's line", r.totals.Lines+1, MaxLine>>20)
		}
		return nil, err
	}
	return r.finish(), nil
}

func (r *reducer) run(blocks *blockReader, workers int) error {
	inFlight := 2*workers + 2
	free, unsearched, ordered := make(chan *block, inFlight), make(chan *block, inFlight), make(chan *block, inFlight)
	for range inFlight {
		free <- &block{searched: make(chan struct{}, 1)}
	}
	var running sync.WaitGroup
	var err error
	running.Go(func() {
		defer close(ordered)
		defer close(unsearched)
		for more := true; more && err == nil; {
			b := <-free
			more, err = blocks.fill(b)
			unsearched <- b
			ordered <- b
		}
	})
	for range workers {
		running.Go(func() {
			for b := range unsearched {
				b.search(r.marks.Load(), r.order)
				b.searched <- struct{}{}
			}
		})
	}
	for b := range ordered {
		<-b.searched
		r.takeBlock(b)
		free <- b
	}
	running.Wait()
	return err
}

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
		n, err := readFull(r.source, data[old:old+r.size])
		if data = data[:old+n]; len(data) > 0 && data[0] == 0 {
			// Truncating a log that is open leaves a hole, which may be gigabytes long.
			data, old = append(data[:0], bytes.TrimLeft(data, "\x00")...), 0
		}
		b.buffer = data
		if firstEnd := bytes.IndexByte(data[old:], '\n'); old+firstEnd > MaxLine || firstEnd < 0 && len(data) > MaxLine {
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

// readFull differs from io.ReadFull in that a decompressor's io.ErrUnexpectedEOF
// can't be taken for the end of the input.
func readFull(source io.Reader, buffer []byte) (n int, err error) {
	for n < len(buffer) && err == nil {
		var more int
		more, err = source.Read(buffer[n:])
		n += more
	}
	return n, err
}

// carriageReturns reads a file whose lines end in CR alone.
type carriageReturns struct {
	io.Reader
	convert bool
}

func (c carriageReturns) Read(buffer []byte) (int, error) {
	n, err := c.Reader.Read(buffer)
	for i := 0; i < n && c.convert; i++ {
		if buffer[i] == '\r' {
			buffer[i] = '\n'
		}
	}
	return n, err
}

// view reads bytes as a string without copying them. Blocks are reused, so
// whatever outlives one must be cloned.
func view(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }
