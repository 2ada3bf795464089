package logs

import (
	"cmp"
	"regexp"
	"sort"
	"strconv"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
)

const startTimeMark = "Kafka startTimeMs"

var startTime = regexp.MustCompile(startTimeMark + `:\s*(\d{13})\b`)

// anchor is a line that gives the true time beside the log's own.
type anchor struct {
	line  int
	clock layout.Clock
	shift time.Duration // from the stamp to the true time
	at    time.Time
}

// clock turns a log's stamps into instants.
type clock struct {
	zone      *time.Location
	reference time.Time
	last      layout.Stamp
	anchors   []anchor
	assumed   layout.Clock // the poorest kind of stamp that took an assumption, or Zoned
}

func newClock(r *Reduced, options ReadOptions) *clock {
	c := &clock{zone: cmp.Or(options.Zone, time.UTC), reference: options.Reference, last: r.Totals.Last, assumed: layout.Zoned}
	if c.reference.IsZero() {
		c.reference = time.Date(2000, time.December, 31, 12, 0, 0, 0, time.UTC)
	}
	for _, record := range r.Records {
		if found, ok := anchorIn(record); ok {
			c.anchors = append(c.anchors, found)
		}
	}
	return c
}

func anchorIn(record Record) (anchor, bool) {
	const zoneStep, tolerance, widest = 15 * time.Minute, 3 * time.Minute, 14 * time.Hour
	if record.Time.IsZero() || record.Time.Clock == layout.Zoned || record.Rough || !strings.Contains(record.Text, startTimeMark) {
		return anchor{}, false
	}
	match := startTime.FindStringSubmatch(record.Text)
	if match == nil {
		return anchor{}, false
	}
	millis, _ := strconv.ParseInt(match[1], 10, 64)
	found := anchor{line: record.Line, clock: record.Time.Clock, at: time.UnixMilli(millis).UTC()}
	exact := found.at.Sub(found.wall(record.Time))
	found.shift = exact.Round(zoneStep)
	return found, (exact-found.shift).Abs() <= tolerance && (found.shift.Abs() <= widest || found.clock == layout.NoDate)
}

// wall reads a stamp as UTC, in the year nearest to the anchor if it names none.
func (a anchor) wall(stamp layout.Stamp) time.Time {
	wall := stamp.Time()
	if stamp.Clock == layout.NoYear {
		wall = wall.AddDate(a.at.Year()-wall.Year(), 0, 0)
		wall = wall.AddDate(int(a.at.Sub(wall)/(183*24*time.Hour)), 0, 0)
	}
	return wall
}

// nearest returns the last anchor at or before a line, or else the first.
func (c *clock) nearest(line int) (anchor, bool) {
	if len(c.anchors) == 0 {
		return anchor{}, false
	}
	after := sort.Search(len(c.anchors), func(i int) bool { return c.anchors[i].line > line })
	return c.anchors[max(after-1, 0)], true
}

// zoneAt prefers the given zone where it agrees, as it knows when summer time ends.
func (c *clock) zoneAt(line int) *time.Location {
	a, ok := c.nearest(line)
	if !ok || a.clock == layout.NoDate {
		return c.zone
	}
	offset := -int(a.shift / time.Second)
	if _, given := a.at.In(c.zone).Zone(); given == offset {
		return c.zone
	}
	return time.FixedZone("", offset)
}

func (c *clock) resolve(stamp layout.Stamp, line int) time.Time {
	switch a, anchored := c.nearest(line); {
	case stamp.IsZero():
		return time.Time{}
	case stamp.Clock == layout.Zoned:
		return stamp.Time()
	case anchored && a.clock == stamp.Clock && a.clock == layout.NoDate:
		return stamp.Time().Add(a.shift)
	case anchored && a.clock == stamp.Clock:
		return inZone(a.wall(stamp), c.zoneAt(line))
	}
	c.assumed = min(c.assumed, stamp.Clock)
	return inZone(c.complete(stamp), c.zone)
}

// complete supplies the year or date that puts the log's end last before the reference.
func (c *clock) complete(stamp layout.Stamp) time.Time {
	if stamp.Clock == layout.NoZone {
		return stamp.Time()
	}
	end, limit := stamp, asWall(c.reference.In(c.zone))
	if c.last.Clock == stamp.Clock {
		end = c.last
	} else if c.last.Clock >= layout.NoZone {
		limit = c.last.Time()
	}
	if stamp.Clock == layout.NoDate {
		days := (limit.Add(2*time.Hour).UnixMicro() - end.Micros) / layout.Day
		return stamp.Time().AddDate(0, 0, int(days))
	}
	years := limit.Year() + 1 - end.Time().Year()
	for end.Time().AddDate(years, 0, 0).After(limit.AddDate(0, 0, 2)) {
		years--
	}
	return stamp.Time().AddDate(years, 0, 0)
}

func inZone(wall time.Time, zone *time.Location) time.Time {
	return time.Date(wall.Year(), wall.Month(), wall.Day(), wall.Hour(), wall.Minute(), wall.Second(), wall.Nanosecond(), zone).UTC()
}

func asWall(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// OwnZone returns the zone that a log gives away without naming it, or nil. The
// same process's other files, such as rotated ones, are in it too.
func OwnZone(r *Reduced) *time.Location {
	c := newClock(r, ReadOptions{})
	if a, ok := c.nearest(r.Totals.Lines); !ok || a.clock == layout.NoDate {
		return nil
	}
	return c.zoneAt(r.Totals.Lines)
}

// NeedsReference reports whether ReadOptions.Reference bears on the log's times.
func NeedsReference(r *Reduced) bool {
	c := newClock(r, ReadOptions{})
	c.resolve(r.Totals.First, 1)
	c.resolve(r.Totals.Last, r.Totals.Lines)
	return c.assumed < layout.NoZone
}
