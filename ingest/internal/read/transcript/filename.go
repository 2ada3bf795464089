package transcript

import (
	"path"
	"regexp"
	"strings"
	"time"
)

// 2026-12-25T08-22-26Z, 20261225_082226 and 2026-12-25/08h22
var compactPattern = regexp.MustCompile(`(?:^|\D)((20\d\d)[-_.]?(\d\d)[-_.]?(\d\d)(?:[Tt_ ./-]| at )?` +
	`(\d\d)[-_.:h]?(\d\d)(?:[-_.:m]?(\d\d))?(?:([Zz]|\+\d\d:?\d\d)|[-_ ]?(UTC|utc))?)(?:\D|$)`)

// findCompact finds a time written the way that file names hold one, and says how long it is.
func findCompact(text string) (read reading, length int) {
	matches := compactPattern.FindAllStringSubmatch(text, -1)
	if matches == nil {
		return read, 0
	}
	match := matches[len(matches)-1]
	read = reading{year: number(match[2]), month: number(match[3]), day: number(match[4]), zone: strings.ToUpper(match[8] + match[9])}
	if !read.setClock(match[5], match[6], match[7]) || !read.valid() {
		return read, 0
	}
	return read, len(match[1])
}

var (
	epochInName = regexp.MustCompile(`(?:^|[-_.])(\d{10}|\d{13})(?:[-_.]|$)`)
	clockInName = regexp.MustCompile(`(?:^|\D)(\d\d):(\d\d):(\d\d)(?:\D|$)`)
)

// parseFileName finds the time in a file's name, or else in its folder's.
func parseFileName(name string) (read reading, inFolder, ok bool) {
	base := name[strings.LastIndexByte(name, '/')+1:]
	if read, length := findCompact(base); length > 0 {
		return read, false, true
	}
	if match := epochInName.FindStringSubmatch(base); match != nil {
		if read, ok := parseEpoch(match[1]); ok {
			return read, false, true
		}
	}
	if match := clockInName.FindStringSubmatch(base); match != nil && read.setClock(match[1], match[2], match[3]) {
		return read, false, true
	}
	read, length := findCompact(name)
	return read, true, length > 0
}

// TimeInName is the time that a file's name holds, read as UTC, or zero.
func TimeInName(name string) time.Time {
	// With a modification time that is long past, a day in the name counts too.
	c := clock{file: File{Name: name, Modified: time.Unix(0, 0)}}
	if timing := c.start(); timing.From == fromName {
		return timing.Stamp.At
	}
	return time.Time{}
}

var namedDay = regexp.MustCompile(`(?:^|\D)(20\d\d)-?(\d\d)-?(\d\d)(?:\D|$)`)

// DayInName is the start of the day that a file's name holds.
func DayInName(name string, zone *time.Location) (time.Time, bool) {
	match := namedDay.FindStringSubmatch(path.Base(name))
	if match == nil {
		return time.Time{}, false
	}
	day, err := time.ParseInLocation("20060102", match[1]+match[2]+match[3], zone)
	return day, err == nil
}
