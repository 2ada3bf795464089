package threaddump

import (
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// describe is "27 threads each; deadlock of main and Thread-0".
func describe(dumps []evidence.ThreadDump) string {
	var counts []int
	var deadlocks []string
	mounted := 0 // in the last dump
	for _, dump := range dumps {
		mounted = 0
		count := 0
		for _, thread := range dump.Threads {
			count += 1 + thread.Others
			if thread.Virtual && thread.Name == mountedName(thread.ID) {
				mounted++
			}
		}
		counts = append(counts, count-mounted)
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
	if dumps[0].Runtime == evidence.Go {
		summary = strings.Replace(summary, "thread", "goroutine", 1)
	}
	if mounted > 0 {
		summary += " carrying " + human.Count(mounted, "virtual thread")
	}
	summary += strings.Join(deadlocks, "")
	if dumps[0].NoLocks {
		summary += "; lock holders not shown"
	}
	return summary
}

// More than these would not fit in a source's summary.
const mostDeadlocksNamed, mostCountsListed = 5, 4

func describeCounts(counts []int) string {
	fewest, most := slices.Min(counts), slices.Max(counts)
	switch {
	case len(counts) == 1:
		return human.Count(most, "thread")
	case fewest == most:
		return human.Count(most, "thread") + " each"
	case len(counts) > mostCountsListed:
		return human.Number(fewest) + " to " + human.Count(most, "thread")
	}
	var numbers []string
	for _, count := range counts {
		numbers = append(numbers, human.Number(count))
	}
	return human.List(numbers) + " threads"
}
