// Package timespan holds stretches of time that may be unknown.
package timespan

import (
	"slices"
	"time"
)

// ClockSkew is how far two hosts' clocks may differ without changing the order of events.
const ClockSkew = 2 * time.Second

// Span is a stretch of time. The zero Span is unknown.
type Span struct{ From, To time.Time }

// Of reaches from one time to another.
func Of(from, to time.Time) Span { return Span{from, to} }

// At is the span of one instant.
func At(t time.Time) Span { return Span{t, t} }

// Known reports whether the span has times.
func (s Span) Known() bool { return !s.From.IsZero() }

// Duration is the span's length.
func (s Span) Duration() time.Duration { return s.To.Sub(s.From) }

// With stretches the span over t, unless t is unknown.
func (s Span) With(t time.Time) Span {
	switch {
	case t.IsZero():
		return s
	case !s.Known():
		return At(t)
	}
	return Of(Earlier(s.From, t), Later(s.To, t))
}

// Widen adds time at both ends.
func (s Span) Widen(before, after time.Duration) Span {
	if !s.Known() {
		return s
	}
	return Of(s.From.Add(-before), s.To.Add(after))
}

// Overlaps reports whether two spans meet. An unknown span may meet any other.
func (s Span) Overlaps(other Span) bool {
	return !s.Known() || !other.Known() || !s.From.After(other.To) && !other.From.After(s.To)
}

// Holds reports whether t may lie within the span.
func (s Span) Holds(t time.Time) bool { return s.Overlaps(At(t)) }

// Covered is the time that at least one of the spans takes up.
func Covered(spans []Span) time.Duration {
	slices.SortFunc(spans, func(a, b Span) int { return a.From.Compare(b.From) })
	var total time.Duration
	var reached time.Time
	for _, span := range spans {
		if from := Later(span.From, reached); span.To.After(from) {
			total += span.To.Sub(from)
			reached = span.To
		}
	}
	return total
}

// NotAfter reports whether t is at or before a limit. An unknown limit is none.
func NotAfter(t, limit time.Time) bool { return limit.IsZero() || !t.After(limit) }

// Earlier returns the earlier of two times.
func Earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

// Later returns the later of two times.
func Later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
