package hosttools

import (
	"regexp"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/read/cells"
	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// CPUStat reads a cgroup's cpu.stat, version 1 or 2.
var CPUStat = format.Format{
	Name: "cgroup cpu.stat", Kind: evidence.KindCPU,
	Detect: format.Matching(cpuStatLine, "_usec", "nr_", "throttled_time"), Parse: parseCPUStat,
}

var cpuStatLine = regexp.MustCompile(
	`(?m)^[ \t]*(usage_usec|nr_periods|nr_throttled|throttled_usec|throttled_time)[ \t\x{a0}]+(\d+)[ \t]*$`)

type cpuStat struct {
	origin evidence.Origin
	values map[string]int64
}

func parseCPUStat(part format.Part, into *evidence.Set) (format.Result, error) {
	result, runs := format.Result{Unit: "reading", Summary: "no throttling figures"}, part.Runs()
	readings := splitCPUStat(part)
	if len(readings) == 0 {
		return result.Refuse("no figure of cpu.stat could be read")
	}
	for _, reading := range readings {
		periods, hasPeriods := reading.values["nr_periods"]
		throttled, hasThrottled := reading.values["nr_throttled"]
		if hasPeriods != hasThrottled {
			result.Skip(part, reading.origin.Line-part.FirstLine, reading.origin.Text, "a reading needs both nr_periods and nr_throttled")
		}
		if !hasPeriods || !hasThrottled {
			continue
		}
		into.Throttles = append(into.Throttles, evidence.ThrottleSample{
			Origin: reading.origin, Stamp: runs.Next(""), Periods: periods, ThrottledPeriods: throttled,
			ThrottledTime: time.Duration(reading.values["throttled_time"]) + time.Duration(reading.values["throttled_usec"])*time.Microsecond,
		})
		result.Summary = "no quota"
		if periods > 0 {
			result.Summary = "throttled in " + human.Percent(float64(throttled)/float64(periods)) + " of " + human.Count(periods, "period")
		}
	}
	runs.Warn(&result)
	result.Records = len(readings)
	return result, nil
}

// splitCPUStat starts a new reading wherever a key comes again.
func splitCPUStat(part format.Part) []cpuStat {
	var readings []cpuStat
	var values map[string]int64
	for index, line := range cells.Lines(part.Text) {
		match := cpuStatLine.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		origin := part.Origin(index, strings.TrimSpace(line))
		if _, again := values[match[1]]; again || values == nil {
			values = map[string]int64{}
			readings = append(readings, cpuStat{origin, values})
		}
		if match[1] == "nr_throttled" {
			readings[len(readings)-1].origin = origin
		}
		if value, ok := cells.Int(match[2]); ok {
			values[match[1]] = value
		}
	}
	return readings
}
