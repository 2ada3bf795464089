package transcript

import (
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// reading is a date and time as written, before a zone is applied.
type reading struct {
	year, month, day int // all 0 for a bare time of day
	clock            time.Duration
	zone             string // "UTC", "+0800", "CEST" or empty
	// slashed marks 03/04/2026, where day and month hold the first and the second number.
	slashed bool
	// epoch marks a count of seconds, which says nothing about the host's zone.
	epoch bool
}

// longestDateLine leaves room for a ruled heading around the date.
const longestDateLine = 100

var (
	// 08:22:26.123 PM +08:00, and 08時22分26秒
	clockPattern = regexp.MustCompile(`(?i)(?:^|[^\d:])((\d{1,2})[:時时시] ?(\d\d)(?:[:分분] ?(\d\d)(?:[.,](\d{1,9}))?[秒초]?)?` +
		`(?: ?([ap])\.?m\b\.?)?(Z\b| ?(?:GMT|UTC)?[+-]\d\d(?::?\d\d)?\b)?)`)
	yearFirst  = regexp.MustCompile(`(\d{4})(?:[-/.]|[年년] ?|\. ) ?(\d{1,2})(?:[-/.]|[月월] ?|\. ) ?(\d{1,2})[日일]?[T_]?`)
	yearLast   = regexp.MustCompile(`\b(\d{1,2})([-/.])(\d{1,2})[-/.](\d{4}|\d\d)\b`)
	epochLine  = regexp.MustCompile(`^(1[3-9]\d{8}|2[01]\d{8})(?:(\d{3})|\.(\d{1,9}))?$`)
	zoneName   = regexp.MustCompile(`^(?:[A-Z]{1,4}T|UTC|MSK|WIB|MES?Z)$`)
	labelWords = regexp.MustCompile(`(?i)^(?:date|time|timestamp|now|(?:taken|captured)(?: at)?|at) ?[:=]? +`)
)

// parseDateLine reads a line that holds a time and nothing else: the output of
// `date` in any common format or language, or a ruled heading with a time in it.
func parseDateLine(line string) (reading, bool) {
	if len(line) > longestDateLine || len(line) < len("8:22:26") {
		return reading{}, false
	}
	heading := strings.HasPrefix(line, "===") || strings.HasPrefix(line, "---") ||
		strings.HasPrefix(line, "###") || strings.HasPrefix(line, "***")
	line = strings.Trim(line, "=-#*_[]<> ")
	// Quotes and a last comma make it a value, in JSON or an export.
	if line == "" || !mayBeDate(line) || strings.Contains(line, `"`) || strings.HasSuffix(line, ",") {
		return reading{}, false
	}
	line = labelWords.ReplaceAllString(line, "")
	if read, ok := parseEpoch(line); ok {
		return read, true
	}
	if read, span := findCompact(line); span == len(line) {
		return read, true
	}
	return parseDate(line, heading)
}

// mayBeDate spares most lines the regular expressions.
func mayBeDate(line string) bool {
	if line[0] == '1' || line[0] == '2' {
		return true
	}
	first := strings.IndexByte(line, ':')
	for i := max(first, 1); first >= 0 && i < len(line)-1; i++ {
		if line[i] == ':' && isDigit(line[i-1]) && isDigit(line[i+1]) {
			return true
		}
	}
	return false
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// fraction reads the digits after the seconds' decimal point.
func fraction(digits string) time.Duration { return time.Duration(number((digits + "000000000")[:9])) }

func parseEpoch(text string) (reading, bool) {
	match := epochLine.FindStringSubmatch(text)
	if match == nil {
		return reading{}, false
	}
	at := time.Unix(int64(number(match[1])), int64(fraction(match[2]+match[3]))).UTC()
	return reading{
		year: at.Year(), month: int(at.Month()), day: at.Day(),
		clock: at.Sub(at.Truncate(24 * time.Hour)), zone: "UTC", epoch: true,
	}, true
}

// parseDate allows words that are no part of a date only in a heading.
func parseDate(line string, heading bool) (reading, bool) {
	var read reading
	at := clockPattern.FindStringSubmatchIndex(line)
	if at == nil {
		return read, false
	}
	match := clockPattern.FindStringSubmatch(line)
	if !read.setClock(match[2], match[3], match[4]) {
		return read, false
	}
	if strings.Contains(match[1], ",") && match[7] == "" {
		return read, false // "09:30:00,120" may be a row of an export
	}
	read.clock += fraction(match[5])
	read.setHalfOfDay(strings.ToLower(match[6]))
	read.zone = strings.TrimSpace(match[7])
	rest := read.takeNumericDate(line[:at[2]] + " " + line[at[3]:])
	if others := read.takeWords(rest); others > 0 && !heading {
		return read, false
	}
	if read.year == 0 && read.month == 0 && read.day == 0 {
		return read, match[4] != ""
	}
	return read, read.valid()
}

func (r *reading) setClock(hour, minute, second string) bool {
	h, m, s := number(hour), number(minute), number(second)
	r.clock = time.Duration(h)*time.Hour + time.Duration(m)*time.Minute + time.Duration(s)*time.Second
	return h < 24 && m < 60 && s <= 60
}

func (r *reading) setHalfOfDay(half string) {
	switch {
	case half == "p" && r.clock < halfDay:
		r.clock += halfDay
	case half == "a" && r.clock >= halfDay && r.clock < halfDay+time.Hour:
		r.clock -= halfDay
	}
}

func (r reading) valid() bool {
	month, day := r.month, r.day
	if r.slashed && month > 12 {
		month, day = day, month
	}
	date := time.Date(r.year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	return r.year >= 2000 && r.year < 2100 && int(date.Month()) == month && date.Day() == day
}

func (r *reading) takeNumericDate(text string) (rest string) {
	if match := yearFirst.FindStringSubmatch(text); match != nil {
		r.year, r.month, r.day = number(match[1]), number(match[2]), number(match[3])
		return strings.Replace(text, match[0], " ", 1)
	}
	if match := yearLast.FindStringSubmatch(text); match != nil {
		r.day, r.month, r.year = number(match[1]), number(match[3]), 2000+number(match[4])%100
		r.slashed = match[2] != "." // with dots the day is first everywhere
		return strings.Replace(text, match[0], " ", 1)
	}
	return text
}

// takeWords reads a month's name, a day, a year and a zone, and counts the words that are none of those.
func (r *reading) takeWords(text string) (others int) {
	numeric := r.year != 0
	separator := func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }
	for _, word := range strings.FieldsFunc(text, separator) {
		lower := strings.ToLower(word)
		digits := strings.TrimRight(lower, "stndrh") // 25th
		switch {
		case !numeric && len(digits) == 4 && number(digits) > 0:
			r.year = number(digits)
		case !numeric && len(digits) <= 2 && number(digits) > 0:
			r.day = number(digits)
		case !numeric && monthByName[lower] > 0:
			r.month = monthByName[lower] // the last one: "mar" is also a Tuesday
		case halvesOfDay[lower] != "":
			r.setHalfOfDay(halvesOfDay[lower])
		case isDayWord(lower):
		case zoneName.MatchString(word) || lower == "utc" || lower == "gmt":
			if r.zone == "" {
				r.zone = strings.ToUpper(word)
			}
		default:
			others++
		}
	}
	return others
}
