// Package gc reads what a JVM says about its garbage collector: jstat's counters
// and GC logs.
package gc

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/cells"
	"github.com/lagmortem/lagmortem/ingest/internal/format"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// Jstat reads jstat -gc, -gcutil, -gccause and -gcold.
var Jstat = format.Format{Name: "jstat", Kind: evidence.KindGC, Detect: detectJstat, Parse: parseJstat}

type jstatHeader struct {
	names     []string
	separator rune
}

func parseJstatHeader(line string) (jstatHeader, bool) {
	if line = strings.ToUpper(line); !strings.Contains(line, "GCT") {
		return jstatHeader{}, false
	}
	separator := cells.Separator(line)
	if separator == '\t' {
		separator = cells.Blanks // no cell is empty
	}
	names := cells.Split(line, separator)
	return jstatHeader{names, separator}, slices.Contains(names, "GCT") && slices.Contains(names, "YGC")
}

func detectJstat(text string) bool {
	lines, _ := cells.TimedLines(text)
	return slices.ContainsFunc(lines, func(line string) bool {
		_, found := parseJstatHeader(line)
		return found
	})
}

var neededColumns = []string{"TIMESTAMP", "YGC", "FGC", "GCT"}

// counter reads a row. The causes that -gccause adds after GCT hold spaces.
func (h jstatHeader) counter(line string) (counter evidence.GCCounter, ok bool) {
	row, count := cells.Split(line, h.separator), len(h.names)
	if causes := slices.Index(h.names, "LGCC"); causes >= 0 {
		row, count = row[:min(causes, len(row))], causes
	}
	if len(row) != count {
		return counter, false
	}
	values := map[string]evidence.Maybe[float64]{}
	for i, name := range h.names[:count] {
		value, known := cells.Float(row[i])
		if name == "YGC" || name == "FGC" {
			count, whole := cells.Int(row[i])
			value, known = float64(count), whole
		}
		if slices.Contains(neededColumns, name) && (!known && !cells.Missing(row[i]) || value < 0) {
			return counter, false
		}
		values[name] = evidence.Maybe[float64]{Value: value, Known: known}
	}
	counter.Time = seconds(values["GCT"].Value)
	counter.Uptime = evidence.Maybe[time.Duration]{Value: seconds(values["TIMESTAMP"].Value), Known: values["TIMESTAMP"].Known}
	counter.Young = evidence.Maybe[int64]{Value: int64(values["YGC"].Value), Known: values["YGC"].Known}
	counter.Full = evidence.Maybe[int64]{Value: int64(values["FGC"].Value), Known: values["FGC"].Known}
	if values["O"].Known {
		counter.OldUsed = evidence.Known(values["O"].Value / 100)
	} else if values["OU"].Known && values["OC"].Value > 0 {
		counter.OldUsed = evidence.Known(values["OU"].Value / values["OC"].Value)
	}
	return counter, values["GCT"].Known
}

func seconds(value float64) time.Duration {
	return time.Duration(value * float64(time.Second)).Round(time.Microsecond)
}

func parseJstat(part format.Part, into *evidence.Set) (format.Result, error) {
	result := format.Result{Unit: "sample"}
	pid, interval := jstatArguments(part.Command)
	var header jstatHeader
	var counters []evidence.GCCounter
	lines, times := cells.TimedLines(part.Text)
	for index, line := range lines {
		if next, found := parseJstatHeader(line); found {
			header = next
			continue
		}
		if header.names == nil || cells.Decoration(line) {
			continue
		}
		if counter, ok := header.counter(line); ok {
			counter.Origin = part.Origin(index, strings.TrimSpace(line))
			counter.PID = pid
			counters = append(counters, counter)
		} else if startsWithNumber.MatchString(line) || len(cells.Split(line, header.separator)) == len(header.names) {
			result.Skip(part, index, line, "it does not fit jstat's header")
		}
	}
	if len(counters) == 0 {
		return result.Refuse("jstat's header without rows")
	}
	if times != nil {
		readTimes(part, counters, times, &result)
	} else {
		dateCounters(part, counters, interval, &result)
	}
	into.GCCounters = append(into.GCCounters, counters...)
	result.Records, result.Summary = len(counters), describeCounters(counters)
	return result, nil
}

