package jvm

import (
	"bytes"
	"encoding/binary"
	"errors"
)

// counters are the JVM's performance counters, which jstat shows.
type counters struct {
	numbers map[string]int64
	texts   map[string]string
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
