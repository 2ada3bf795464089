package envelope

import (
	"bufio"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/cells"
)

func detectCSV(e *Export, head string) bool {
	const longestHeader = 32 << 10
	header, _, _ := strings.Cut(head, "\n")
	separator := cells.Separator(header)
	if len(header) > longestHeader || separator == cells.Blanks || separator == '|' {
		return false
	}
	columns := cells.Split(header, separator)
	isKnown := func(column string) bool {
		n := columnName(column)
		return slices.Contains(timeFields, n) || slices.Contains(podFields, n) || slices.Contains(messageFields, n) || n == "raw"
	}
	if !slices.ContainsFunc(columns, isKnown) || !e.trial(csvDecoder(separator), head) {
		return false
	}
	e.platform = platformOf(e.sample[0])
	return e.chooseColumn(columns)
}

func csvDecoder(separator rune) decoder {
	return func(source *window, values *builder, notes *notes, take func(row) error) error {
		firstLine := source.line
		source.counted = true
		reader := csv.NewReader(bufio.NewReaderSize(source, 2*largestRead))
		reader.Comma, reader.LazyQuotes, reader.FieldsPerRecord = separator, true, -1
		header, err := reader.Read()
		if err != nil {
			return err
		}
		reader.ReuseRecord = true
		t := newTable(header)
		for {
			record, err := reader.Read()
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			line, _ := reader.FieldPos(0)
			last, _ := reader.FieldPos(len(record) - 1)
			source.pass(reader.InputOffset(), firstLine+last+strings.Count(record[len(record)-1], "\n"))
			switch {
			case !slices.ContainsFunc(record, func(cell string) bool { return !isPadding(cell) }), slices.Equal(record, header):
			case len(record) < len(header) || strings.TrimSpace(strings.Join(record[len(header):], "")) != "":
				notes.misfits.add(firstLine + line - 1)
			default:
				next := row{fields: t.byColumn(record, values), line: firstLine + line - 1, spread: true}
				if last > line {
					next.linesBefore = t.linesBefore(slices.Clone(record))
				}
				if err := take(next); err != nil {
					return err
				}
			}
		}
	}
}

// table is what a header says of all rows.
type table struct {
	header   []string
	wraps    []bool // the column may hold an object
	columnOf map[name]int
	cells    object
}

func newTable(header []string) *table {
	t := &table{header: header, columnOf: map[name]int{}}
	for i, column := range header {
		t.columnOf[columnName(column)] = i
		t.wraps = append(t.wraps, slices.Contains(wrappers, nameOf(column)))
	}
	return t
}

func (t *table) byColumn(record []string, values *builder) object {
	const missing = "-" // as Kibana writes it
	t.cells = t.cells[:0]
	for i, column := range t.header {
		switch {
		case record[i] == missing:
		case t.wraps[i] && strings.Contains(record[i], "{"):
			inner, _ := values.objectIn(record[i])
			t.cells = append(t.cells, value{key: column, kind: anObject, inner: inner})
		default:
			t.cells = append(t.cells, textValue(column, record[i]))
		}
	}
	return values.keep(t.cells)
}

func (t *table) linesBefore(record []string) func(name) int {
	return func(field name) int { return strings.Count(strings.Join(record[:t.columnOf[field]], ""), "\n") }
}
