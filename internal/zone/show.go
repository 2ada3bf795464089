package zone

import (
	"strings"
	"time"
)

// Label names the zone of t for readers: "UTC", "CEST" or "UTC+08:00". An abbreviation that means several offsets is not used.
func Label(t time.Time) string {
	name, offset := t.Zone()
	if minutes, known := zoneMinutes[name]; known && minutes*60 == offset && name != "Z" {
		return name
	}
	return strings.TrimSuffix("UTC"+t.Format("-07:00"), "+00:00")
}

// Nearest gives clock's time of day, in its zone, on the day that brings it closest to another time.
func Nearest(clock, other time.Time) time.Time {
	year, month, day := other.In(clock.Location()).Date()
	var best time.Time
	for _, d := range []int{day, day - 1, day + 1} {
		t := time.Date(year, month, d, clock.Hour(), clock.Minute(), clock.Second(), clock.Nanosecond(), clock.Location())
		if d == day || t.Sub(other).Abs() < best.Sub(other).Abs() {
			best = t
		}
	}
	return best
}
