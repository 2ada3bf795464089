package grouptable

import (
	"math"
	"regexp"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/cells"
	"github.com/lagmortem/lagmortem/ingest/internal/read/kafkaterm"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// row is one line's cells, by the kind of their column.
type row [columnKinds]string

func (r *row) text(c column) string {
	if cell := r[c]; cell != "-" && (c == colGroup || c == colTopic || !cells.Missing(cell)) {
		return cell
	}
	return ""
}

func (r *row) number(c column) evidence.Maybe[int64] {
	if cells.Missing(r[c]) {
		return evidence.Maybe[int64]{}
	}
	value, known := cells.Int(r[c])
	return evidence.Maybe[int64]{Value: value, Known: known}
}

// offset is a number that some tools print as -1 where there is none.
func (r *row) offset(c column) evidence.Maybe[int64] {
	if value := r.number(c); value.Value >= 0 {
		return value
	}
	return evidence.Maybe[int64]{}
}

// Kafka 0.10.2 to 1.0 print nothing between a long member id and the host.
var gluedHost = regexp.MustCompile(`(-[0-9a-f]{12})(\S*/\S)`)

// usualColumns is room for the cells of any row of Kafka's own tool.
const usualColumns = 12

// exact reads a line that has one cell for each column.
func (l *layout) exact(line string) (row, bool) {
	if l.separator != cells.Blanks {
		values := cells.Split(line, l.separator)
		for len(values) > len(l.columns) && values[len(values)-1] == "" {
			values = values[:len(values)-1]
		}
		if found, ok := l.fill(values); ok {
			return found, true
		}
	}
	if l.separator != cells.Blanks && l.separator != '\t' {
		return row{}, false
	}
	values := cells.AppendWords(make([]string, 0, usualColumns), line)
	if len(values) == len(l.columns)-1 && l.has(colHost) {
		values = strings.Fields(gluedHost.ReplaceAllString(line, "$1 $2"))
	}
	if l.openEnded && !l.has(colAssignment) { // which has spaces of its own
		values = values[:min(len(values), len(l.columns))]
	}
	found, ok := l.fill(values)
	return found, ok && !l.mayHaveShifted(&found, line)
}

// mayHaveShifted reports whether words that spilled from one cell could have made up the count.
func (l *layout) mayHaveShifted(found *row, line string) bool {
	if l.has(colCoordinator) { // "kafka-1:9092 (1)"
		return true
	}
	isHost := found[colHost] == "-" || strings.ContainsAny(found[colHost], "/.:")
	return l.has(colHost) && !l.blankOwners && !isHost && strings.Contains(line, "/")
}

// fill files values under their columns, and refuses those of the wrong type.
func (l *layout) fill(values []string) (found row, ok bool) {
	if len(values) != len(l.columns) {
		return found, false
	}
	for i, c := range l.columns {
		found[c] = values[i]
		if !fits(c, values[i]) {
			return row{}, false
		}
	}
	switch l.view {
	case offsetsView:
		if l.has(colTopic) && found.text(colTopic) == "" {
			idleMember := cells.Missing(found[colPartition]) && found.text(colMember) != ""
			return found, idleMember
		}
		return found, found.number(colPartition).Known
	case membersView:
		return found, found.text(colMember) != "" || found.text(colHost) != ""
	}
	_, known := kafkaterm.State(found[colState])
	return found, known
}

func fits(c column, value string) bool {
	if cells.Missing(value) {
		return true
	}
	switch c {
	case colPartition, colPartitionCount, colMemberCount:
		number, ok := cells.Int(value)
		return ok && number >= 0 && number <= math.MaxInt32
	case colCommitted, colEnd, colLogStart, colLag, colEpoch:
		_, ok := cells.Int(value)
		return ok
	case colHost:
		// The time of day in a date line looks much like an IPv6 address.
		return strings.Count(value, ":") != 2 || strings.Contains(value, "::")
	case colTopic:
		return !strings.ContainsAny(value, " \t/:=")
	}
	return true
}

// addsUp reports whether the lag is the difference of the offsets, if all are given.
func (l *layout) addsUp(r *row) bool {
	committed, end, lag := r.offset(colCommitted), r.offset(colEnd), r.number(colLag)
	return !committed.Known || !end.Known || !lag.Known || lag.Value == end.Value-committed.Value ||
		lag.Value == 0 && end.Value < committed.Value
}
