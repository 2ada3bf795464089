// Package logs reads application and broker logs in two steps. Reduce passes
// over a log of any size once and keeps what may matter, as text; that is what a
// bundle stores. Read then says what the kept text means, so a later release
// finds more in an old bundle.
package logs

import (
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Reduced is what is kept of one log. Each list is in the order of the lines.
type Reduced struct {
	Totals     Totals
	Records    []Record
	Activities []Activity
	Context    []Excerpt
	Dumps      []Excerpt
	GC         []Excerpt
	Statistics []Excerpt
	Places     Places // empty unless the log was taken out of an export

	level int // see Coarsen
}

// Totals describe the whole log, kept or not.
type Totals struct {
	Lines   int          `json:"lines"`
	Records int          `json:"records"`
	First   layout.Stamp `json:"first,omitzero"`
	Last    layout.Stamp `json:"last,omitzero"`

	BadLines     int `json:"bad_lines,omitempty"`
	FirstBadLine int `json:"first_bad_line,omitempty"`
	// AmbiguousLine is the first with a date such as 01/02/2024 that was read month first.
	AmbiguousLine int `json:"ambiguous_date_line,omitempty"`
	// UnitlessLine is an early one that gives a time with no unit.
	UnitlessLine int `json:"unitless_time_line,omitempty"`

	// What did not fit the limits, oldest first.
	DroppedRecords int  `json:"dropped_records,omitempty"`
	DroppedLines   int  `json:"dropped_timing_lines,omitempty"`
	DroppedDumps   int  `json:"dropped_dumps,omitempty"`
	Thinned        bool `json:"thinned,omitempty"`
}

// Record is a log record with its stack trace, without the collector's prefix.
// It may stand for several repeats, of which it shows the first.
type Record struct {
	Line   int          `json:"line"`
	Time   layout.Stamp `json:"time,omitzero"`
	Rough  bool         `json:"time_of_earlier_line,omitempty"`
	Stream string       `json:"stream,omitempty"`
	Text   string       `json:"text"`

	Repeats int          `json:"repeats,omitempty"` // after the first
	Last    layout.Stamp `json:"last,omitzero"`
	Varied  bool         `json:"varied,omitempty"` // the repeats differ in numbers or ids

	// While the log is being reduced:
	digest uint64 // of the exact message
	buffer []byte // behind Text, and written again once the record has folded into another
}

// Activity sums up the lines of one shape on one thread, as evidence.Activity does.
type Activity struct {
	Line   int          `json:"line"`
	Sample string       `json:"sample"`
	Stream string       `json:"stream,omitempty"`
	Thread string       `json:"thread,omitempty"`
	Shape  string       `json:"shape"`
	From   layout.Stamp `json:"from,omitzero"`
	To     layout.Stamp `json:"to,omitzero"`
	Lines  int          `json:"lines"`

	Stated    evidence.Histogram `json:"stated,omitzero"`
	Records   int64              `json:"records,omitempty"`
	Gaps      evidence.Histogram `json:"gaps,omitzero"`
	Identical int                `json:"identical,omitempty"`

	FirstOffset   evidence.Maybe[int64]              `json:"first_offset,omitzero"`
	LastOffset    evidence.Maybe[int64]              `json:"last_offset,omitzero"`
	LastPartition evidence.Maybe[evidence.Partition] `json:"last_partition,omitzero"`

	digest uint64 // of the last line's message, while the log is being reduced
}

// Excerpt is a run of lines: a thread dump, a GC pause, librdkafka's statistics, or what surrounds an eviction.
type Excerpt struct {
	Line   int          `json:"line"`
	Time   layout.Stamp `json:"time,omitzero"`
	Rough  bool         `json:"time_of_earlier_line,omitempty"`
	Stream string       `json:"stream,omitempty"`
	Text   string       `json:"text"`
}
