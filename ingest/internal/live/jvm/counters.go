package jvm

import (
	"errors"
	"fmt"
	"os"

	"github.com/lagmortem/lagmortem/ingest/internal/live/wire"
)

// maxCollectors is above the number that any garbage collector has.
const maxCollectors = 8

// GC reads the collectors' totals from the file that the JVM shares them in,
// which works even while it is paused.
func (j *JVM) GC() (wire.GC, error) {
	if _, err := j.process.Stat(); err != nil {
		return wire.GC{}, err
	}
	all, err := j.sharedCounters()
	if err != nil {
		return wire.GC{}, fmt.Errorf("%w; give its GC log instead", err)
	}
	return all.gc()
}

func (j *JVM) sharedCounters() (counters, error) {
	if j.perfData == "" {
		return counters{}, errors.New("the JVM shares no counters (-XX:+PerfDisableSharedMem, -XX:-UsePerfData or a read-only /tmp)")
	}
	data, err := os.ReadFile(j.perfData)
	if err != nil {
		return counters{}, err
	}
	return parseShared(data)
}

func (c counters) gc() (wire.GC, error) {
	const old = "sun.gc.generation.1.space.0."
	gc := wire.GC{
		StartedMillis: c.numbers["sun.rt.createVmBeginTime"],
		OldUsed:       c.numbers[old+"used"], OldCapacity: c.numbers[old+"capacity"], OldMax: c.numbers[old+"maxCapacity"],
	}
	ticksPerSecond := c.numbers["sun.os.hrt.frequency"]
	for number := range maxCollectors {
		prefix := fmt.Sprintf("sun.gc.collector.%d.", number)
		if count, exists := c.numbers[prefix+"invocations"]; exists && ticksPerSecond > 0 {
			gc.Collectors = append(gc.Collectors, wire.Collector{
				Number: number, Name: c.texts[prefix+"name"], Count: count,
				Micros: int64(float64(c.numbers[prefix+"time"]) / float64(ticksPerSecond) * 1e6),
			})
		}
	}
	if len(gc.Collectors) == 0 {
		return gc, errors.New("the JVM's collector keeps no counters")
	}
	return gc, nil
}
