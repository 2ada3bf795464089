package packed

import (
	"bytes"
	"errors"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"
	"weak"

	"github.com/lagmortem/lagmortem/internal/parallel"
)

// Read packs all that a reader gives.
func Read(r io.Reader) (Text, error) { return ReadCleaned(r, nil, nil) }

// Written packs all that a function writes.
func Written(write func(io.Writer) error) (Text, error) {
	r, w := io.Pipe()
	go func() { w.CloseWithError(write(w)) }()
	return Read(r)
}

// ReadCleaned is Read that passes each block through clean first, and to survey while it is at hand, both on any core.
// A block has whole lines, and at least one line end if the text has any.
func ReadCleaned(r io.Reader, clean func(block string) string, survey func(block Text)) (Text, error) {
	var list []*block
	var packing sync.WaitGroup
	busy := make(chan struct{}, 2*runtime.GOMAXPROCS(0))
	err := eachBlock(r, func(text *[]byte) {
		b := &block{}
		list = append(list, b)
		busy <- struct{}{}
		packing.Go(func() {
			if clean == nil {
				b.pack(*text)
			} else {
				raw := string(*text)
				cleaned := clean(raw)
				if cleaned != raw {
					*text = append((*text)[:0], cleaned...)
				}
				b.unpacked = weak.Make(&cleaned)
				b.pack(*text)
				survey(ofBlocks([]*block{b}))
				runtime.KeepAlive(&cleaned)
			}
			spareBuffers.Put(text)
			<-busy
		})
	})
	packing.Wait()
	return ofBlocks(slices.DeleteFunc(list, func(b *block) bool { return b.size == 0 })), err
}

// eachBlock gives away borrowed buffers.
func eachBlock(r io.Reader, take func(*[]byte)) error {
	text := borrowBuffer()
	*text = (*text)[:0]
	for {
		held := len(*text)
		more := max(blockSize-held, held) // doubling, for a long line
		*text = slices.Grow(*text, more)[:held+more]
		n, err := ReadFull(r, (*text)[held:])
		if *text = (*text)[:held+n]; errors.Is(err, io.EOF) {
			take(text)
			return nil
		} else if err != nil {
			return err
		}
		// The last whole line waits, so that the last block has a line end too.
		lastEnd := max(bytes.LastIndexByte(*text, '\n'), 0)
		if end := bytes.LastIndexByte((*text)[:lastEnd], '\n') + 1; end > 0 {
			rest := borrowBuffer()
			*rest, *text = append((*rest)[:0], (*text)[end:]...), (*text)[:end]
			take(text)
			text = rest
		}
	}
}

// ReadFull is io.ReadFull that tells the end of a text from a reader's own io.ErrUnexpectedEOF, such as a decompressor's.
func ReadFull(r io.Reader, buffer []byte) (filled int, err error) {
	for filled < len(buffer) && err == nil {
		var n int
		n, err = r.Read(buffer[filled:])
		filled += n
	}
	return filled, err
}

// Packed returns the text compressed, unless it is too short for that to matter.
func (t Text) Packed() Text {
	if t.all != nil || t.Len() < blockSize/2 {
		return t
	}
	return ofBlocks(parallel.Map(t.Blocks(), func(part Text) *block { return newBlock([]byte(part.plain)) }))
}

func newBlock(text []byte) *block {
	b := &block{}
	b.pack(text)
	return b
}

// Join puts texts end to end. The result is packed if any of them is, and then shares their whole blocks.
func Join(texts ...Text) Text {
	if !slices.ContainsFunc(texts, func(t Text) bool { return t.all != nil }) {
		plain := make([]string, len(texts))
		for i, t := range texts {
			plain[i] = t.plain
		}
		return Of(strings.Join(plain, ""))
	}
	var list []*block
	var open []byte
	closeBlock := func() {
		if len(open) > 0 {
			list, open = append(list, newBlock(open)), open[:0]
		}
	}
	for _, t := range texts {
		for _, part := range t.Blocks() {
			atLineStart := len(open) == 0 || open[len(open)-1] == '\n'
			whole := part.wholeBlock()
			shared := atLineStart && whole != nil && whole.endsLine
			if shared || atLineStart && len(open) >= blockSize {
				closeBlock()
			}
			if shared {
				list = append(list, whole)
			} else {
				open = append(open, part.String()...)
			}
		}
	}
	closeBlock()
	return ofBlocks(list)
}
