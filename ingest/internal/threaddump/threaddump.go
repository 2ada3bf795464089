// Package threaddump reads JVM thread dumps, and works out from their locks
// which thread waits for which.
package threaddump

import (
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/format"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

var pidOfCommand = regexp.MustCompile(`\b(?:jstack|jcmd|jattach|jhsdb|kill)\b(?:\s+(?:-\S+|jstack|QUIT))*\s+(\d+)\b`)

// store dates a part's dumps, adds them to the set and says what they hold.
func store(part format.Part, dumps []evidence.ThreadDump, result format.Result, into *evidence.Set) (format.Result, error) {
	if len(dumps) == 0 {
		return result.Refuse("a thread dump without threads")
	}
	date(dumps, part.Stamp, &result)
	if match := pidOfCommand.FindStringSubmatch(part.Command); match != nil {
		for i := range dumps {
			if dumps[i].PID == 0 {
				dumps[i].PID, _ = strconv.Atoi(match[1])
			}
		}
	}
	into.Dumps = append(into.Dumps, dumps...)
	result.Records, result.Unit, result.Summary = len(dumps), "dump", describe(dumps)
	return result, nil
}

// date sharpens the dumps' own times, which are in whole seconds, by their
// threads' elapsed times. A first dump without a time takes the part's.
func date(dumps []evidence.ThreadDump, stamp evidence.Stamp, result *format.Result) {
	const rounding = 2 * time.Second
	ownTimes := slices.ContainsFunc(dumps, func(dump evidence.ThreadDump) bool { return !dump.At.IsZero() })
	if dumps[0].At.IsZero() {
		dumps[0].Stamp = stamp
	}
	for i := range dumps {
		dump := &dumps[i]
		if i > 0 {
			previous := &dumps[i-1]
			interval, measured := intervalBetween(previous, dump)
			at := previous.At.Add(interval)
			switch {
			case measured && !previous.At.IsZero() && dump.At.IsZero():
				dump.Stamp = evidence.Stamp{At: at, Rough: previous.Rough}
			case measured && previous.Exact() && at.Sub(dump.At).Abs() < rounding:
				dump.At = at
			case dump.At.IsZero():
				dump.Stamp = evidence.Stamp{At: previous.At, Rough: !previous.At.IsZero()}
			}
		}
		if ownTimes && dump.Exact() {
			result.Cover(dump.At)
		}
	}
}

func intervalBetween(earlier, later *evidence.ThreadDump) (time.Duration, bool) {
	first := slices.IndexFunc(earlier.Threads, func(t evidence.Thread) bool { return t.Elapsed.Known })
	if first < 0 {
		return 0, false
	}
	before := earlier.Threads[first]
	for _, after := range later.Threads {
		if after.Elapsed.Known && after.ID == before.ID && after.NativeID == before.NativeID && after.Name == before.Name {
			return after.Elapsed.Value - before.Elapsed.Value, after.Elapsed.Value >= before.Elapsed.Value
		}
	}
	return 0, false
}

// describe is "27 threads each; deadlock of main and Thread-0".
func describe(dumps []evidence.ThreadDump) string {
	var counts []int
	var deadlocks []string
	mounted := 0
	for _, dump := range dumps {
		mounted = 0
		for _, thread := range dump.Threads {
			if thread.Virtual && thread.Name == mountedName(thread.ID) {
				mounted++
			}
		}
		counts = append(counts, len(dump.Threads)-mounted)
		for _, cycle := range dump.Deadlocks {
			var names []string
			for _, index := range cycle {
				names = append(names, dump.Threads[index].Name)
			}
			if text := "; deadlock of " + human.List(names); len(deadlocks) < mostDeadlocksNamed && !slices.Contains(deadlocks, text) {
				deadlocks = append(deadlocks, text)
			}
		}
	}
	summary := describeCounts(counts)
	if mounted > 0 {
		summary += " carrying " + human.Count(mounted, "virtual thread")
	}
	for _, deadlock := range deadlocks {
		summary += deadlock
	}
	if dumps[0].NoLocks {
		summary += "; lock holders not shown"
	}
	return summary
}

const mostDeadlocksNamed = 5

func describeCounts(counts []int) string {
	fewest, most := slices.Min(counts), slices.Max(counts)
	switch {
	case len(counts) == 1:
		return human.Count(most, "thread")
	case fewest == most:
		return human.Count(most, "thread") + " each"
	case len(counts) > 4:
		return human.Number(fewest) + " to " + human.Count(most, "thread")
	}
	var numbers []string
	for _, count := range counts {
		numbers = append(numbers, human.Number(count))
	}
	return human.List(numbers) + " threads"
}
