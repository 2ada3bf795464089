// Package cells splits table rows and reads numbers, as tools print them and as
// spreadsheets, wikis and chat save them again.
package cells

import (
	"encoding/csv"
	"regexp"
	"strings"
)

// Blanks is the separator of a table that is aligned with spaces.
const Blanks = ' '

// Separator says what divides the names in a header line.
func Separator(header string) rune {
	for _, separator := range "|;,\t" {
		if strings.ContainsRune(strings.TrimSpace(header), separator) {
			return separator
		}
	}
	return Blanks
}

// AlignedSeparator is Separator for a table with no empty cells, whose tabs may only pad.
func AlignedSeparator(header string) rune {
	if separator := Separator(header); separator != '\t' {
		return separator
	}
	return Blanks
}

// Split cuts a row into trimmed cells.
func Split(line string, separator rune) []string {
	var row []string
	switch {
	case separator == Blanks:
		return strings.Fields(line)
	case separator == '|':
		// Jira doubles the bars of a header; Markdown escapes those inside a cell.
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "||") && strings.HasSuffix(line, "||") {
			line = strings.ReplaceAll(line, "||", "|")
		}
		line = strings.TrimSuffix(strings.TrimPrefix(strings.ReplaceAll(line, `\|`, "\x00"), "|"), "|")
		for cell := range strings.SplitSeq(line, "|") {
			row = append(row, strings.Trim(strings.ReplaceAll(cell, "\x00", "|"), " \t*`"))
		}
		return row
	case strings.Contains(line, `"`):
		reader := csv.NewReader(strings.NewReader(line))
		reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = separator, true, separator != '\t'
		row, _ = reader.Read() // with lazy quotes, only an empty line fails
	default:
		row = strings.Split(line, string(separator))
	}
	for i := range row {
		row[i] = strings.TrimSpace(row[i])
	}
	return row
}

// AppendWords is strings.Fields for a caller that has room for the words, and millions of rows.
func AppendWords(words []string, line string) []string {
	for i := 0; i < len(line); {
		for i < len(line) && line[i] == ' ' {
			i++
		}
		start := i
		for i < len(line) && '!' <= line[i] && line[i] <= '~' {
			i++
		}
		if i < len(line) && line[i] != ' ' {
			return append(words, strings.Fields(line[start:])...)
		}
		if i > start {
			words = append(words, line[start:i])
		}
	}
	return words
}

var plainWord = regexp.MustCompile(`^[#(]?[A-Za-z][\w.()-]*`)

// HeaderWords returns the words of a header that is aligned with spaces, up to
// the first character that no column's name has, which starts a note.
func HeaderWords(line string) []string {
	var words []string
	for word := range strings.FieldsSeq(line) {
		plain := plainWord.FindString(word)
		if plain != "" {
			words = append(words, plain)
		}
		if plain != word {
			break
		}
	}
	return words
}
