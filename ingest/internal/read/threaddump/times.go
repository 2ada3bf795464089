package threaddump

import (
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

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

// timeAbove reads the JVM's local time from the line above a banner.
func (r *textReader) timeAbove(index int) time.Time {
	above := r.linesAbove(index, 1)
	if len(above) == 0 || !strings.Contains(above[0], ":") {
		return time.Time{}
	}
	clock := r.clock
	at, err := clock.Read(above[0])
	if err != nil {
		return time.Time{}
	}
	// A date line with a zone, run just before, shows how far local time is from UTC.
	const slack, zoneStep, widest = 30 * time.Second, 15 * time.Minute, 14 * time.Hour
	ahead := at.Sub(r.part.Stamp.At)
	offset := ahead.Round(zoneStep)
	followsDateLine := r.part.Stamp.Exact() && len(r.dumps)+len(r.entries) == 0
	isZoneApart := offset.Abs() >= time.Hour && offset.Abs() <= widest && (ahead-offset).Abs() <= slack
	if clock.AssumedZone && followsDateLine && isZoneApart {
		_, assumed := at.In(r.clock.Zone).Zone()
		r.clock.Zone = time.FixedZone("", assumed+int(offset.Seconds()))
		return at.Add(-offset)
	}
	r.clock.AssumedZone = clock.AssumedZone && r.clock.Zone == r.part.Zone
	return at
}
