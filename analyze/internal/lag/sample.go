package lag

import (
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Sample is a Point as a series holds it. A large group has millions, and most say no more than their row does,
// so they only point to it.
type Sample struct {
	base *Point        // the time and the snapshot, which all of a snapshot's rows share
	row  *evidence.Row // nil if base is the whole point
}

// pointSample is for a point that no row states.
func pointSample(p Point) Sample { return Sample{base: &p} }

// stated is the point that a row's sample stands for, before anything is derived.
func (s Sample) stated() Point {
	return Point{s.At(), s.row.Committed(), s.row.HighWatermark(), s.row.Lag(), s.base.Snapshot, s.row}
}

// completed returns a row's sample itself, unless a number must be derived from p, which it states.
func (s Sample) completed(p Point) Sample {
	p.complete()
	if p.Committed == s.Committed() && p.HighWatermark == s.HighWatermark() && p.Lag == s.Lag() {
		return s
	}
	return pointSample(p)
}

// Point unpacks the sample.
func (s Sample) Point() Point {
	return Point{s.At(), s.Committed(), s.HighWatermark(), s.Lag(), s.Snapshot(), s.Row()}
}

// At is when it was taken.
func (s Sample) At() time.Time {
	if s.row == nil || s.row.Detail() == nil {
		return s.base.At
	}
	return s.base.At.Add(s.row.Detail().Delay)
}

// Snapshot is the one that it is from.
func (s Sample) Snapshot() *evidence.Snapshot { return s.base.Snapshot }

// Row is the one that it is quoted by.
func (s Sample) Row() *evidence.Row {
	if s.row == nil {
		return s.base.Row
	}
	return s.row
}

// Committed is the committed offset.
func (s Sample) Committed() evidence.Maybe[int64] {
	if s.row == nil {
		return s.base.Committed
	}
	return s.row.Committed()
}

// HighWatermark is the end of the log.
func (s Sample) HighWatermark() evidence.Maybe[int64] {
	if s.row == nil {
		return s.base.HighWatermark
	}
	return s.row.HighWatermark()
}

// Lag is the number of records between the two.
func (s Sample) Lag() evidence.Maybe[int64] {
	if s.row == nil {
		return s.base.Lag
	}
	if committed, end := s.row.Committed(), s.row.HighWatermark(); committed.Known && end.Known {
		return evidence.Known(max(end.Value-committed.Value, 0))
	}
	return s.row.Lag()
}

// Detail is what the source knew beyond the two offsets.
func (s Sample) Detail() evidence.OffsetsDetail { return Point{Row: s.Row()}.Detail() }

// Quote points to the row.
func (s Sample) Quote() cite.Quote { return s.Point().Quote() }
