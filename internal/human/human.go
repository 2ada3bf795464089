// Package human words numbers, times and lists for people, the same way everywhere.
package human

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
)

// Integer is any whole number that gets counted.
type Integer interface{ ~int | ~int32 | ~int64 }

// Number groups thousands: "1,240".
func Number[N Integer](n N) string { return humanize.Comma(int64(n)) }

// Count is a number with its noun: "1 record", "2 batches".
func Count[N Integer](n N, noun string) string { return Number(n) + " " + Plural(n, noun) }

// Plural inflects a regular noun.
func Plural[N Integer](n N, noun string) string {
	switch {
	case n == 1:
		return noun
	case strings.HasSuffix(noun, "ch"), strings.HasSuffix(noun, "s"):
		return noun + "es"
	}
	return noun + "s"
}

// Verb picks the form that agrees with a count.
func Verb[N Integer](n N, one, several string) string {
	if n == 1 {
		return one
	}
	return several
}

// Capital upper-cases the first letter of our own words. A name from the evidence keeps its spelling.
func Capital(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	return strings.ToUpper(text[:size]) + text[size:]
}

// Times is "once", "twice" or "3 times".
func Times[N Integer](n N) string {
	switch n {
	case 1:
		return "once"
	case 2:
		return "twice"
	}
	return Number(n) + " times"
}

// Decimal keeps the digits that matter: "0.05", "1.4", "62", "1,240".
func Decimal(value float64) string {
	if math.Abs(value) >= 10 {
		return Number(int64(math.Round(value)))
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 2, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

// Rate is records a second: "1.4 records/s".
func Rate(perSecond float64) string {
	if Decimal(perSecond) == "1" {
		return "1 record/s"
	}
	return Decimal(perSecond) + " records/s"
}

// ByteRate is "65 MB/s".
func ByteRate(perSecond float64) string { return humanize.Bytes(uint64(max(perSecond, 0))) + "/s" }

// Percent words a share: 0.42 is "42%".
func Percent(share float64) string { return Decimal(share*100) + "%" }

// Duration stays in seconds up to ten minutes, so that a batch reads easily
// against a 300 s limit: "700 ms", "350 s", "14 min", "3 h 20 min".
func Duration(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d == 0:
		return "0 s"
	case d < time.Second:
		return Decimal(float64(d)/float64(time.Millisecond)) + " ms"
	case d < 10*time.Minute:
		return Decimal(d.Seconds()) + " s"
	case d < 2*time.Hour:
		return Decimal(d.Minutes()) + " min"
	case d < 2*day:
		d = d.Round(time.Minute)
		return strings.TrimSuffix(fmt.Sprintf("%d h %d min", d/time.Hour, d%time.Hour/time.Minute), " 0 min")
	}
	return Decimal(float64(d)/float64(day)) + " days"
}

// Seconds reads a number of seconds as a duration. It stops at a century, as a tiny rate gives times that would overflow.
func Seconds(seconds float64) time.Duration {
	const century = 100 * 365 * 24 * 3600
	return time.Duration(math.Round(min(seconds, century) * float64(time.Second)))
}

// Clock is a time of day: "03:12:45 UTC".
func Clock(t time.Time) string { return t.UTC().Format("15:04:05 UTC") }

// listed is how many items a sentence can name and stay readable.
const listed = 4

// List joins items for a sentence, and counts those past the first few.
func List(items []string) string {
	if len(items) > listed {
		return strings.Join(items[:listed-1], ", ") + " and " + Number(len(items)-listed+1) + " more"
	}
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}
