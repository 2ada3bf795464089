package layout

import (
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/literal"
)

// LeadingStamp reads a stamp such as "2024-05-01 10:00:00" at the start of a line or of its first bracket. Its end is 0 if there is none.
func (p *Parser) LeadingStamp(raw string) (stamp Stamp, end int) {
	text := strings.TrimPrefix(raw, "[")
	if len(text) < len("2024-05-01") || text[4] != '-' || text[7] != '-' {
		return Stamp{}, 0
	}
	if stamp, end = p.scanStamp(text); end > 0 {
		end += len(raw) - len(text)
	}
	return stamp, end
}

// scanStamp reads the stamp that text starts with, and returns its length or 0.
func (p *Parser) scanStamp(text string) (Stamp, int) {
	if len(text) < len("1:00:00") {
		return Stamp{}, 0
	}
	if stamp, n := p.sameDayStamp(text); n > 0 {
		return stamp, n
	}
	if text[1] == ':' || text[2] == ':' {
		if micros, n := timeOfDay(text); n > 0 {
			return Stamp{Micros: micros, Clock: NoDate}, n
		}
	}
	c := cursor{text: text}
	day, ok := p.isoDate(&c)
	if !ok {
		if day, ok = p.scanDate(&c); !ok {
			return scanEpoch(text)
		}
	}
	if !c.skip('T') && !c.skip('_') && !c.skip(':') && !c.skip('-') && !c.skip('t') {
		c.skip(',')
		c.skipBlanks()
		c.skipText("@ ") // Kibana
	}
	micros, n := timeOfDay(text[c.at:])
	if n == 0 && day.year > 0 {
		micros, n = hourAndMinute(text[c.at:])
	}
	if n == 0 {
		return Stamp{}, 0
	}
	c.at += n
	offset, zoned := scanZone(&c)
	if after := c; day.year == 0 && after.skip(' ') { // Mon Jan 2 15:04:05 UTC 2006
		if year, digits := after.number(); digits == 4 && year >= 2000 && year < 2100 && isLetter(text[0]) {
			day.year, c = year, after
		}
	}
	p.ambiguous = p.ambiguous || day.ambiguous
	if day.year == 0 {
		return Stamp{Micros: p.midnight(day) + micros, Clock: NoYear}, c.at
	}
	return datedStamp(p.midnight(day)+micros, offset, zoned), c.at
}

func datedStamp(wallMicros int64, offset int32, zoned bool) Stamp {
	if zoned {
		return Stamp{Micros: wallMicros - int64(offset)*Second, Offset: offset, Clock: Zoned}
	}
	return Stamp{Micros: wallMicros, Clock: NoZone}
}

// sameDayStamp is a short cut for most stamps: "2024-05-01 10:00:00.123" with the date of the one before. It leaves all others alone.
func (p *Parser) sameDayStamp(text string) (Stamp, int) {
	const dateEnd, secondsEnd = len("2024-05-01"), len("2024-05-01 10:00:00")
	if len(text) < secondsEnd+len(".1") || text[:dateEnd] != string(p.lastISO[:]) || p.lastISODate.year == 0 {
		return Stamp{}, 0
	}
	separated := (text[dateEnd] == ' ' || text[dateEnd] == 'T') && text[13] == ':' && text[16] == ':'
	hour, minute, second := twoDigits(text[11:]), twoDigits(text[14:]), twoDigits(text[17:])
	if !separated || hour > 23 || minute > 59 || second > 60 || text[secondsEnd] == ':' || isDigit(text[secondsEnd]) {
		return Stamp{}, 0
	}
	micros, c := hour*Hour+minute*Minute+second*Second, cursor{text: text, at: secondsEnd}
	if mark := text[secondsEnd]; (mark == '.' || mark == ',') && isDigit(text[secondsEnd+1]) {
		c.at++
		micros += c.fraction()
	}
	if rest := strings.TrimPrefix(text[c.at:], " "); literal.HasPrefix(rest, "am") || literal.HasPrefix(rest, "pm") {
		return Stamp{}, 0
	}
	offset, zoned := scanZone(&c)
	return datedStamp(p.midnight(p.lastISODate)+micros, offset, zoned), c.at
}

