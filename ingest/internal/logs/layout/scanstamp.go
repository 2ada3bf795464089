package layout

import (
	"strings"
	"time"
)

const firstYear, lastYear = 1970, 2200

// cursor reads the parts of a stamp. Each method consumes nothing if it fails.
type cursor struct {
	text string
	at   int
}

func (c *cursor) peek() byte {
	if c.at < len(c.text) {
		return c.text[c.at]
	}
	return 0
}

func (c *cursor) skip(b byte) bool {
	if c.peek() != b {
		return false
	}
	c.at++
	return true
}

func (c *cursor) skipText(text string) bool {
	if !strings.HasPrefix(c.text[c.at:], text) {
		return false
	}
	c.at += len(text)
	return true
}

func (c *cursor) skipBlanks() {
	for isBlank(c.peek()) {
		c.at++
	}
}

// number reads up to 19 digits, and says how many.
func (c *cursor) number() (value int64, digits int) {
	rest := c.text[c.at:]
	for ; digits < min(len(rest), 19) && isDigit(rest[digits]); digits++ {
		value = value*10 + int64(rest[digits]-'0')
	}
	c.at += digits
	return value, digits
}

// fraction reads the digits after a decimal mark as microseconds.
func (c *cursor) fraction() (micros int64) {
	for _, scale := range [...]int64{1e5, 1e4, 1e3, 100, 10, 1} {
		if !isDigit(c.peek()) {
			break
		}
		micros += int64(c.text[c.at]-'0') * scale
		c.at++
	}
	c.number()
	return micros
}

// name reads one of names, in full or as its first three letters, and returns
// its place from 1, or 0.
func (c *cursor) name(names []string) int64 {
	end := c.at
	for end < len(c.text) && isLetter(c.text[end]) {
		end++
	}
	word := c.text[c.at:end]
	for i := 0; i < len(names) && len(word) >= 3; i++ {
		if name := names[i]; word[0]|0x20 == name[0] && len(word) <= len(name) && strings.EqualFold(word, name[:len(word)]) {
			c.at = end
			return int64(i + 1)
		}
	}
	return 0
}

var (
	months   = strings.Fields("january february march april may june july august september october november december")
	weekdays = strings.Fields("monday tuesday wednesday thursday friday saturday sunday")
)

// date is a day as written. The year is 0 if it is left out.
type date struct {
	year, month, day int64
	ambiguous        bool // 01/02/2024
}

// DayOrder says how to read a date such as 01/02/2024.
type DayOrder uint8

// The orders. With OrderUnknown such a date is read month first.
const (
	OrderUnknown DayOrder = iota
	MonthFirst
	DayFirst
)

