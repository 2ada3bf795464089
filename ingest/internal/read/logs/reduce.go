package logs

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"sync"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
)

const (
	defaultBlockSize = 256 << 10 // stays in a core's cache between reading and searching
	maxWorkers       = 16        // more can't be fed by one reader
	// HeadSize is how much of a log is looked through before it is read. A shorter one is reduced whole.
	HeadSize = 2 << 20
)

// Reduce reads a log in UTF-8 to its end, in bounded memory.
//
// One goroutine cuts the input into blocks of whole lines. Workers search each
// block for literals and parse the lines that hold one. The caller's goroutine
// takes the blocks in order, and does all that depends on earlier lines.
func Reduce(source io.Reader) (*Reduced, error) {
	head, err := io.ReadAll(io.LimitReader(source, HeadSize))
	if err != nil {
		return nil, err
	}
	if len(head) < HeadSize {
		return ReduceWhole(view(head)), nil
	}
	if bytes.IndexByte(head, '\n') < 0 {
		if bytes.Count(head, []byte("\r")) > 1 {
			source = carriageReturns{source}
		}
		head = bytes.ReplaceAll(head, []byte("\r"), []byte("\n"))
	}
	r := newReducer(view(head))
	blocks := blockReader{source: io.MultiReader(bytes.NewReader(head), source), size: defaultBlockSize}
	if err := r.run(&blocks, min(runtime.GOMAXPROCS(0), maxWorkers)); err != nil {
		if errors.Is(err, errLongLine) {
			err = fmt.Errorf("line %d is longer than %d MiB, the limit for a log's line", r.totals.Lines+1, longestLine>>20)
		}
		return nil, err
	}
	return r.finish(), nil
}

// spareBlocks keep their room, and what they know of the messages, from one short log to the next.
var spareBlocks = sync.Pool{New: func() any { return &block{} }}

// ReduceWhole is Reduce for a short log, in the caller's goroutine.
func ReduceWhole(text string) *Reduced {
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	b := spareBlocks.Get().(*block)
	defer spareBlocks.Put(b)
	b.text, b.examiner.parser = strings.TrimLeft(text, "\x00"), layout.Parser{}
	r := reducerFor(b)
	if r.marks.Load() != b.marks || r.order != layout.OrderUnknown {
		b.search(r.marks.Load(), r.order)
	}
	r.takeBlock(b)
	return r.finish()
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
