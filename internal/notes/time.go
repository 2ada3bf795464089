package notes

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/internal/zone"
)

// writtenTime is a time as people write it, perhaps without its date or zone.
type writtenTime struct {
	at               time.Time
	hasDate, hasZone bool
}

// timeParts takes only dates that begin with the year, as 01/02/2026 is two different days.
var timeParts = regexp.MustCompile(`(?i)^(?:(\d{4}[-/]\d\d?[-/]\d\d?)(?:T|,? +))?(\d\d?:\d\d)(:\d\d(?:[.,]\d+)?)? *([AP]M\b)? *(\S*)$`)

func parseTime(text string, location *time.Location) (writtenTime, bool) {
	parts := timeParts.FindStringSubmatch(text)
	if parts == nil {
		return writtenTime{}, false
	}
	date, clock, half, zoneName := parts[1], parts[2]+cmp.Or(parts[3], ":00"), strings.ToUpper(parts[4]), parts[5]
	if zoneName != "" {
		var known bool
		// An abbreviation is one offset: as a zone's name, CET would follow summer time.
		if location = zone.Fixed(strings.ToUpper(zoneName)); location == nil || strings.Contains(zoneName, "/") {
			if location, known = zone.Parse(zoneName); !known {
				return writtenTime{}, false
			}
		}
	}
	layout := "2006-1-2 15:04:05"
	if half != "" {
		layout = "2006-1-2 3:04:05PM"
	}
	const anyDay = "2001-1-1" // on which no clock changed
	at, err := time.ParseInLocation(layout, cmp.Or(strings.ReplaceAll(date, "/", "-"), anyDay)+" "+clock+half, location)
	return writtenTime{at, date != "", zoneName != ""}, err == nil
}

// near gives a time without a date the day that brings it closest to another.
func (w writtenTime) near(other time.Time) time.Time {
	if w.hasDate {
		return w.at.UTC()
	}
	return zone.Nearest(w.at, other).UTC()
}
