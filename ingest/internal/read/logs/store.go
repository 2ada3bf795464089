package logs

import (
	"cmp"
	"slices"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
)

// foldable is a Record or an Activity: something that can stand for many lines.
type foldable[T any] interface {
	*T
	absorb(later *T)
	start() (line int, micros int64)
	count() int
	size() int
}

// store keeps series of repeating items within a budget. The verdict is about
// the latest episode, so each series keeps its newest items as they are, and
// folds the older ones by spans of time. When that is too much, spans widen and
// fewer items stay exact; only then do whole series go, longest silent first.
type store[T any, P foldable[T]] struct {
	budget int   // bytes; it ends at half of this
	depth  int   // exact items in a series
	span   int64 // microseconds

	// used is what the last compaction left, and all that was added since, though some of that has folded.
	used    int
	byKey   map[uint64]*series[T]
	all     []*series[T]
	dropped int
}

// series holds its exact items in a ring, so that a storm of repeats moves and allocates nothing.
type series[T any] struct {
	key    uint64
	folded []T
	exact  []T
	oldest int // in exact
}

func (s *series[T]) newest() *T { return &s.exact[(s.oldest+len(s.exact)-1)%len(s.exact)] }

// items copies them, oldest first.
func (s *series[T]) items() []T {
	return slices.Concat(s.folded, s.exact[s.oldest:], s.exact[:s.oldest])
}

const (
	minDepth     = 4                 // enough to show that something repeats, and how often
	widestSpan   = 4000 * layout.Day // longer than any log
	itemOverhead = 128               // the bytes of a Record beside its text
)

func newStore[T any, P foldable[T]](budget, depth int) *store[T, P] {
	return &store[T, P]{budget: budget, depth: depth, span: layout.Minute, byKey: map[uint64]*series[T]{}}
}

// newest returns the last item of a series, or nil. It is valid until the next is placed.
func (s *store[T, P]) newest(key uint64) *T {
	if found := s.byKey[key]; found != nil {
		return found.newest()
	}
	return nil
}

// place returns where to put a series' next item. It may hold one that was absorbed, whose memory can be used again.
func (s *store[T, P]) place(key uint64, size int) *T {
	if s.used > s.budget {
		s.compact()
	}
	s.used += size
	one := s.byKey[key]
	if one == nil {
		one = &series[T]{key: key}
		s.byKey[key], s.all = one, append(s.all, one)
	}
	var empty T
	if len(one.exact) < s.depth {
		one.exact = append(one.exact, empty)
		return &one.exact[len(one.exact)-1]
	}
	slot := &one.exact[one.oldest]
	if one.oldest++; one.oldest == len(one.exact) {
		one.oldest = 0
	}
	if last := len(one.folded) - 1; last >= 0 && inOneSpan[T, P](&one.folded[last], slot, s.span) {
		P(&one.folded[last]).absorb(slot)
	} else {
		one.folded, *slot = append(one.folded, *slot), empty
	}
	return slot
}

func (s *store[T, P]) compact() {
	for {
		var folded, exact int
		for _, one := range s.all {
			folded, exact = folded+sizeOf[T, P](one.folded), exact+sizeOf[T, P](one.exact)
		}
		switch s.used = folded + exact; {
		case s.used <= s.budget/2:
			return
		case s.span < widestSpan && (folded > exact || s.depth <= minDepth):
			s.span *= 2
		case s.depth > minDepth:
			s.depth = max(s.depth*2/3, minDepth)
		default:
			s.dropOldest()
			return
		}
		s.refold()
	}
}

// refold applies a new depth or span.
func (s *store[T, P]) refold() {
	for _, one := range s.all {
		if len(one.folded)+len(one.exact) > s.depth {
			items := one.items()
			old := len(items) - s.depth
			one.folded, one.exact, one.oldest = slices.Clone(foldBySpan[T, P](items[:old], s.span)), slices.Clone(items[old:]), 0
		}
	}
}

// foldBySpan folds, in place, neighbours that start in the same span of time.
func foldBySpan[T any, P foldable[T]](items []T, span int64) []T {
	kept := 0
	for i := range items {
		if kept > 0 && inOneSpan[T, P](&items[kept-1], &items[i], span) {
			P(&items[kept-1]).absorb(&items[i])
		} else {
			items[kept], kept = items[i], kept+1
		}
	}
	return items[:kept]
}

func inOneSpan[T any, P foldable[T]](a, b *T, span int64) bool {
	_, first := P(a).start()
	_, second := P(b).start()
	return first/span == second/span
}

func sizeOf[T any, P foldable[T]](items []T) (size int) {
	for i := range items {
		size += P(&items[i]).size()
	}
	return size
}

func (s *store[T, P]) dropOldest() {
	slices.SortFunc(s.all, func(a, b *series[T]) int { return byLine[T, P](b.newest(), a.newest()) })
	for s.used > s.budget/2 && len(s.all) > 1 {
		oldest := s.all[len(s.all)-1]
		items := oldest.items()
		s.used -= sizeOf[T, P](items)
		for i := range items {
			s.dropped += P(&items[i]).count()
		}
		delete(s.byKey, oldest.key)
		s.all = slices.Delete(s.all, len(s.all)-1, len(s.all))
	}
}

// gather returns the items of several stores, series by series, and the count of the dropped.
func gather[T any, P foldable[T]](stores ...*store[T, P]) (items []T, dropped int) {
	for _, s := range stores {
		s.compact()
		for _, one := range s.all {
			items = append(items, one.items()...)
		}
		dropped += s.dropped
	}
	return items, dropped
}

// inLineOrder sorts pointers, as items are large.
func inLineOrder[T any, P foldable[T]](items []T) []T {
	order := make([]P, len(items))
	for i := range items {
		order[i] = &items[i]
	}
	slices.SortStableFunc(order, byLine[T, P])
	sorted := slices.Grow([]T(nil), len(items))
	for _, item := range order {
		sorted = append(sorted, *item)
	}
	return sorted
}

func byLine[T any, P foldable[T]](a, b P) int {
	lineA, timeA := a.start()
	lineB, timeB := b.start()
	return cmp.Or(cmp.Compare(lineA, lineB), cmp.Compare(timeA, timeB)) // a pasted line may hold several
}
