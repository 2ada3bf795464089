package envelope

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/cells"
)

func detectCSV(e *Export, head string) bool {
	const longestHeader = 32 << 10
	header, rows, _ := strings.Cut(head, "\n")
	separator := cells.Separator(header)
	if len(header) > longestHeader || separator == cells.Blanks || separator == '|' {
		return false
	}
	columns := cells.Split(header, separator)
	has := func(among ...[]name) bool {
		wanted := slices.Concat(among...)
		return slices.ContainsFunc(columns, func(column string) bool { return slices.Contains(wanted, columnName(column)) })
	}
	if isPadding(rows) && has(timeFields) && has(messageFields, names("_raw", "line", "content")) {
		e.refusal = errNoEntries
		return true
	}
	if !has(timeFields, podFields, messageFields, names("_raw")) || !e.trial(csvDecoder(byte(separator)), head) {
		return false
	}
	e.platform = platformOf(e.sample[0])
	return e.chooseColumn(columns)
}

func csvDecoder(separator byte) decoder {
	return func(source *window, values *builder, notes *notes, take func(row) error) error {
		records := recordReader{lineReader: newLineReader(source), separator: separator, texts: &arena{}}
		if err := records.read(); err != nil {
			return err
		}
		t := newTable(slices.Clone(records.cells))
		for records.texts = &values.texts; ; {
			if err := records.read(); errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			switch record := records.cells; {
			case isBlank(record), slices.Equal(record, t.header):
			case !t.fits(record):
				notes.misfits.add(records.firstLine)
			default:
				next := row{fields: t.byColumn(record, values), line: records.firstLine, spread: true}
				if records.number > records.firstLine {
					next.linesBefore = t.linesBefore(record)
				}
				if err := take(next); err != nil {
					return err
				}
			}
		}
	}
}

func isBlank(record []string) bool {
	return !slices.ContainsFunc(record, func(cell string) bool { return !isPadding(cell) })
}

// table is what a header says of all rows.
type table struct {
	header   []string
	wraps    []bool // the column may hold an object
	columnOf map[name]int
}

func newTable(header []string) *table {
	t := &table{header: header, columnOf: map[name]int{}}
	for i, column := range header {
		t.columnOf[columnName(column)] = i
		t.wraps = append(t.wraps, slices.Contains(wrappers, nameOf(column)))
	}
	return t
}

// fits allows the empty cells that a spreadsheet adds at the end.
func (t *table) fits(record []string) bool {
	extra := len(record) - len(t.header)
	return extra == 0 || extra > 0 && strings.TrimSpace(strings.Join(record[len(t.header):], "")) == ""
}

func (t *table) byColumn(record []string, values *builder) object {
	const missing = "-" // as Kibana writes it
	members := values.allot(len(t.header))
	for i, column := range t.header {
		if record[i] == missing {
			continue
		}
		members = members[:len(members)+1]
		member := &members[len(members)-1]
		member.key, member.kind, member.text, member.inner = column, aString, record[i], nil
		if t.wraps[i] && strings.Contains(record[i], "{") {
			member.inner, _ = values.objectIn(record[i])
			member.kind, member.text = anObject, ""
		}
	}
	return members
}

func (t *table) linesBefore(record []string) func(name) int {
	record = slices.Clone(record)
	return func(field name) int { return strings.Count(strings.Join(record[:t.columnOf[field]], ""), "\n") }
}
