package cells

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/internal/zone"
)

// DateOrder says how to read a date that ends in its year.
type DateOrder int

// The orders of a date. While it is unknown, 01/02/2026 is refused.
const (
	unknownOrder DateOrder = iota
	DayFirst
	MonthFirst
)

// Clock reads the times in a table.
type Clock struct {
	Zone  *time.Location // of times that name none
	Order DateOrder
	// AssumedZone is set once such a time was read.
	AssumedZone bool
}

var errAmbiguousDate = errors.New("day and month could be either way round; save the dates as YYYY-MM-DD")

var (
	timeOfDay = regexp.MustCompile(`(?i)(?:^|[\sT,_]+)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,:](\d{1,9}))?)?` +
		`(?:\s*([AP])\.?M\b\.?)?\s*((?:Z|UTC|GMT)?(?:[-+]\d\d?(?::?\d\d)?)?)(?:\s|$)`)
	numericDate  = regexp.MustCompile(`^(\d{1,4})\s*[-/.年]\s*(\d{1,2})\s*[-/.月]\s*(\d{1,4})日?$`)
	oneDigitHour = regexp.MustCompile(`([-+])(\d(?::?\d\d)?)$`)
	weekday      = regexp.MustCompile(`(?i)^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? `)
	namedDates   = []string{"Jan 2 2006", "January 2 2006", "2 Jan 2006", "2 January 2006", "2-Jan-2006", "2-Jan-06", "2/Jan/2006", "20060102"}
)

// Learn settles the order of day and month, if text can be read only one way.
func (c *Clock) Learn(text string) {
	match := numericDate.FindStringSubmatch(strings.TrimSpace(timeOfDay.ReplaceAllString(text, " ")))
	if c.Order != unknownOrder || match == nil || len(match[1]) > 2 {
		return
	}
	switch {
	case whole(match[1]) > 12 || strings.Contains(match[0], "."):
		c.Order = DayFirst
	case whole(match[2]) > 12:
		c.Order = MonthFirst
	}
}

// A spreadsheet counts days from serialEpoch. Only a number between the years 2000 and 2100 is taken for such a count.
const serial2000, serial2100 = 36526, 73051

var serialEpoch = time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)

// Read returns the UTC time in a cell: a date and a time of day, a Unix time in
// seconds or any finer unit, or a spreadsheet's serial number.
func (c *Clock) Read(text string) (time.Time, error) {
	if at, ok := epoch(text); ok {
		return at, nil
	}
	if days, ok := Float(text); ok && days >= serial2000 && days < serial2100 {
		c.AssumedZone = true
		return On(serialEpoch, time.Duration(days*float64(24*time.Hour)).Round(time.Second), c.Zone), nil
	}
	match := timeOfDay.FindStringSubmatch(text)
	if match == nil {
		return time.Time{}, fmt.Errorf("%q is no date with a time of day", text)
	}
	day, err := c.Date(strings.Replace(text, match[0], " ", 1))
	if err != nil {
		return time.Time{}, err
	}
	sinceMidnight, ok := TimeOfDay(match[0])
	if !ok {
		return time.Time{}, fmt.Errorf("%q has no valid time of day", text)
	}
	if match[6] == "" {
		c.AssumedZone = true
		return On(day, sinceMidnight, c.Zone), nil
	}
	named := zone.Fixed(oneDigitHour.ReplaceAllString(strings.ToUpper(match[6]), "${1}0$2"))
	if named == nil {
		return time.Time{}, fmt.Errorf("%q has no valid zone", text)
	}
	return On(day, sinceMidnight, named), nil
}

// Date returns midnight UTC of the date in text.
func (c *Clock) Date(text string) (time.Time, error) {
	text = weekday.ReplaceAllString(strings.Join(strings.Fields(strings.ReplaceAll(text, ",", " ")), " "), "")
	layouts := namedDates
	if match := numericDate.FindStringSubmatch(text); match != nil {
		c.Learn(text)
		switch {
		case len(match[1]) == 4:
			layouts = []string{"2006-1-2"}
		case c.Order == unknownOrder && whole(match[1]) != whole(match[2]):
			return time.Time{}, fmt.Errorf("in %s, %w", text, errAmbiguousDate)
		case c.Order == MonthFirst:
			layouts = []string{"1-2-2006", "1-2-06"}
		default:
			layouts = []string{"2-1-2006", "2-1-06"}
		}
		text = strings.Join(match[1:], "-")
	}
	for _, layout := range layouts {
		if day, err := time.Parse(layout, text); err == nil {
			return day, nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is no date", text)
}

// TimeOfDay reads "15:04:05" or "3:04:05 PM" as the time since midnight.
func TimeOfDay(text string) (time.Duration, bool) {
	match := timeOfDay.FindStringSubmatch(text)
	if match == nil {
		return 0, false
	}
	hour, minute, second := whole(match[1]), whole(match[2]), whole(match[3])
	if hour > 23 || minute > 59 || second > 60 {
		return 0, false
	}
	if match[5] != "" {
		hour %= 12
	}
	if strings.EqualFold(match[5], "P") {
		hour += 12
	}
	nanos := whole((match[4] + "000000000")[:9])
	return time.Duration(hour*3600+minute*60+second)*time.Second + time.Duration(nanos), true
}

// On is the UTC time at which a zone's clocks show a time of day on day's date.
func On(day time.Time, sinceMidnight time.Duration, in *time.Location) time.Time {
	wall := time.Date(day.Year(), day.Month(), day.Day(), 0, 0, 0, 0, time.UTC).Add(sinceMidnight)
	return time.Date(wall.Year(), wall.Month(), wall.Day(), wall.Hour(), wall.Minute(), wall.Second(), wall.Nanosecond(), in).UTC()
}

// epoch accepts the years 2001 to 2286, where the digits tell the unit.
func epoch(text string) (time.Time, bool) {
	value, isWhole := Int(text)
	if !isWhole {
		seconds, ok := Float(text)
		if !ok || seconds < 1e9 || seconds >= 1e10 || strings.ContainsAny(text, "eE") {
			return time.Time{}, false
		}
		return time.UnixMilli(int64(math.Round(seconds * 1000))).UTC(), true
	}
	for perSecond := int64(1); perSecond <= 1e9; perSecond *= 1000 {
		if seconds := value / perSecond; seconds >= 1e9 && seconds < 1e10 {
			return time.Unix(seconds, value%perSecond*(1e9/perSecond)).UTC(), true
		}
	}
	return time.Time{}, false
}

// whole reads the digits that a pattern matched, and is 0 for none.
func whole(digits string) int {
	value, _ := strconv.Atoi(digits)
	return value
}
