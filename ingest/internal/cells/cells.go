// Package cells splits table rows and reads numbers, as tools print them and as
// spreadsheets, wikis and chat save them again.
package cells

import (
	"encoding/csv"
	"strings"
)

// Blanks is the separator of a table that is aligned with spaces.
const Blanks = ' '

var plainer = [][2]string{{"\u00a0", " "}, {"\u202f", " "}, {"\u3000", " "}, {"\u200b", ""}, {"\ufeff", ""}, {"│", "|"}, {"┃", "|"}}

// Lines splits text into lines, with plain spaces and bars for the typographic ones.
func Lines(text string) []string {
	// Unlike a Replacer, this copies nothing where there is nothing to replace.
	for _, pair := range plainer {
		text = strings.ReplaceAll(text, pair[0], pair[1])
	}
	return strings.Split(text, "\n")
}

// Separator says what divides the names in a header line.
func Separator(header string) rune {
	for _, separator := range "|;,\t" {
		if strings.ContainsRune(strings.TrimSpace(header), separator) {
			return separator
		}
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

// Decoration reports whether a line is blank, an empty row, a rule or a code fence.
func Decoration(line string) bool {
	return strings.Trim(line, " \t,;|:+=-`\"─━┌┐└┘├┤┬┴┼") == "" || strings.HasPrefix(strings.TrimSpace(line), "```")
}
