package evidence

import (
	"math"
	"strconv"
	"strings"
)

// stencil is a row's line with holes where its numbers stood, and so is the same in every sample. Filling it
// gives the line back, byte for byte. A number that is spelled another way, such as "1,500", stays in the text.
type stencil struct {
	// text has what stands before each hole, and then the rest.
	text  [rowNumbers + 1]string
	holes [rowNumbers]hole
	count uint8 // of holes
}

type hole struct {
	number uint8 // which of the row's
	width  uint8 // that spaces pad the number to
}

func stencilOf(line string, row *Row) (s stencil) {
	if line == "" {
		return s
	}
	type found struct{ number, from, to int }
	var inOrder [rowNumbers]found
	from := 0
	for number, value := range row.numbers() {
		if !row.known[number] {
			continue
		}
		var buffer [20]byte
		digits := string(strconv.AppendInt(buffer[:0], value, 10))
		// Most tools print the numbers in the row's order. Others' must not overlap those that were found.
		at, place := indexCell(line, digits, from), int(s.count)
		if at < 0 && place > 0 {
			at, place = indexCell(line[:inOrder[0].from], digits, 0), 0
		}
		if at >= 0 {
			copy(inOrder[place+1:], inOrder[place:])
			inOrder[place] = found{number, at, at + len(digits)}
			from, s.count = max(from, at+len(digits)), s.count+1
		}
	}
	from = 0
	for i, f := range inOrder[:s.count] {
		s.text[i], s.holes[i].number, from = line[from:f.from], uint8(f.number), f.to
		// The last space stays, as it does when a number outgrows its column.
		for from+1 < len(line) && line[from] == ' ' && line[from+1] == ' ' && from-f.from < math.MaxUint8 {
			from++
			s.holes[i].width = uint8(from - f.from)
		}
	}
	s.text[s.count] = line[from:]
	return s
}

// indexCell finds digits that are no part of a name or of another number, or returns -1.
func indexCell(line, digits string, from int) int {
	for {
		at := strings.Index(line[from:], digits)
		if at < 0 {
			return -1
		}
		at += from
		if from = at + len(digits); (at == 0 || separatesCells(line[at-1])) && (from == len(line) || separatesCells(line[from])) {
			return at
		}
	}
}

func separatesCells(b byte) bool {
	return b == ' ' || b == '\t' || b == ',' || b == ';' || b == '|' || b == '"'
}

func (s stencil) fill(row *Row) string {
	const usualLine = 256
	line := make([]byte, 0, usualLine)
	for i, h := range s.holes[:s.count] {
		line = append(line, s.text[i]...)
		end := len(line) + int(h.width)
		line = strconv.AppendInt(line, row.numbers()[h.number], 10)
		for len(line) < end {
			line = append(line, ' ')
		}
	}
	return string(append(line, s.text[s.count]...))
}

// BeforeNumbers is the row's line up to its three numbers, if they are cells in a row with only spaces between them. Else it is empty.
func (r *Row) BeforeNumbers() string {
	s := r.rest.place.Value().text
	inOrder := s.count == rowNumbers && s.holes[0].number == committedNumber && s.holes[1].number == highWatermarkNumber
	if !inOrder || s.text[1] != " " || s.text[2] != " " {
		return ""
	}
	return s.text[0]
}

// Again reads a line that is the row's own but for its numbers, several times as fast as a row is made anew.
func (r *Row) Again(line string, lineNumber int) (again Row, ok bool) {
	const mostDigits = 18 // that can't overflow
	again, again.line = *r, int32(lineNumber)
	numbers := r.numbers()
	s := r.rest.place.Value().text
	for i, h := range s.holes[:s.count] {
		if line, ok = strings.CutPrefix(line, s.text[i]); !ok {
			return again, false
		}
		end, value := 0, int64(0)
		for ; end < len(line) && '0' <= line[end] && line[end] <= '9'; end++ {
			value = value*10 + int64(line[end]-'0')
		}
		if end == 0 || end > mostDigits || end > 1 && line[0] == '0' {
			return again, false
		}
		for ; end < int(h.width); end++ {
			if end == len(line) || line[end] != ' ' {
				return again, false
			}
		}
		numbers[h.number], line = value, line[end:]
	}
	again.setNumbers(numbers)
	return again, line == s.text[s.count]
}