// twoDigits is 100 if text starts with anything else.
func twoDigits(text string) int64 {
	if !isDigit(text[0]) || !isDigit(text[1]) {
		return 100
	}
	return int64(text[0]-'0')*10 + int64(text[1]-'0')
}

// timeOfDay reads 15:04:05, with any fraction and AM or PM.
func timeOfDay(text string) (micros int64, length int) {
	c := cursor{text: text}
	hour, digits := c.number()
	if digits == 0 || digits > 2 || hour > 23 || !c.skip(':') {
		return 0, 0
	}
	minute, digits := c.number()
	if digits != 2 || minute > 59 || !c.skip(':') {
		return 0, 0
	}
	second, digits := c.number()
	if digits != 2 || second > 60 {
		return 0, 0
	}
	if after := c; (after.skip('.') || after.skip(',') || after.skip(':')) && isDigit(after.peek()) {
		micros, c = after.fraction(), after
	}
	after := c
	after.skip(' ')
	if half := after.peek() | 0x20; half == 'a' || half == 'p' {
		if after.at++; (after.skip('M') || after.skip('m')) && !isLetter(after.peek()) {
			c, hour = after, hour%12
			if half == 'p' {
				hour += 12
			}
		}
	}
	return hour*Hour + minute*Minute + second*Second + micros, c.at
}

// hourAndMinute reads a time that a spreadsheet has cut to 15:04.
func hourAndMinute(text string) (micros int64, length int) {
	c := cursor{text: text}
	hour, hourDigits := c.number()
	if hourDigits == 0 || hour > 23 || !c.skip(':') {
		return 0, 0
	}
	minute, digits := c.number()
	if digits != 2 || minute > 59 || c.peek() == ':' {
		return 0, 0
	}
	return hour*Hour + minute*Minute, c.at
}

// scanZone reads Z, UTC, GMT or an offset. Other names, such as CST, are
// ambiguous, and are left to the user's zone.
func scanZone(c *cursor) (seconds int32, ok bool) {
	if c.skip('Z') || c.skip('z') {
		return 0, true
	}
	after := cursor{text: c.text, at: c.at}
	spaced := after.skip(' ')
	named := (after.skipText("UTC") || after.skipText("GMT")) && !isLetter(after.peek())
	if named {
		*c = after
	}
	sign := int32(1)
	if after.skip('-') {
		sign = -1
	} else if !after.skip('+') {
		return 0, named
	}
	hours, digits := after.number()
	var minutes int64
	switch {
	case digits == 4:
		hours, minutes = hours/100, hours%100
	case digits == 2 && after.skip(':'):
		minutes, _ = after.number()
	case digits == 0 || digits > 2 || spaced && !named:
		return 0, named
	}
	if hours > 14 || minutes > 45 || minutes%15 != 0 {
		return 0, named
	}
	*c = after
	return sign * int32(hours*3600+minutes*60), true
}

// scanEpoch reads seconds, or milli-, micro- or nanoseconds, from 2011 to 2039.
func scanEpoch(text string) (Stamp, int) {
	c := cursor{text: text}
	value, digits := c.number()
	switch digits {
	case 10:
		value *= Second
		if c.skip('.') {
			value += c.fraction()
		}
	case 13:
		value *= 1000
	case 16:
	case 19:
		value /= 1000
	default:
		return Stamp{}, 0
	}
	if value < 13e8*Second || value > 22e8*Second || isLetter(c.peek()) || isDigit(c.peek()) {
		return Stamp{}, 0
	}
	return Stamp{Micros: value, Clock: Zoned}, c.at
}
