package gc

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/read/cells"
	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// Jstat reads jstat -gc, -gcutil, -gccause and -gcold.
var Jstat = format.Format{Name: "jstat", Kind: evidence.KindGC, Detect: detectJstat, Parse: parseJstat}

func detectJstat(text string) bool {
	lines, _ := cells.TimedLines(text)
	return slices.ContainsFunc(lines, func(line string) bool {
		_, found := parseJstatHeader(line)
		return found
	})
}

func parseJstat(part format.Part, into *evidence.Set) (format.Result, error) {
	result := format.Result{Unit: "sample"}
	pid, interval := jstatArguments(part.Command)
	var header jstatHeader
	var counters []evidence.GCCounter
	shenandoah := true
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
			shenandoah = shenandoah && (counter.Time == 0 || header.isShenandoahs(line))
		} else if header.resemblesRow(line) {
			result.Skip(part, index, line, "it does not fit jstat's header")
		}
	}
	if len(counters) == 0 && !header.has("GCT") {
		return format.Result{}, errors.New("it has no GCT column, the time spent in collections; run jstat -gc -t")
	}
	if len(counters) == 0 {
		return result.Refuse("no row could be read below jstat's header")
	}
	if shenandoah && counters[len(counters)-1].Time > 0 {
		result.Records, result.Summary = len(counters), "Shenandoah's cycles, with no pause times"
		result.Warn("jstat counts Shenandoah's concurrent work as collection time, so it shows no pauses; " +
			"a GC log (-Xlog:gc) does")
		return result, nil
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

// jstat -gcutil -t -h 10 4242 1s 60; the process id may be a substitution.
var jstatCommand = regexp.MustCompile(`\bjstat(?:\s+(?:-h\s*\d+|-\S+))+\s+` +
	`(?:(\d+)\S*|"?\$\([^)]*\)"?|` + "`[^`]*`" + `|\S+)` +
	`(?:\s+(\d+)(s|ms)?(?:[\s;|]|$))?`)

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

// readTimes dates each row by the time that stands before its line.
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
