package envelope

import (
	"regexp"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/read/cells"
)

// clock reads the times of entries.
type clock struct {
	cells.Clock
	// The last minute that was read, which most entries share with the one before.
	beforeSeconds, afterSeconds string
	minute                      time.Time
	minuteAssumed               bool
}

// read also says whether the time named no zone.
func (c *clock) read(text string) (at time.Time, assumed bool, err error) {
	before, seconds, after, found := cutSeconds(text)
	if !found {
		return c.readAny(text)
	}
	if before != c.beforeSeconds || after != c.afterSeconds {
		if at, assumed, err = c.readAny(before + "00" + after); err != nil {
			return c.readAny(text)
		}
		c.beforeSeconds, c.afterSeconds, c.minute, c.minuteAssumed = strings.Clone(before), strings.Clone(after), at, assumed
	}
	return c.minute.Add(seconds), c.minuteAssumed, nil
}

// cutSeconds cuts text around the seconds of 15:04:05 or 15:04:05.000.
func cutSeconds(text string) (before string, seconds time.Duration, after string, found bool) {
	isDigit := func(at int) bool { return at < len(text) && text[at] >= '0' && text[at] <= '9' }
	isFraction := func(at int) bool { return isDigit(at+1) && strings.IndexByte(".,:", text[at]) >= 0 }
	start := strings.IndexByte(text, ':') + len(":04:")
	if start < len("5:04:") || !isDigit(start) || !isDigit(start+1) || text[start-1] != ':' || text[start] > '5' {
		return "", 0, "", false
	}
	seconds = time.Duration((text[start]-'0')*10+text[start+1]-'0') * time.Second
	end := start + len("05")
	if isFraction(end) {
		end++
		for unit := time.Second / 10; isDigit(end) && unit > 0; end, unit = end+1, unit/10 {
			seconds += time.Duration(text[end]-'0') * unit
		}
	}
	return text[:start], seconds, text[end:], !isDigit(end) && !isFraction(end)
}

// zoneName matches an abbreviation such as CST, which stands for several zones.
var zoneName = regexp.MustCompile(` [A-Z]{2,4}T$`)

func (c *clock) readAny(text string) (at time.Time, assumed bool, err error) {
	c.AssumedZone = false
	if strings.Contains(text, "T") { // spares a Unix time the cost of an error
		if at, err = time.Parse(time.RFC3339Nano, text); err == nil {
			return at, false, nil
		}
	}
	at, err = c.Read(strings.Replace(text, " @ ", " ", 1))
	if err != nil && zoneName.MatchString(text) {
		at, err = c.Read(zoneName.ReplaceAllString(text, ""))
	}
	return at, c.AssumedZone, err
}
