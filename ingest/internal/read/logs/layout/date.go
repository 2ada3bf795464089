package layout

import (
	"strings"
	"time"
)

const firstYear, lastYear = 1970, 2200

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
