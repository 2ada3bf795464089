package envelope

import (
	"bufio"
	"cmp"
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
	out *bufio.Writer

	waiting    []entry
	size, left int // of what is waiting, now and after the last look

	second      int64
	stamp       []byte         // of that second
	places      logs.PlaceList // of the lines written
	usedAssumed bool           // a time with no zone dated a line
}

// add moves the later lines of a stack trace or a thread dump up to its first, past other subjects' lines.
func (p *printer) add(e *entry) error {
	now, s := e.order, e.subject
	if !s.hasRecord || e.start == withHeader || now-s.recordBegan > longestPrinting {
		s.hasRecord, s.recordBegan = true, now
	}
	p.waiting, p.size = append(p.waiting, *e), p.size+e.size()
	p.waiting[len(p.waiting)-1].order = s.recordBegan
	switch {
	case p.size > mostWaiting:
		return p.flush()
	case p.size > 2*p.left+printEvery:
		return p.printBefore(now - longestPrinting)
	}
	return nil
}

func (p *printer) flush() error { return p.printBefore(math.MaxInt64) }

func (p *printer) printBefore(order int64) error {
	slices.SortStableFunc(p.waiting, func(x, y entry) int {
		return cmp.Or(cmp.Compare(x.order, y.order), x.subject.index-y.subject.index)
	})
	printed := 0
	for ; printed < len(p.waiting) && p.waiting[printed].order < order; printed++ {
		e := &p.waiting[printed]
		if err := p.print(e); err != nil {
			return err
		}
		p.size -= e.size()
	}
	p.waiting, p.left = slices.Delete(p.waiting, 0, printed), p.size
	return nil
}

// print gives each line of an entry the prefixes of kubectl and of a container runtime.
func (p *printer) print(e *entry) error {
	var stamp []byte
	// A time with no zone is the browser's, which says less than the application's own.
	if e.at != 0 && !e.prefixed && (!e.assumed || !e.subject.stampsItself) {
		stamp = p.stampOf(time.Unix(0, e.at))
		p.usedAssumed = p.usedAssumed || e.assumed
	}
	line := e.line
	for text := range strings.SplitSeq(e.text, "\n") {
		whole := append(append(append(p.out.AvailableBuffer(), e.subject.prefix...), stamp...), text...)
		if _, err := p.out.Write(append(whole, '\n')); err != nil {
			return err
		}
		if p.places.Add(line); e.spread {
			line++
		}
	}
	return nil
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
