package envelope

import (
	"bufio"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
)

// entry is a row without its envelope.
type entry struct {
	text     string
	subject  *subject
	at       int64        // the platform's time in nanoseconds, or 0
	own      layout.Stamp // the application's
	sequence int64
	line     int   // in the file
	order    int64 // the time that it is sorted by

	start    start
	assumed  bool // the platform's time named no zone
	prefixed bool // the text starts with a collector's time
	spread   bool // its later lines are later lines of the file
}

// start says how an entry's text starts.
type start uint8

const (
	withOther start = iota
	withHeader
	withException
	withFrame
)

// docs/formats.md states these limits.
const (
	// maxHeld is how much is held to be put in order. An export that is oldest first is sorted in parts of this size.
	maxHeld = 500e6
	// maxUnsorted is the size of a file that is taken not to fit, so that it is refused at its start.
	maxUnsorted = 2e9
)

var errTooLargeToSort = fmt.Errorf("its entries are not oldest first, and are over the limit for putting them in order "+
	"(%s of log text, or a file of %s); export them oldest first, or a shorter time",
	humanize.Bytes(maxHeld), humanize.Bytes(maxUnsorted))

// batch holds entries until it can write them in order.
type batch struct {
	out            *bufio.Writer
	limit          int
	tooLargeToSort bool
	newestFirst    bool // what the platform does by default, until the entries show it

	entries []entry
	size    int

	places      logs.Places // of the lines written
	usedAssumed bool        // a time with no zone dated a line
}

func (b *batch) add(e entry) error {
	const entrySize, enoughToTell = 100, 10_000
	e.text = strings.Clone(e.text) // it may be a small part of its row
	e.subject.stampsItself = e.subject.stampsItself || e.own.Clock >= layout.NoZone
	b.entries, b.size = append(b.entries, e), b.size+len(e.text)+entrySize
	isFull := b.size > b.limit
	if isFull || b.tooLargeToSort && len(b.entries) == enoughToTell {
		// Threads and shippers swap a few neighbours in any log.
		if forward, backward := b.steps(); backward > forward/4 {
			return errTooLargeToSort
		}
	}
	if isFull {
		return b.flush()
	}
	return nil
}

func (e *entry) time() int64 { return cmp.Or(e.at, e.own.Micros*int64(time.Microsecond)) }

// steps counts how often a subject's time goes forward and backward from one entry to its next.
func (b *batch) steps() (forward, backward int) {
	last := map[*subject]int64{}
	for i := range b.entries {
		e := &b.entries[i]
		at, before := e.time(), last[e.subject]
		switch {
		case at == 0:
			continue
		case before != 0 && at > before:
			forward++
		case at < before:
			backward++
		}
		last[e.subject] = at
	}
	return forward, backward
}

func (b *batch) flush() error {
	if forward, backward := b.steps(); forward != backward {
		b.newestFirst = backward > forward
	}
	reversed := b.newestFirst
	if upright, upsideDown := b.traces(); upright != upsideDown {
		reversed = upsideDown > upright // a search for the newest may leave those of one instant oldest first
	}
	if reversed {
		slices.Reverse(b.entries)
	}
	b.sortByTime()
	b.joinRecords()
	for i := range b.entries {
		if err := b.write(&b.entries[i]); err != nil {
			return err
		}
	}
	b.entries, b.size = nil, 0
	return nil
}

// traces counts the stack traces whose first lines are entries of one instant, by the way that they stand.
func (b *batch) traces() (upright, upsideDown int) {
	lastTwo := map[*subject][2]*entry{}
	for i := range b.entries {
		third := &b.entries[i]
		first, second := lastTwo[third.subject][0], lastTwo[third.subject][1]
		lastTwo[third.subject] = [2]*entry{second, third}
		if first == nil || first.at != third.at || second.start != withException {
			continue
		}
		if first.start == withHeader && third.start == withFrame {
			upright++
		} else if first.start == withFrame && third.start == withHeader {
			upsideDown++
		}
	}
	return upright, upsideDown
}

// sortByTime leaves the entries that the platform did not date in their subject's order.
func (b *batch) sortByTime() {
	latest := map[*subject]int64{}
	for i := range b.entries {
		e := &b.entries[i]
		if e.order = e.at; e.at == 0 {
			e.order = max(latest[e.subject], e.time())
		}
		latest[e.subject] = e.order
	}
	slices.SortStableFunc(b.entries, func(x, y entry) int {
		return cmp.Or(cmp.Compare(x.order, y.order), cmp.Compare(x.sequence, y.sequence))
	})
}

// joinRecords moves the later lines of a stack trace or a thread dump up to its first, past other subjects' lines.
func (b *batch) joinRecords() {
	const longestPrinting = int64(time.Second)
	began := map[*subject]int64{}
	for i := range b.entries {
		e := &b.entries[i]
		if first, open := began[e.subject]; open && e.start != withHeader && e.order-first <= longestPrinting {
			e.order = first
		}
		began[e.subject] = e.order
	}
	slices.SortStableFunc(b.entries, func(x, y entry) int {
		return cmp.Or(cmp.Compare(x.order, y.order), cmp.Compare(x.subject.index, y.subject.index))
	})
}

// write gives each line of an entry the prefixes of kubectl and of a container runtime.
func (b *batch) write(e *entry) error {
	var stamp string
	// A time with no zone is the browser's, which says less than the application's own.
	if e.at != 0 && !e.prefixed && (!e.assumed || !e.subject.stampsItself) {
		stamp = time.Unix(0, e.at).UTC().Format("2006-01-02T15:04:05.000000000Z") + " stdout F "
		b.usedAssumed = b.usedAssumed || e.assumed
	}
	line := e.line
	for text := range strings.SplitSeq(e.text, "\n") {
		for _, part := range [...]string{e.subject.prefix, stamp, text, "\n"} {
			if _, err := b.out.WriteString(part); err != nil {
				return err
			}
		}
		if b.places.Add(line); e.spread {
			line++
		}
	}
	return nil
}
