package envelope

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/errgroup"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
)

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

	filling pile
	size    int // of its entries

	// While a run is being stored, these belong to the goroutine that does it.
	storing errgroup.Group
	spare   pile
	latest  []int64 // order, by the subjects' indexes
	shelf   shelf
	runs    []*run
}

// pile is the entries of a run, with the memory of their texts. Both are used again.
type pile struct {
	entries []entry
	texts   arena
}

func (p *pile) add(e *entry) {
	p.entries = append(p.entries, *e)
	p.entries[len(p.entries)-1].text = p.texts.keep(e.text)
}

func (p *pile) empty() {
	p.entries = p.entries[:0]
	p.texts.empty()
}

func (b *batch) add(e *entry) error {
	const enoughToTell = 10_000
	if e.subject.index == len(b.subjects) {
		b.subjects = append(b.subjects, e.subject)
	}
	b.note(e)
	if !e.subject.stampsItself && e.own.Clock >= layout.NoZone { // a write for each entry would slow the core that stores them
		e.subject.stampsItself = true
	}
	e.number, b.size = int32(len(b.filling.entries)), b.size+e.size()
	b.filling.add(e)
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
	if err := b.storing.Wait(); err != nil || len(b.filling.entries) == 0 {
		return err
	}
	entries, reversed := b.filling.entries, b.isReversed()
	b.filling, b.spare, b.size = b.spare, b.filling, 0
	b.filling.empty()
	b.latest = append(b.latest, make([]int64, len(b.subjects)-len(b.latest))...)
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
	isSorted := true // as most runs are, once they are the right way round
	for i := range entries {
		e := &entries[i]
		if e.order = e.at; e.at == 0 {
			e.order = max(b.latest[e.subject.index], e.time())
		}
		b.latest[e.subject.index], isSorted = e.order, isSorted && (i == 0 || entries[i-1].compare(e) <= 0)
	}
	if !isSorted {
		slices.SortStableFunc(entries, func(x, y entry) int { return x.compare(&y) })
	}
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
	b.runs = nil
	clear(b.latest)
	for i := range runs {
		b.spare.empty()
		err := b.shelf.merge(runs[i:i+1], b.subjects, func(e *entry) error {
			b.spare.add(e)
			return nil
		})
		if err != nil {
			return err
		}
		slices.SortFunc(b.spare.entries, func(x, y entry) int { return cmp.Compare(x.number, y.number) })
		if err := b.store(b.spare.entries, reversed); err != nil {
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
