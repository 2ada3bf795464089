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
// Each worker cuts a block of whole lines off the input, searches it for literals and parses the lines that hold one.
// Then it waits for the block's turn, and does all that depends on earlier lines. So a block stays in one core's cache.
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

func (r *reducer) run(blocks *blockReader, workers int) (err error) {
	var reading sync.Mutex // guards blocks, more, err and turn
	more, turn := true, make(chan struct{})
	close(turn)
	// next fills a block, whose turn comes when mine is closed. It is nil at the end.
	next := func(b *block) (mine <-chan struct{}, following chan<- struct{}) {
		reading.Lock()
		defer reading.Unlock()
		if !more || err != nil {
			return nil, nil
		}
		more, err = blocks.fill(b)
		mine, turn = turn, make(chan struct{})
		return mine, turn
	}
	var running sync.WaitGroup
	for range workers + 1 { // one works while another waits for its turn
		running.Go(func() {
			b := &block{}
			for mine, following := next(b); mine != nil; mine, following = next(b) {
				b.search(r.marks.Load(), r.order)
				<-mine
				r.takeBlock(b)
				close(following)
			}
		})
	}
	running.Wait()
	return err
}
