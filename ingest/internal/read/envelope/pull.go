package envelope

import (
	"cmp"
	"io"
	"iter"
)

// pulled reads what a function writes. Unlike io.Pipe it runs that function in the reader's place, so neither
// waits to be woken by the other for each block.
type pulled struct {
	next func() ([]byte, bool)
	rest []byte
	err  error // that the function returned
}

// pull also returns what ends the function early, and waits for it.
func pull(write func(io.Writer) error) (io.Reader, func()) {
	p := &pulled{}
	next, stop := iter.Pull(func(yield func([]byte) bool) { p.err = write(yielder(yield)) })
	p.next = next
	return p, stop
}

func (p *pulled) Read(to []byte) (int, error) {
	for len(p.rest) == 0 {
		var more bool
		if p.rest, more = p.next(); !more {
			return 0, cmp.Or(p.err, io.EOF)
		}
	}
	n := copy(to, p.rest)
	p.rest = p.rest[n:]
	return n, nil
}

type yielder func([]byte) bool

func (yield yielder) Write(data []byte) (int, error) {
	if !yield(data) {
		return 0, io.ErrClosedPipe
	}
	return len(data), nil
}
