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

	used    int
	byKey   map[uint64]*series[T]
	all     []*series[T]
	dropped int
}

type series[T any] struct {
	key   uint64
	items []T
}

const (
	minDepth     = 4                 // enough to show that something repeats, and how often
	widestSpan   = 4000 * layout.Day // longer than any log
	itemOverhead = 128               // the bytes of a Record beside its text
)

func newStore[T any, P foldable[T]](budget, depth int) *store[T, P] {
	return &store[T, P]{budget: budget, depth: depth, span: layout.Minute, byKey: map[uint64]*series[T]{}}
}

// newest returns the last item of a series, or nil. It is valid until the next add.
func (s *store[T, P]) newest(key uint64) *T {
	if found := s.byKey[key]; found != nil {
		return &found.items[len(found.items)-1]
	}
	return nil
}

func (s *store[T, P]) add(key uint64, item *T) {
	if s.used > s.budget {
		s.compact()
	}
	found := s.byKey[key]
	if found == nil {
		found = &series[T]{key: key}
		s.byKey[key], s.all = found, append(s.all, found)
	}
	found.items = append(found.items, *item)
	s.used += P(&found.items[len(found.items)-1]).size()
}

func (s *store[T, P]) compact() {
	for {
		folded, exact := s.fold()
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
	}
}

// fold applies the depth and span, and returns the sizes of both parts.
func (s *store[T, P]) fold() (folded, exact int) {
	for _, one := range s.all {
		old := max(len(one.items)-s.depth, 0)
		merged := foldBySpan[T, P](one.items[:old], s.span)
		folded, exact = folded+sizeOf[T, P](merged), exact+sizeOf[T, P](one.items[old:])
		one.items = slices.Delete(one.items, len(merged), old)
		if cap(one.items) > 16*len(one.items) && len(merged) == old {
			one.items = slices.Clone(one.items) // a burst is over
		}
	}
	return folded, exact
}

// foldBySpan folds, in place, neighbours that start in the same span of time.
func foldBySpan[T any, P foldable[T]](items []T, span int64) []T {
	kept, current := 0, int64(0)
	for i := range items {
		if _, micros := P(&items[i]).start(); kept > 0 && micros/span == current {
			P(&items[kept-1]).absorb(&items[i])
		} else {
			items[kept], kept, current = items[i], kept+1, micros/span
		}
	}
	return items[:kept]
}

func sizeOf[T any, P foldable[T]](items []T) (size int) {
	for i := range items {
		size += P(&items[i]).size()
	}
	return size
}

func (s *store[T, P]) dropOldest() {
	slices.SortFunc(s.all, func(a, b *series[T]) int { return byLine[T, P](b.items[len(b.items)-1], a.items[len(a.items)-1]) })
	for s.used > s.budget/2 && len(s.all) > 1 {
		oldest := s.all[len(s.all)-1]
		s.used -= sizeOf[T, P](oldest.items)
		for i := range oldest.items {
			s.dropped += P(&oldest.items[i]).count()
		}
		delete(s.byKey, oldest.key)
		s.all = slices.Delete(s.all, len(s.all)-1, len(s.all))
	}
}

// gather returns the items of several stores in line order, and the count of the dropped.
func gather[T any, P foldable[T]](stores ...*store[T, P]) (items []T, dropped int) {
	for _, s := range stores {
		s.compact()
		for _, one := range s.all {
			items = append(items, one.items...)
		}
		dropped += s.dropped
	}
	slices.SortFunc(items, byLine[T, P])
	return items, dropped
}

func byLine[T any, P foldable[T]](a, b T) int {
	lineA, timeA := P(&a).start()
	lineB, timeB := P(&b).start()
	return cmp.Or(cmp.Compare(lineA, lineB), cmp.Compare(timeA, timeB)) // a pasted line may hold several
}
