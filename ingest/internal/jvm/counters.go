package jvm

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"

	"github.com/lagmortem/lagmortem/ingest/internal/live/wire"
)

// maxCollectors is above the number that any garbage collector has.
const maxCollectors = 8

// counters are the JVM's performance counters, which jstat shows.
type counters struct {
	numbers map[string]int64
	texts   map[string]string
}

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

// The layout of an hsperfdata file, from HotSpot's perfMemory.hpp.
type (
	prologue struct {
		Magic                               [4]byte
		ByteOrder, Major, Minor, Accessible uint8
		Used, Overflow                      uint32
		Modified                            int64
		FirstEntry, Entries                 uint32
	}
	entryHeader struct {
		Length, NameOffset, VectorLength uint32
		Type, Flags, Units, Variability  uint8
		DataOffset                       uint32
	}
)

var errNotPerfData = errors.New("not a HotSpot performance data file")

func parseShared(data []byte) (counters, error) {
	order := binary.NativeEndian // The JVM runs on this machine.
	var head prologue
	if _, err := binary.Decode(data, order, &head); err != nil || string(head.Magic[:]) != "\xca\xfe\xc0\xc0" || head.Major != 2 {
		return counters{}, errNotPerfData
	}
	all := counters{numbers: map[string]int64{}, texts: map[string]string{}}
	rest := data[min(uint64(head.FirstEntry), uint64(len(data))):]
	for range head.Entries {
		var entry entryHeader
		if _, err := binary.Decode(rest, order, &entry); err != nil || uint64(entry.Length) > uint64(len(rest)) ||
			entry.NameOffset >= entry.Length || entry.DataOffset >= entry.Length {
			return counters{}, errNotPerfData
		}
		name, value := terminated(rest[entry.NameOffset:entry.Length]), rest[entry.DataOffset:entry.Length]
		switch {
		case entry.Type == 'J' && entry.VectorLength == 0 && len(value) >= 8:
			all.numbers[name] = int64(order.Uint64(value))
		case entry.Type == 'B':
			all.texts[name] = terminated(value)
		}
		rest = rest[entry.Length:]
	}
	return all, nil
}

func terminated(data []byte) string {
	text, _, _ := bytes.Cut(data, []byte{0})
	return string(text)
}
