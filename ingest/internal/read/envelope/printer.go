package envelope

import (
	"cmp"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs"
)

const (
	// longestPrinting is how long a stack trace or a thread dump may take from its first line to its last.
	longestPrinting = int64(time.Second)
	// printEvery is how much comes between two looks at what can be printed.
	printEvery = 256 << 10
	// mostWaiting bounds memory where time stands still.
	mostWaiting = 16 << 20
)

// printer writes entries that come in time order as the lines of a log.
type printer struct {
	out io.Writer

	waiting    []draft
	unsorted   bool
	size, left int    // of what is waiting, now and after the last look
	drafted    []byte // the lines of what is waiting
	spare      []byte

	second      int64
	stamp       []byte         // of that second
	places      logs.PlaceList // of the lines written
	usedAssumed bool           // a time with no zone dated a line
}

// draft is an entry whose lines wait for their turn.
type draft struct {
	order             int64 // when its record began
	subject           int
	from, to          int // in drafted
	size              int
	line, step, lines int // where they are in the file
}

func compareDrafts(x, y draft) int {
	if x.order != y.order {
		return cmp.Compare(x.order, y.order)
	}
	return x.subject - y.subject
}

// add moves the later lines of a stack trace or a thread dump up to its first, past other subjects' lines.
func (p *printer) add(e *entry) error {
	now, s := e.order, e.subject
	if !s.hasRecord || e.start == withHeader || now-s.recordBegan > longestPrinting {
		s.hasRecord, s.recordBegan = true, now
	}
	p.waiting = append(p.waiting, draft{order: s.recordBegan, subject: s.index, size: e.size(), line: e.line})
	last := len(p.waiting) - 1
	p.render(e, &p.waiting[last])
	p.unsorted = p.unsorted || last > 0 && compareDrafts(p.waiting[last-1], p.waiting[last]) > 0
	switch p.size += e.size(); {
	case p.size > mostWaiting:
		return p.flush()
	case p.size > 2*p.left+printEvery:
		return p.printBefore(now - longestPrinting)
	}
	return nil
}

// render gives each line of an entry the prefixes of kubectl and of a container runtime.
func (p *printer) render(e *entry, d *draft) {
	var stamp []byte
	// A time with no zone is the browser's, which says less than the application's own.
	if e.at != 0 && !e.prefixed && (!e.assumed || !e.subject.stampsItself) {
		stamp = p.stampOf(time.Unix(0, e.at))
		p.usedAssumed = p.usedAssumed || e.assumed
	}
	lines := p.drafted
	for text := range strings.SplitSeq(e.text, "\n") {
		lines = append(append(append(append(lines, e.subject.prefix...), stamp...), text...), '\n')
		d.lines++
	}
	d.from, d.to, d.step, p.drafted = len(p.drafted), len(lines), int(bit(e.spread)), lines
}

func (p *printer) flush() error { return p.printBefore(math.MaxInt64) }

func (p *printer) printBefore(order int64) error {
	if p.unsorted {
		slices.SortStableFunc(p.waiting, compareDrafts)
	}
	printed := 0
	for ; printed < len(p.waiting) && p.waiting[printed].order < order; printed++ {
		d := &p.waiting[printed]
		for i := range d.lines {
			p.places.Add(d.line + i*d.step)
		}
		p.size -= d.size
	}
	var err error
	if printed > 0 {
		_, err = p.out.Write(p.linesOf(p.waiting[:printed]))
	}
	p.waiting, p.left = slices.Delete(p.waiting, 0, printed), p.size
	p.drafted, p.spare, p.unsorted = p.gather(p.waiting), p.drafted, false
	return err
}

// linesOf copies nothing if the drafts are in the order in which they came.
func (p *printer) linesOf(first []draft) []byte {
	if p.unsorted {
		return p.gather(first)
	}
	return p.drafted[:first[len(first)-1].to]
}

// gather copies the drafts' lines to the spare memory, in their order, and points the drafts there.
func (p *printer) gather(drafts []draft) []byte {
	p.spare = p.spare[:0]
	for i := range drafts {
		d, from := &drafts[i], len(p.spare)
		p.spare = append(p.spare, p.drafted[d.from:d.to]...)
		d.from, d.to = from, len(p.spare)
	}
	return p.spare
}

// stampOf formats each second once. The result is valid until the next call.
func (p *printer) stampOf(at time.Time) []byte {
	const seconds, nanoseconds = "2006-01-02T15:04:05.", "000000000"
	if p.stamp == nil || at.Unix() != p.second {
		p.second, p.stamp = at.Unix(), append(at.UTC().AppendFormat(p.stamp[:0], seconds), nanoseconds+"Z stdout F "...)
	}
	digits := p.stamp[len(seconds):][:len(nanoseconds)]
	for i, rest := len(digits)-1, uint32(at.Nanosecond()); i >= 0; i, rest = i-1, rest/10 {
		digits[i] = '0' + byte(rest%10)
	}
	return p.stamp
}
