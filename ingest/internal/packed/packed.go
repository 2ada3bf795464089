// Package packed holds long text in a tenth of its size, and unpacks only the part that is asked for.
package packed

import (
	"cmp"
	"io"
	"slices"
	"sort"
	"strings"
)

// Text is an immutable text, either plain or in compressed blocks. The zero value is empty. It is safe for concurrent use.
type Text struct {
	plain    string
	all      *blocks // nil if it is plain
	from, to int     // within all
}

// blocks make up a text. Each holds whole lines.
type blocks struct {
	list   []*block
	starts []int // of each, and then the length of all
}

// blockSize is long enough to compress well and to be worth another core, and short enough to unpack for one line.
const blockSize = 128 << 10

// Of wraps plain text.
func Of(text string) Text { return Text{plain: text} }

func ofBlocks(list []*block) Text {
	all := &blocks{list: list, starts: make([]int, len(list)+1)}
	for i, b := range list {
		all.starts[i+1] = all.starts[i] + b.size
	}
	return Text{all: all, to: all.starts[len(list)]}
}

// Len is the length in bytes when it is unpacked.
func (t Text) Len() int { return len(t.plain) + t.to - t.from }

// Slice is a part of the text. It unpacks nothing.
func (t Text) Slice(from, to int) Text {
	if t.all == nil {
		return Of(t.plain[from:to])
	}
	return Text{all: t.all, from: t.from + from, to: t.from + to}
}

// Head unpacks up to size bytes from the start.
func (t Text) Head(size int) string { return t.Slice(0, min(size, t.Len())).String() }

// Tail unpacks up to size bytes before the end.
func (t Text) Tail(size int) string { return t.Slice(max(t.Len()-size, 0), t.Len()).String() }

// Line unpacks from an offset up to the end of its line, without the line end.
func (t Text) Line(offset int) string {
	rest := t.Slice(offset, t.Len())
	if rest.all != nil && rest.Len() > 0 {
		rest.to = min(rest.to, rest.all.starts[rest.firstBlock()+1])
	}
	line, _, _ := strings.Cut(rest.String(), "\n")
	return line
}

func (t Text) firstBlock() int { return sort.SearchInts(t.all.starts, t.from+1) - 1 }

// wholeBlock returns the block that is all of the text, or nil.
func (t Text) wholeBlock() *block {
	if t.all == nil || t.Len() == 0 {
		return nil
	}
	if i := t.firstBlock(); t.from == t.all.starts[i] && t.to == t.all.starts[i+1] {
		return t.all.list[i]
	}
	return nil
}

// Blocks cuts the text at some of its line ends, into parts that are cheap to unpack.
func (t Text) Blocks() []Text {
	var parts []Text
	for t.Len() > 0 {
		end := t.Len()
		if t.all != nil {
			end = min(end, t.all.starts[t.firstBlock()+1]-t.from)
		} else if end > blockSize {
			end = min(end, blockSize+len(t.Line(blockSize))+1)
		}
		parts, t = append(parts, t.Slice(0, end)), t.Slice(end, t.Len())
	}
	return parts
}

// String unpacks the text. A short result may keep a whole block alive.
func (t Text) String() string {
	if t.all == nil || t.Len() == 0 {
		return t.plain
	}
	if i := t.firstBlock(); t.to <= t.all.starts[i+1] {
		return t.all.list[i].text()[t.from-t.all.starts[i] : t.to-t.all.starts[i]]
	}
	var text strings.Builder
	text.Grow(t.Len())
	_, _ = t.WriteTo(&text) // a Builder does not fail
	return text.String()
}

// WriteTo writes the text block by block.
func (t Text) WriteTo(w io.Writer) (written int64, err error) {
	buffer := borrowBuffer()
	defer spareBuffers.Put(buffer)
	for _, part := range t.Blocks() {
		if whole := part.wholeBlock(); whole != nil {
			*buffer = whole.unpack(*buffer)
		} else {
			*buffer = append((*buffer)[:0], part.String()...)
		}
		n, err := w.Write(*buffer)
		if written += int64(n); err != nil {
			return written, err
		}
	}
	return written, nil
}

// Reader reads the text from its start.
func (t Text) Reader() io.Reader { return &reader{t} }

type reader struct{ rest Text }

func (r *reader) Read(p []byte) (int, error) {
	if r.rest.Len() == 0 {
		return 0, io.EOF
	}
	n := copy(p, r.rest.Head(len(p)))
	r.rest = r.rest.Slice(n, r.rest.Len())
	return n, nil
}

// Any reports whether a test holds for some block of the text.
func (t Text) Any(test func(block string) bool) bool {
	return slices.ContainsFunc(t.Blocks(), func(part Text) bool { return test(part.String()) })
}

// Compare orders texts as strings are ordered.
func Compare(a, b Text) int {
	for a.Len() > 0 && b.Len() > 0 && a != b {
		step := min(a.Len(), b.Len(), blockSize)
		if order := strings.Compare(a.Head(step), b.Head(step)); order != 0 {
			return order
		}
		a, b = a.Slice(step, a.Len()), b.Slice(step, b.Len())
	}
	return cmp.Compare(a.Len(), b.Len())
}

// Equal reports whether two texts say the same, however they are held.
func (t Text) Equal(other Text) bool { return t.Len() == other.Len() && Compare(t, other) == 0 }
