package grouptable

import (
	"slices"
	"strings"
	"sync"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// knownRows spares most rows of a loop's tables their parsing: they are an earlier table's with other numbers.
// It changes no result, so it may outlive its part.
type knownRows struct {
	columns []column
	// wordsBefore is the number of cells before the committed offset, or 0 if the layout's rows can't be known again.
	wordsBefore int
	byStart     map[string]*knownRow // by their text up to the committed offset
	last        *knownRow
}

type knownRow struct {
	evidence.Row
	group string
	next  *knownRow // that came after it last time
}

func newKnownRows() *knownRows { return &knownRows{byStart: map[string]*knownRow{}} }

var spareKnownRows = sync.Pool{New: func() any { return newKnownRows() }}

// use forgets the rows of another layout. Only that of Kafka's own tool is worth knowing.
func (k *knownRows) use(header *layout) {
	if !slices.Equal(k.columns, header.columns) {
		k.columns = header.columns
		k.last = nil
		clear(k.byStart)
	}
	k.wordsBefore = 0
	if header.isPlain() && slices.ContainsFunc(kafkasColumns, func(own []column) bool { return slices.Equal(own, header.columns) }) {
		k.wordsBefore = slices.Index(header.columns, colCommitted)
	}
}

// kafkasColumns are those of kafka-consumer-groups --describe, without and with --verbose.
var kafkasColumns = [][]column{
	{colGroup, colTopic, colPartition, colCommitted, colEnd, colLag, colMember, colHost, colClient},
	{colGroup, colTopic, colPartition, colEpoch, colCommitted, colEnd, colLag, colMember, colHost, colClient},
}

// start returns a line up to its committed offset.
func (k *knownRows) start(line string) string {
	end := 0
	for range k.wordsBefore {
		for end < len(line) && line[end] != ' ' {
			end++
		}
		for end < len(line) && line[end] == ' ' {
			end++
		}
	}
	return line[:end]
}

// learn takes a row whose line had a word for each column. Without a group's cell, its meaning would depend on the command.
func (k *knownRows) learn(values *row, read evidence.Row) {
	if group := values.text(colGroup); k.wordsBefore > 0 && group != "" {
		if start := read.BeforeNumbers(); len(strings.Fields(start)) == k.wordsBefore {
			k.byStart[start] = &knownRow{Row: read, group: strings.Clone(group)}
		}
	}
}

func (k *knownRows) find(line string, number int) (read evidence.Row, group string, found bool) {
	if k.wordsBefore == 0 {
		return read, "", false
	}
	line = strings.TrimSpace(line)
	if k.last != nil && k.last.next != nil {
		if read, found = k.last.next.Again(line, number); found {
			k.last = k.last.next
			return read, k.last.group, true
		}
	}
	known := k.byStart[k.start(line)]
	if known == nil {
		return read, "", false
	}
	if k.last != nil {
		k.last.next = known
	}
	k.last = known
	read, found = known.Again(line, number)
	return read, known.group, found
}
