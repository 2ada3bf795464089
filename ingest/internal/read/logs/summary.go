package logs

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/message"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// summarize counts what a log held, for the list of sources.
func summarize(r *Reduced, events []evidence.Event, settings []evidence.Settings) string {
	var kafkas, errors, timed int
	for _, event := range events {
		if message.IsFailure(event.Kind) {
			errors += event.Count
		} else {
			kafkas += event.Count
		}
	}
	for i := range r.Activities {
		timed += int(r.Activities[i].Stated.Count)
	}
	var parts []string
	for _, part := range []struct {
		count int
		noun  string
	}{{kafkas, "Kafka event"}, {errors, "failure"}, {timed, "timing line"}, {len(settings), "config dump"}} {
		if part.count > 0 {
			parts = append(parts, human.Count(part.count, part.noun))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "nothing about a Kafka consumer")
}

func warnings(t Totals, options ReadOptions, c *clock, end time.Time) []string {
	var all []string
	warn := func(when bool, text string, values ...any) {
		if when {
			all = append(all, fmt.Sprintf(text, values...))
		}
	}
	warn(t.FirstBadLine > 0, "line %d is binary or cut off, and may have been misread", options.line(t.FirstBadLine))
	warn(t.AmbiguousLine > 0, "the date on line %d could be day first or month first, and was read month first", options.line(t.AmbiguousLine))
	warn(t.UnitlessLine > 0, "line %d gives a time with no unit, so such times were not used; --record-time can state one", options.line(t.UnitlessLine))
	warn(c.assumed == layout.NoDate, "its times have no date; the log was taken to end on %s", end.Format(time.DateOnly))
	warn(c.assumed == layout.NoYear, "its times have no year; the log was taken to end in %d", end.Year())
	warn(t.DroppedRecords > 0, "it has too many different messages: %s of the oldest were only counted", human.Number(t.DroppedRecords))
	warn(t.DroppedLines > 0, "it has too many different timing lines: %s of the oldest were only counted", human.Number(t.DroppedLines))
	warn(t.DroppedDumps > 0, "its thread dumps exceed %d MiB: the first %s left out", maxDumpBytes>>20, human.Count(t.DroppedDumps, "dump"))
	warn(t.Thinned, "thinned to fit the bundle's size: older repeats are kept as counts")
	return all
}
