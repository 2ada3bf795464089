package logs

import "github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"

// calendar counts the midnights and new years that pass in a log whose stamps
// lack a date or a year.
type calendar struct {
	days, years int
	latest      layout.Stamp
}

func (c *calendar) place(stamp layout.Stamp) layout.Stamp {
	// Threads and pods log a little out of order, and clocks go back an hour in autumn.
	const disorder = 2 * layout.Hour
	behind := func() int64 {
		if c.latest.Clock != stamp.Clock {
			return 0
		}
		return c.latest.Micros - stamp.Micros
	}
	switch stamp.Clock {
	case layout.NoDate:
		stamp.Micros += int64(c.days) * layout.Day
		if behind() > disorder {
			c.days, stamp.Micros = c.days+1, stamp.Micros+layout.Day
		} else if c.days > 0 && behind() < layout.Minute-layout.Day {
			stamp.Micros -= layout.Day
			return stamp
		}
	case layout.NoYear:
		stamp.Micros = stamp.Time().AddDate(c.years, 0, 0).UnixMicro()
		if behind() > 180*layout.Day && c.years < 100 {
			c.years, stamp.Micros = c.years+1, stamp.Time().AddDate(1, 0, 0).UnixMicro()
		}
	default:
		return stamp
	}
	c.latest = stamp
	return stamp
}
