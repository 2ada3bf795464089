package hosttools

import (
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/read/cells"
	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
)

const day = 24 * time.Hour

// dayCounter dates a run of bare times of day, which may pass midnight.
type dayCounter struct {
	zone     *time.Location
	earliest time.Time // that the next can be
}

// newDayCounter starts near a time printed above the run, or in the day that
// ends at the file's modification time.
func newDayCounter(part format.Part) *dayCounter {
	before := day / 2
	if part.Stamp.Rough {
		before = day - time.Minute
	}
	return &dayCounter{zone: part.Zone, earliest: part.Stamp.At.Add(-before)}
}

func (d *dayCounter) next(sinceMidnight time.Duration) time.Time {
	date := d.earliest.In(d.zone)
	at := cells.On(date, sinceMidnight, d.zone)
	if at.Before(d.earliest) {
		at = cells.On(date.AddDate(0, 0, 1), sinceMidnight, d.zone)
	}
	// A small step back is a clock that was set, or a paste out of order.
	d.earliest = at.Add(-2 * time.Hour)
	return at
}
