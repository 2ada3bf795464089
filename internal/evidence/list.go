package evidence

import (
	"reflect"
	"slices"
	"time"
)

// Kind is a row of Kinds, for code that treats all kinds alike.
type Kind struct {
	Name  string // of its list in Set
	About About
	// Fewest is how many samples of a series thinning leaves, or 0 if the kind is not sampled.
	Fewest int
	In     func(*Set) List
}

// List is one set's observations of one kind, by index. A method's other list must be of the same kind.
type List interface {
	Len() int
	Origin(i int) *Origin
	// Span is zero for an observation without a time.
	Span(i int) (from, to time.Time)
	// Series tells apart the series of one subject, such as a host's interfaces.
	Series(i int) string
	// Repeats reports whether two samples say the same, wherever they were read.
	Repeats(i int, other List, j int) bool
	// Changed reports whether something happened between two samples that thinning must not hide.
	Changed(i, j int) bool
	Append(from List, i int)
	// Grow makes room for more.
	Grow(more int)
	// Share replaces the list with another, without a copy. A change to an observation then shows in both.
	Share(from List)
	// Keep replaces the list with a new one, so that a copy of the set is not changed.
	Keep(wanted func(i int) bool)
}

// EachOrigin visits the origin of every observation.
func (s *Set) EachOrigin(visit func(Kind, *Origin)) {
	for _, kind := range Kinds {
		list := kind.In(s)
		for i := range list.Len() {
			visit(kind, list.Origin(i))
		}
	}
}

// Count is how many observations of the kind the sets hold together.
func (k Kind) Count(sets []*Set) (count int) {
	for _, set := range sets {
		count += k.In(set).Len()
	}
	return count
}

// Take moves the observations of other sets to the end of this one's, in order.
func (s *Set) Take(others []*Set) {
	for _, other := range others {
		s.ClusterTables = append(s.ClusterTables, other.ClusterTables...)
	}
	for _, kind := range Kinds {
		all, more := kind.In(s), kind.Count(others)
		for _, other := range others {
			switch list := kind.In(other); {
			case list.Len() == 0:
			case list.Len() == more && all.Len() == 0:
				all.Share(list)
			default:
				all.Grow(more)
				for i := range list.Len() {
					all.Append(list, i)
				}
				more -= list.Len()
			}
		}
	}
}

// observation is a pointer to a struct that embeds Origin.
type observation[T any] interface {
	*T
	origin() *Origin
}

func (o *Origin) origin() *Origin { return o }

func kindOf[T any, P observation[T]](r row[T]) Kind {
	return Kind{Name: r.name, About: r.about, Fewest: r.fewest, In: func(s *Set) List { return &list[T, P]{&r, r.in(s)} }}
}

type list[T any, P observation[T]] struct {
	*row[T]
	items *[]T
}

func (l *list[T, P]) at(i int) *T { return &(*l.items)[i] }

func (l *list[T, P]) Len() int { return len(*l.items) }

func (l *list[T, P]) Origin(i int) *Origin { return P(l.at(i)).origin() }

func (l *list[T, P]) Span(i int) (from, to time.Time) {
	if l.span == nil {
		return from, to
	}
	return l.span(l.at(i))
}

func (l *list[T, P]) Series(i int) string {
	if l.series == nil {
		return ""
	}
	return l.series(l.at(i))
}

func (l *list[T, P]) Repeats(i int, other List, j int) bool {
	a, b := *l.at(i), *other.(*list[T, P]).at(j)
	if l.same != nil {
		return l.same(&a, &b)
	}
	*P(&a).origin(), *P(&b).origin() = Origin{}, Origin{}
	return reflect.DeepEqual(a, b)
}

func (l *list[T, P]) Changed(i, j int) bool { return l.changed != nil && l.changed(l.at(i), l.at(j)) }

func (l *list[T, P]) Append(from List, i int) { *l.items = append(*l.items, *from.(*list[T, P]).at(i)) }

func (l *list[T, P]) Grow(more int) { *l.items = slices.Grow(*l.items, more) }

func (l *list[T, P]) Share(from List) { *l.items = slices.Clip(*from.(*list[T, P]).items) }

func (l *list[T, P]) Keep(wanted func(i int) bool) {
	var kept []T
	for i := range *l.items {
		if wanted(i) {
			kept = append(kept, *l.at(i))
		}
	}
	*l.items = kept
}
