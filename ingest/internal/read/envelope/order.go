package envelope

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/errgroup"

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
	number   int32 // in its run, as the file has them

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

func (e *entry) time() int64 { return cmp.Or(e.at, e.own.Micros*int64(time.Microsecond)) }

// size is about the memory that it takes.
func (e *entry) size() int { return len(e.text) + 100 }

// docs/inputs.md states these limits.
const (
	// maxHeld is how much is held to be put in order. An export that is oldest first is sorted in parts of this size.
	maxHeld = 4e9
	// maxUnsorted is the size of a file that is taken not to fit, so that it is refused at its start.
	maxUnsorted = 16e9
)

// runSize is how much is sorted in memory.
const runSize = 2 << 20

var errTooLargeToSort = fmt.Errorf("its entries are not oldest first, and are over the limit for putting them in order "+
	"(%s of log text, or a file of %s); export them oldest first, or a shorter time",
	humanize.Bytes(maxHeld), humanize.Bytes(maxUnsorted))

// batch holds entries until it can print them in order. It sorts them run by run as they come, and merges the runs at the end.
type batch struct {
	direction
	printer        printer
	limit          int64
	runSize        int
	tooLargeToSort bool

	subjects []*subject // by their indexes
	count    int
	held     int64
	undated  bool // the platform left an entry without a time

	filling []entry
	size    int // of those
	texts   arena

	// While a run is being stored, these belong to the goroutine that does it.
	storing errgroup.Group
	spare   []entry
	latest  map[*subject]int64
	shelf   shelf
	runs    []*run
}

func (b *batch) add(e *entry) error {
	const enoughToTell = 10_000
	if e.subject.index == len(b.subjects) {
		b.subjects = append(b.subjects, e.subject)
	}
	b.note(e)
	e.subject.stampsItself = e.subject.stampsItself || e.own.Clock >= layout.NoZone
	e.text, e.number = b.texts.keep(e.text), int32(len(b.filling)) // the text may be a small part of its row
	b.filling, b.size = append(b.filling, *e), b.size+e.size()
	b.count, b.held, b.undated = b.count+1, b.held+int64(e.size()), b.undated || e.at == 0
	isFull := b.held > b.limit
	switch {
	case (isFull || b.tooLargeToSort && b.count == enoughToTell) && !b.isOldestFirst():
		return errTooLargeToSort
	case isFull:
		return b.flush()
	case b.size > b.runSize:
		return b.endRun()
	}
	return nil
}

// endRun stores what was added, the way round that the export seems to be, while the next run fills.
func (b *batch) endRun() error {
	if err := b.storing.Wait(); err != nil || len(b.filling) == 0 {
		return err
	}
	entries, reversed := b.filling, b.isReversed()
	b.filling, b.spare, b.size = b.spare[:0], entries, 0
	b.storing.Go(func() error { return b.store(entries, reversed) })
	return nil
}

func (b *batch) store(entries []entry, reversed bool) error {
	if reversed {
		slices.Reverse(entries)
	}
	b.sortByTime(entries)
	stored, err := b.shelf.put(entries)
	if err == nil {
		stored.reversed, b.runs = reversed, append(b.runs, stored)
	}
	return err
}

// sortByTime leaves the entries that the platform did not date in their subject's order.
func (b *batch) sortByTime(entries []entry) {
	if b.latest == nil {
		b.latest = map[*subject]int64{}
	}
	for i := range entries {
		e := &entries[i]
		if e.order = e.at; e.at == 0 {
			e.order = max(b.latest[e.subject], e.time())
		}
		b.latest[e.subject] = e.order
	}
	slices.SortStableFunc(entries, func(x, y entry) int {
		return cmp.Or(cmp.Compare(x.order, y.order), cmp.Compare(x.sequence, y.sequence))
	})
}

func (b *batch) flush() error {
	defer b.discard()
	if err := cmp.Or(b.endRun(), b.storing.Wait()); err != nil {
		return err
	}
	reversed := b.isReversed()
	if reversed {
		slices.Reverse(b.runs)
	}
	// An undated entry follows its subject's last, which in a reversed export may be in a run that came later.
	misjudged := slices.ContainsFunc(b.runs, func(r *run) bool { return r.reversed != reversed })
	if misjudged || reversed && b.undated {
		if err := b.sortAgain(reversed); err != nil {
			return err
		}
	}
	if err := b.shelf.merge(b.runs, b.subjects, b.printer.add); err != nil {
		return err
	}
	return b.printer.flush()
}

func (b *batch) sortAgain(reversed bool) error {
	runs := b.runs
	b.runs, b.latest = nil, nil
	for i := range runs {
		entries := b.spare[:0]
		err := b.shelf.merge(runs[i:i+1], b.subjects, func(e *entry) error {
			entries = append(entries, *e)
			return nil
		})
		if err != nil {
			return err
		}
		slices.SortFunc(entries, func(x, y entry) int { return cmp.Compare(x.number, y.number) })
		if err := b.store(entries, reversed); err != nil {
			return err
		}
	}
	return nil
}

// discard lets go of the runs.
func (b *batch) discard() {
	_ = b.storing.Wait() // whoever needed the run has heard of its error
	b.shelf.Discard()
	b.runs, b.held = nil, 0
}
