package envelope

import (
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
	return func(source *window, notes *notes, take func(row) error) error {
		firstLine := source.line
		reader := csv.NewReader(source)
		reader.Comma, reader.LazyQuotes, reader.FieldsPerRecord = separator, true, -1
		header, err := reader.Read()
		if err != nil {
			return err
		}
		columnOf := map[name]int{}
		for i, column := range header {
			columnOf[columnName(column)] = i
		}
		lineOf := func(field name) int {
			line, _ := reader.FieldPos(columnOf[field])
			return firstLine + line - 1
		}
		for {
			record, err := reader.Read()
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			source.use(reader.InputOffset())
			switch {
			case isPadding(strings.Join(record, "")), slices.Equal(record, header):
			case len(record) < len(header) || strings.TrimSpace(strings.Join(record[len(header):], "")) != "":
				line, _ := reader.FieldPos(0)
				notes.misfits.add(firstLine + line - 1)
			default:
				if err := take(row{fields: byColumn(header, record), lineOf: lineOf, spread: true}); err != nil {
					return err
				}
			}
		}
	}
}

func byColumn(header, record []string) object {
	const missing = "-" // as Kibana writes it
	values := make(object, len(header))
	for i, column := range header {
		if record[i] == missing {
			continue
		}
		values[column] = record[i]
		if strings.Contains(record[i], "{") && slices.Contains(wrappers, nameOf(column)) {
			values[column], _ = objectIn(record[i])
		}
	}
	return values
}
