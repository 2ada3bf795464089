package envelope

import (
	"cmp"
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
