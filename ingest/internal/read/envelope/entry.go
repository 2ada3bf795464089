package envelope

import (
	"cmp"
	"encoding/binary"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
)

// entry is a row without its envelope.
type entry struct {
	text     string
	subject  *subject
	at       int64        // the platform's time in nanoseconds, or 0
	own      layout.Stamp // the application's
	sequence int64
	line     int   // in the file
	order    int64 // the time that it is sorted by
	number   int32 // in its run, as the file has them

	start    start
	assumed  bool // the platform's time named no zone
	prefixed bool // the text starts with a collector's time
	spread   bool // its later lines are later lines of the file
}

// start says how an entry's text starts.
type start uint8

const (
	withOther start = iota
	withHeader
	withException
	withFrame
)

func (e *entry) time() int64 { return cmp.Or(e.at, e.own.Micros*int64(time.Microsecond)) }

func (e *entry) compare(other *entry) int {
	if e.order != other.order {
		return cmp.Compare(e.order, other.order)
	}
	return cmp.Compare(e.sequence, other.sequence)
}

// size is about the memory that it takes.
func (e *entry) size() int { return len(e.text) + 100 }

// appendEntry writes some numbers and then the text. As differences from the entry before, they are short and compress well.
func appendEntry(to []byte, e, previous *entry) []byte {
	marks := int64(e.start)<<4 | bit(e.at == 0)<<3 | bit(e.assumed)<<2 | bit(e.prefixed)<<1 | bit(e.spread)
	to = binary.AppendVarint(to, int64(e.subject.index))
	to = binary.AppendVarint(to, int64(len(e.text)))
	to = binary.AppendVarint(to, e.order-previous.order)
	to = binary.AppendVarint(to, e.sequence-previous.sequence)
	to = binary.AppendVarint(to, int64(e.line-previous.line))
	to = binary.AppendVarint(to, int64(e.number-previous.number))
	if to = binary.AppendVarint(to, marks); e.at == 0 {
		to = binary.AppendVarint(to, e.own.Micros)
	}
	return append(to, e.text...)
}

// readEntry replaces the entry before with the next.
func readEntry(from []byte, e *entry, subjects []*subject) (rest []byte) {
	read := 0
	next := func() int64 {
		number, size := binary.Varint(from[read:])
		read += size
		return number
	}
	e.subject = subjects[next()]
	length := next()
	e.order += next()
	e.sequence += next()
	e.line += int(next())
	e.number += int32(next())
	marks := next()
	e.start, e.assumed, e.prefixed, e.spread = start(marks>>4), marks&4 != 0, marks&2 != 0, marks&1 != 0
	if e.at = e.order; marks&8 != 0 {
		e.at, e.own.Micros = 0, next()
	}
	e.text = view(from[read:][:length])
	return from[read:][length:]
}

func bit(set bool) int64 {
	if set {
		return 1
	}
	return 0
}