var (
	startsWithNumber = regexp.MustCompile(`^[\s|"]*(?:\d+[.,]\d|- )`)
	// jstat -gcutil -t -h 10 4242 1s 60; the process id may be a substitution.
	jstatCommand = regexp.MustCompile(`\bjstat(?:\s+(?:-h\s*\d+|-\S+))+\s+(?:(\d+)\S*|"?\$\([^)]*\)"?|` + "`[^`]*`" + `|\S+)(?:\s+(\d+)(s|ms)?(?:[\s;|]|$))?`)
)

func jstatArguments(command string) (pid int, interval time.Duration) {
	match := jstatCommand.FindStringSubmatch(command)
	if match == nil {
		return 0, 0
	}
	pid, _ = strconv.Atoi(match[1])
	if match[3] == "" {
		match[3] = "ms"
	}
	interval, _ = time.ParseDuration(match[2] + match[3]) // 0 if there is none
	return pid, interval
}

func readTimes(part format.Part, counters []evidence.GCCounter, times []string, result *format.Result) {
	clock := cells.Clock{Zone: part.Zone}
	for i := range counters {
		at, err := clock.Read(times[counters[i].Line-part.FirstLine])
		if err != nil {
			result.Warn(err.Error())
			continue
		}
		counters[i].At = at
		result.Cover(at)
	}
	result.AssumedZone = clock.AssumedZone
}

// dateCounters counts on from a time printed above the first row, or back from
// the file's modification time, which is the last row's.
func dateCounters(part format.Part, counters []evidence.GCCounter, interval time.Duration, result *format.Result) {
	if !counters[0].Uptime.Known && interval == 0 {
		runs := part.Runs()
		for i := range counters {
			counters[i].Stamp = runs.Next("")
		}
		if runs.Undated {
			result.Warn("the time between the rows is not known, so they give no rate; use jstat -t")
		}
		return
	}
	sinceFirst := make([]time.Duration, len(counters))
	for i := 1; i < len(counters); i++ {
		step := interval
		if now, before := counters[i].Uptime, counters[i-1].Uptime; now.Known && before.Known && now.Value >= before.Value {
			step = now.Value - before.Value
		} else if !now.Known {
			counters[i].Interval = interval
		}
		sinceFirst[i] = sinceFirst[i-1] + step
	}
	if part.Stamp.At.IsZero() {
		return
	}
	first := part.Stamp.At
	if part.Stamp.Rough {
		first = first.Add(-sinceFirst[len(counters)-1])
	}
	for i := range counters {
		counters[i].Stamp = evidence.Stamp{At: first.Add(sinceFirst[i]), Rough: part.Stamp.Rough}
	}
}

func describeCounters(counters []evidence.GCCounter) string {
	last, first, span := counters[len(counters)-1], evidence.GCCounter{}, "since the JVM started"
	if len(counters) > 1 && last.Time >= counters[0].Time && last.Young.Value >= counters[0].Young.Value {
		first, span = counters[0], "between the first and the last"
		if first.Uptime.Known && last.Uptime.Value > first.Uptime.Value {
			span = "in " + human.Duration(last.Uptime.Value-first.Uptime.Value)
		}
	}
	collections := human.Count(last.Young.Value-first.Young.Value, "young collection")
	if full := last.Full.Value - first.Full.Value; full > 0 {
		collections += " and " + human.Number(full) + " full"
	}
	return fmt.Sprintf("%s %s, taking %.3f s", collections, span, (last.Time - first.Time).Seconds())
}
