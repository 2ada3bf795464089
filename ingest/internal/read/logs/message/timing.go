package message

import (
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/literal"
)

// WorkMarks are the words by which a timing or per-record line is found on a
// thread that is not known to be a consumer's.
var WorkMarks = []string{
	"took", "cost", "elapsed", "duration", "spent", "taken", "耗时", "用时",
	"processed", "processing", "process ", "processtime", "handled", "consumed", "offset",
}

// Timing is the time that a line says some work took.
type Timing struct {
	Took    time.Duration
	Records int64 // how many it was for, if the line says
}

// StatedTime reads "took 700 ms", "cost=700ms", "in 0.7s", "duration_ms=700" or
// "耗时700ms". Of several, the longest is the whole. It does not allocate.
func StatedTime(text string) (timing Timing, found bool) {
	text = text[:min(len(text), 1000)]
	for at := 0; at < len(text); at++ {
		if !isDigit(text[at]) {
			continue
		}
		before := text[max(at-32, 0):at]
		value, length := decimal(text[at:])
		if took, n, ok := readDuration(before, value, text[at+length:]); ok {
			timing.Took, found, length = max(timing.Took, took), true, length+n
		} else if timing.Records == 0 && countsRecords(text[:at], text[at+length:]) {
			timing.Records = int64(value)
		}
		for at += length; at < len(text) && isWordByte(text[at]); at++ {
		}
	}
	if found && literal.ContainsAny(text, "started ", "initializ", "retry", "sleep", "timeout", "timed out") {
		return Timing{}, false
	}
	return timing, found
}

// readDuration also returns how much of after was part of the duration.
func readDuration(before string, value float64, after string) (took time.Duration, length int, ok bool) {
	label := strings.TrimRight(before, " \t=:\"'[(~：为")
	unit, length := unitAt(after)
	if unit == 0 {
		if label, unit = cutUnit(label); unit == 0 || strings.HasSuffix(before, " ") && !strings.ContainsAny(before[len(label):], "=:") {
			return 0, 0, false
		}
	}
	if !introducesDuration(strings.TrimSuffix(label, "PT")) || value*float64(unit) > float64(24*time.Hour) {
		return 0, 0, false
	}
	took = time.Duration(value * float64(unit))
	if seconds, n := decimal(after[length:]); unit == time.Minute && n > 0 && seconds < 60 { // Go's 1m2.5s
		took, length = took+time.Duration(seconds*float64(time.Second)), length+n
	}
	return took, length, true
}

var units = [...]struct {
	name string
	size time.Duration
}{
	{"milliseconds", time.Millisecond}, {"millis", time.Millisecond}, {"msec", time.Millisecond}, {"ms", time.Millisecond},
	{"毫秒", time.Millisecond}, {"мс", time.Millisecond}, {"µs", time.Microsecond}, {"μs", time.Microsecond}, {"us", time.Microsecond},
	{"ns", time.Nanosecond}, {"seconds", time.Second}, {"second", time.Second}, {"secs", time.Second}, {"sec", time.Second},
	{"s", time.Second}, {"秒", time.Second}, {"minutes", time.Minute}, {"min", time.Minute}, {"m", time.Minute},
}

func unitAt(text string) (size time.Duration, length int) {
	rest := strings.TrimLeft(text, " ](")
	if rest == "" || isLetter(rest[0]) && !strings.ContainsRune("msun", rune(rest[0]|0x20)) {
		return 0, 0
	}
	for _, unit := range units {
		if literal.HasPrefix(rest, unit.name) && (len(rest) == len(unit.name) || !isLetter(rest[len(unit.name)])) {
			return unit.size, len(text) - len(rest) + len(unit.name)
		}
	}
	return 0, 0
}

// cutUnit reads a unit from a key, such as "duration_ms", "elapsedMillis" or "cost(ms)".
func cutUnit(label string) (string, time.Duration) {
	label = strings.TrimRight(label, ")]")
	for _, unit := range units {
		if len(unit.name) > 1 && endsInAny(label, unit.name) {
			return strings.TrimRight(label[:len(label)-len(unit.name)], "_.([ "), unit.size
		}
	}
	return label, 0
}

func introducesDuration(label string) bool {
	label = strings.TrimRight(label, " =:")
	for _, word := range [...]string{
		"took", "cost", "costs", "elapsed", "duration", "spent", "spend", "taken", "takes", "time", "total", "used", "latency",
		" in", "耗时", "用时", "花费", "时间", " за",
	} {
		if endsInAny(label, word) {
			return !endsInAny(label, "uptime", "again in")
		}
	}
	return false
}

func countsRecords(before, after string) bool {
	label := strings.TrimRight(before, " =:\"[")
	for _, word := range [...]string{"batch of", "batch size", "batchsize", "batch_size", "records", "messages", "count"} {
		if endsInAny(label, word) && (len(label) == len(word) || !isLetter(label[len(label)-len(word)-1])) {
			return true
		}
	}
	after = strings.TrimLeft(after, " ]")
	if endsInAny(label, "size") && literal.Contains(before, "batch") && !literal.HasPrefix(after, "bytes") {
		return true
	}
	for _, word := range [...]string{"records", "record(s)", "messages", "message(s)", "msgs", "events", "items", "条"} {
		if literal.HasPrefix(after, word) && !strings.HasPrefix(after[len(word):], "=") {
			return true
		}
	}
	return false
}

// decimal reads "700", "0.7", "0,7" and "1,234".
func decimal(text string) (value float64, length int) {
	digits := func() (n float64, scale float64) {
		for scale = 1; length < len(text) && isDigit(text[length]); length++ {
			n, scale = n*10+float64(text[length]-'0'), scale*10
		}
		return n, scale
	}
	value, _ = digits()
	for length > 0 && length+1 < len(text) && (text[length] == '.' || text[length] == ',') && isDigit(text[length+1]) {
		comma := text[length] == ','
		length++
		n, scale := digits()
		if unit, _ := unitAt(text[length:]); !comma || scale != 1000 || value == 0 || unit >= time.Second {
			return value + n/scale, length
		}
		value = value*1000 + n
	}
	return value, length
}

// StatesBareTime recognises a line that ends in a time with no unit: "save order cost:700".
func StatesBareTime(text string) bool {
	rest := strings.TrimRight(text, "0123456789")
	label := strings.TrimRight(rest, " =:")
	isValue := len(rest) < len(text) && strings.ContainsAny(rest[len(label):], "=:")
	return isValue && strings.Contains(label, " ") && introducesDuration(label)
}
