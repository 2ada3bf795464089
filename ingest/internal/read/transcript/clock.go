package transcript

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/zone"
)

// Where a piece's time came from.
const (
	FromDateLine = "date lines"
	fromWatch    = "watch headers"
	fromPrompt   = "the prompts"
	fromName     = "the file's name"
	FromModified = "the file's modification time"
)

// Timing is the time of a piece, and how it is known.
type Timing struct {
	Stamp evidence.Stamp
	From  string // one of the constants above, or empty if there is no time
	// AssumedZone means that the time was written without a zone that we know.
	AssumedZone bool
	// NeedsModified means that the time, or its day, is the file's modification time.
	NeedsModified bool
}

// clock turns the readings of one file into times.
type clock struct {
	file     File
	zone     *time.Location // named by the file's own date lines
	order    dateOrder
	last     Timing
	problems []string // that have been warned of
	warnings []string
}

const halfDay = 12 * time.Hour

type dateOrder int

const (
	unknownOrder dateOrder = iota
	dayFirst
	monthFirst
)

// learn notes what one reading says about how to read the file's others.
func (c *clock) learn(read reading, command string) {
	switch {
	case read.slashed && read.day > 12:
		c.order = dayFirst
	case read.slashed && read.month > 12:
		c.order = monthFirst
	}
	forcedUTC := read.epoch || strings.Contains(command, "date -u") || strings.Contains(command, "--utc")
	if c.zone == nil && !forcedUTC {
		c.zone = zone.Fixed(read.zone)
	}
}

// localZone is the zone of times that name none.
func (c *clock) localZone() *time.Location { return cmp.Or(c.file.Zone, c.zone, time.UTC) }

// warn notes a problem with a value, at the first line that has that problem.
func (c *clock) warn(problem string, line int, value string) {
	if !slices.Contains(c.problems, problem) {
		c.problems = append(c.problems, problem)
		c.warnings = append(c.warnings, fmt.Sprintf("line %d: "+problem, line, value))
	}
}

// start is the timing of what stands above the first date line.
func (c *clock) start() Timing {
	if !c.file.Modified.IsZero() {
		c.last = Timing{Stamp: evidence.Stamp{At: c.file.Modified.UTC(), Rough: true}, From: FromModified, NeedsModified: true}
	}
	if read, inFolder, ok := parseFileName(c.file.Name); ok {
		c.last = c.resolve(read, fromName, 1)
		// A folder's time is that of a whole session.
		c.last.Stamp.Rough = inFolder
	} else if day, ok := DayInName(c.file.Name, c.localZone()); ok && c.file.Modified.Sub(day.Add(halfDay)).Abs() > halfDay {
		// The file was copied on another day than the one that its name gives.
		c.last = Timing{Stamp: evidence.Stamp{At: day.Add(halfDay - time.Second).UTC(), Rough: true}, From: fromName}
	}
	return c.last
}

func (c *clock) resolve(read reading, from string, line int) Timing {
	location, assumed := c.zoneOf(read, line)
	timing := Timing{From: from, AssumedZone: assumed}
	if read.slashed && read.day != read.month {
		if c.order == unknownOrder {
			c.warn("the date %s can be read day first or month first, so it was not used; write it as year-month-day",
				line, fmt.Sprintf("%02d/%02d/%d", read.day, read.month, read.year))
			return Timing{}
		}
		if c.order == monthFirst {
			read.day, read.month = read.month, read.day
		}
	}
	if read.year == 0 {
		if c.last.Stamp.At.IsZero() {
			c.warn("the time %s has no date, so it was not used; put the date in the file's name",
				line, time.Time{}.Add(read.clock).Format(time.TimeOnly))
			return Timing{}
		}
		timing.Stamp.At, timing.NeedsModified = c.nearLast(read.clock, location), c.last.NeedsModified
	} else {
		timing.Stamp.At = wallTime(read.year, time.Month(read.month), read.day, read.clock, location)
	}
	c.last = timing
	return timing
}

func wallTime(year int, month time.Month, day int, clock time.Duration, zone *time.Location) time.Time {
	return time.Date(year, month, day, 0, 0, int(clock/time.Second), int(clock%time.Second), zone).UTC()
}

// nearLast dates a time of day: not after the file was last written, or else close to the time before it.
func (c *clock) nearLast(clock time.Duration, zone *time.Location) time.Time {
	latest := c.last.Stamp.At.Add(halfDay)
	if c.last.From == FromModified {
		latest = c.last.Stamp.At.Add(time.Minute)
	}
	year, month, day := latest.In(zone).Date()
	if at := wallTime(year, month, day, clock, zone); !at.After(latest) {
		return at
	}
	return wallTime(year, month, day-1, clock, zone)
}

func (c *clock) zoneOf(read reading, line int) (location *time.Location, assumed bool) {
	if named := zone.Fixed(read.zone); named != nil {
		return named, false
	}
	if read.zone != "" && c.file.Zone == nil {
		c.warn("the zone %s does not tell the offset, so UTC was assumed; give --timezone", line, read.zone)
	}
	return c.localZone(), c.file.Zone == nil && c.zone == nil
}
