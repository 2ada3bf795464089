package envelope

import (
	"errors"
	"io"
	"strings"
)

// recordReader cuts CSV as encoding/csv does with LazyQuotes, which a test holds it to. That package allocates for
// each record, which is a gigabyte of garbage for a large export.
type recordReader struct {
	*lineReader
	separator byte
	texts     *arena

	cells     []string
	firstLine int
	unquoted  []byte
}

// read fills in the next record's cells and first line.
func (r *recordReader) read() (err error) {
	var line string
	for line == "" {
		if line, err = r.next(); err != nil {
			return err
		}
		line = trimLineEnd(line)
	}
	r.cells, r.firstLine, line = r.cells[:0], r.number, r.texts.keep(line)
	for {
		var cell string
		if strings.HasPrefix(line, `"`) {
			if cell, line, err = r.cutQuoted(line[1:]); err != nil {
				return err
			}
		} else if end := strings.IndexByte(line, r.separator); end >= 0 {
			cell, line = line[:end], line[end:]
		} else {
			cell, line = line, ""
		}
		if r.cells = append(r.cells, cell); line == "" {
			r.pass()
			return nil
		}
		line = line[1:]
	}
}

// cutQuoted reads a cell from after its opening quote. The rest of its last line is empty or starts with the separator.
func (r *recordReader) cutQuoted(line string) (cell, rest string, err error) {
	r.unquoted = r.unquoted[:0]
	for {
		before, after, found := strings.Cut(line, `"`)
		switch closes := found && (after == "" || after[0] == r.separator); {
		case closes && len(r.unquoted) == 0:
			return before, after, nil
		case closes:
			r.unquoted = append(r.unquoted, before...)
			return r.texts.keep(view(r.unquoted)), after, nil
		case found: // it is doubled, or stands alone where it should have been
			r.unquoted, line = append(append(r.unquoted, before...), '"'), strings.TrimPrefix(after, `"`)
			continue
		}
		r.unquoted = append(r.unquoted, line...)
		if line, err = r.next(); errors.Is(err, io.EOF) {
			return r.texts.keep(view(r.unquoted)), "", nil
		} else if err != nil {
			return "", "", err
		}
		r.unquoted, line = append(r.unquoted, '\n'), r.texts.keep(trimLineEnd(line))
	}
}

// trimLineEnd takes off one line end. A further CR is part of the cell.
func trimLineEnd(line string) string { return strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r") }
