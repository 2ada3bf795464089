package parse

import "time"

// span is a stretch of time. The zero span holds none.
type span struct{ from, to time.Time }

func (s span) including(at time.Time) span {
	if at.IsZero() {
		return s
	}
	if s.from.IsZero() || at.Before(s.from) {
		s.from = at
	}
	if at.After(s.to) {
		s.to = at
	}
	return s
}

func (s span) contains(at time.Time) bool { return !at.Before(s.from) && !at.After(s.to) }
