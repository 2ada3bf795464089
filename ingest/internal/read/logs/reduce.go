package logs

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync"
)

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
func Reduce(source io.Reader) (*Reduced, error) {
	return reduceInBlocks(source, defaultBlockSize, min(runtime.GOMAXPROCS(0), maxWorkers))
}

// reduceInBlocks gives the same result for any size and number of workers.
func reduceInBlocks(source io.Reader, size, workers int) (*Reduced, error) {
	head, err := io.ReadAll(io.LimitReader(source, headSize))
	if err != nil {
		return nil, err
	}
	if len(head) < headSize {
		source, size = bytes.NewReader(nil), min(size, len(head)+1) // a terminal would wait for a second end of file
	}
	if bytes.IndexByte(head, '\n') < 0 {
		if bytes.Count(head, []byte("\r")) > 1 {
			source = carriageReturns{source}
		}
		head = bytes.ReplaceAll(head, []byte("\r"), []byte("\n"))
	}
	r := newReducer(view(head))
	blocks := blockReader{source: io.MultiReader(bytes.NewReader(head), source), size: size}
	if err := r.run(&blocks, workers); err != nil {
		if errors.Is(err, errLongLine) {
			err = fmt.Errorf("line %d is longer than %d MiB, the limit for a log's line", r.totals.Lines+1, longestLine>>20)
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