// scanStamp reads the stamp that text starts with, and returns its length or 0.
func (p *Parser) scanStamp(text string) (Stamp, int) {
	if len(text) < len("1:00:00") {
		return Stamp{}, 0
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
	stamp := Stamp{Micros: p.midnight(day) + micros, Clock: NoZone}
	switch {
	case day.year == 0:
		stamp.Clock = NoYear
	case zoned:
		stamp = Stamp{Micros: stamp.Micros - int64(offset)*Second, Offset: offset, Clock: Zoned}
	}
	return stamp, c.at
}

// isoDate is a short cut for the date of the line before, if that was as in 2024-05-01.
func (p *Parser) isoDate(c *cursor) (date, bool) {
	const length = len(p.lastISO)
	if len(c.text) <= length || isDigit(c.text[length]) || c.text[4] != '-' || c.text[7] != '-' {
		return date{}, false
	}
	if c.text[:length] != string(p.lastISO[:]) {
		whole := cursor{text: c.text[:length]}
		day, ok := p.scanDate(&whole)
		if !ok || whole.at != length || day.year == 0 || day.ambiguous {
			return date{}, false
		}
		p.lastISO, p.lastISODate = [length]byte([]byte(whole.text)), day
	}
	c.at = length
	return p.lastISODate, true
}

func (p *Parser) midnight(day date) int64 {
	if day != p.lastDay {
		p.lastDay, p.lastMidnight = day, daysSince1970(day)*Day
	}
	return p.lastMidnight
}

// scanDate reads two or three parts, of which one may be a month's name.
func (p *Parser) scanDate(c *cursor) (date, bool) {
	if !isDigit(c.peek()) && c.name(weekdays) > 0 {
		c.skip(',')
		c.skipBlanks()
	}
	var parts [3]datePart
	var separator byte
	count := 0
	for next := *c; count < len(parts); count++ {
		part := scanDatePart(&next)
		if part.value == 0 || next.peek() == ':' && part.digits != 4 {
			break
		}
		parts[count], *c = part, next
		if count == 0 {
			separator = next.peek()
		}
		if next.skipText("年") || next.skipText("月") || next.skipText("日") {
			*c = next
		} else if !next.skip('-') && !next.skip('/') && !next.skip('.') && !next.skip(',') && !isBlank(next.peek()) {
			count++
			break
		}
		next.skipBlanks()
	}
	d := p.arrange(parts, count, separator)
	inRange := d.year == 0 || d.year >= firstYear && d.year <= lastYear
	return d, inRange && d.month >= 1 && d.month <= 12 && d.day >= 1 && d.day <= 31
}

// datePart is a number, or a month's name, which has no digits.
type datePart struct {
	value  int64
	digits int
}

func scanDatePart(c *cursor) datePart {
	if !isDigit(c.peek()) {
		return datePart{value: c.name(months)}
	}
	value, digits := c.number()
	return datePart{value, digits}
}

func (p *Parser) arrange(parts [3]datePart, count int, separator byte) date {
	a, b, c := parts[0].value, parts[1].value, parts[2].value
	switch {
	case count == 3 && parts[0].digits == 4:
		return date{year: a, month: b, day: c}
	case count >= 1 && parts[0].digits == 8:
		return date{year: a / 10000, month: a / 100 % 100, day: a % 100}
	case count < 2:
		return date{}
	case parts[0].digits == 0:
		return date{year: fullYear(c), month: a, day: b}
	case parts[1].digits == 0 || separator == '.':
		return date{year: fullYear(c), month: b, day: a}
	case isBlank(separator):
		return date{}
	case count == 2 && a <= 12:
		return date{month: a, day: b}
	case parts[0].digits == 2 && parts[2].digits == 2: // Spark's yy/MM/dd
		if b > 12 {
			return date{year: fullYear(c), month: a, day: b}
		}
		return date{year: fullYear(a), month: b, day: c}
	}
	return p.dayOrMonthFirst(a, b, fullYear(c))
}

func (p *Parser) dayOrMonthFirst(a, b, year int64) date {
	switch {
	case a > 12:
		p.provenOrder = DayFirst
	case b > 12:
		p.provenOrder = MonthFirst
	}
	if a > 12 || b <= 12 && p.Order == DayFirst {
		return date{year: year, month: b, day: a}
	}
	return date{year: year, month: a, day: b, ambiguous: p.Order == OrderUnknown && a != b && b <= 12}
}

func fullYear(year int64) int64 {
	if year > 0 && year < 100 {
		return 2000 + year
	}
	return year
}

func daysSince1970(d date) int64 {
	return time.Date(int(d.year), time.Month(d.month), int(d.day), 0, 0, 0, 0, time.UTC).Unix() / (Day / Second)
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

// scanZone reads Z, UTC, GMT or an offset. Other names, such as CST, are
// ambiguous, and are left to the user's zone.
func scanZone(c *cursor) (seconds int32, ok bool) {
	if c.skip('Z') || c.skip('z') {
		return 0, true
	}
	after := *c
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

func isDigit(b byte) bool  { return b-'0' < 10 }
func isLetter(b byte) bool { return (b|0x20)-'a' < 26 }
func isUpper(b byte) bool  { return b-'A' < 26 }
func isBlank(b byte) bool  { return b == ' ' || b == '\t' }
