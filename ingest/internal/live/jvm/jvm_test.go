package jvm

import (
	"encoding/binary"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/lagmortem/lagmortem/ingest/internal/live/wire"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

func TestDumpGetsItsExactTime(t *testing.T) {
	at := time.Date(2024, 3, 1, 21, 30, 1, 250e6, time.UTC)
	want := Dump{At: at, Text: "2024-03-01T21:30:01.250Z\nFull thread dump \uFFFD\n", ZoneOffset: evidence.Known(5*time.Hour + 30*time.Minute)}
	if difference := cmp.Diff(want, Dated("2024-03-02 03:00:00\nFull thread dump \xff\n", at)); difference != "" {
		t.Error(difference)
	}
}

// sharedFile constructs an hsperfdata file that holds the numbers.
func sharedFile(numbers map[string]int64) []byte {
	const headerSize = 20
	order := binary.NativeEndian
	data, _ := binary.Append(nil, order, prologue{Magic: [4]byte{0xca, 0xfe, 0xc0, 0xc0}, Major: 2, FirstEntry: 32, Entries: uint32(len(numbers))})
	for name, value := range numbers {
		valueAt := uint32(headerSize + len(name) + 1)
		data, _ = binary.Append(data, order, entryHeader{Length: valueAt + 8, NameOffset: headerSize, Type: 'J', DataOffset: valueAt})
		data = order.AppendUint64(append(data, name+"\x00"...), uint64(value))
	}
	return data
}

var numbers = map[string]int64{
	"sun.gc.collector.1.invocations":   3,
	"sun.gc.collector.1.time":          1_500_000_000,
	"sun.gc.generation.1.space.0.used": 7,
	"sun.os.hrt.frequency":             1_000_000_000,
}

func TestSharedCounters(t *testing.T) {
	file := sharedFile(numbers)
	shared, err := parseShared(file)
	if err != nil {
		t.Fatal(err)
	}
	want := wire.GC{Collectors: []wire.Collector{{Number: wire.FullCollector, Count: 3, Micros: 1_500_000}}, OldUsed: 7}
	if got, err := shared.gc(); err != nil || !cmp.Equal(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	for size := range file {
		if _, err := parseShared(file[:size]); err == nil {
			t.Errorf("a file cut at %d bytes was accepted", size)
		}
	}
	if _, err := (counters{}).gc(); err == nil {
		t.Error("no counters read as no collections")
	}
}

func FuzzParseShared(f *testing.F) {
	f.Add(sharedFile(numbers))
	f.Fuzz(func(t *testing.T, data []byte) {
		if all, err := parseShared(data); err == nil && len(all.numbers) > len(data) {
			t.Errorf("%d counters in %d bytes", len(all.numbers), len(data))
		}
	})
}
