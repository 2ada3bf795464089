package cells

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	timePrefix  = regexp.MustCompile(`^\[?(\d{4}[-/]\d\d[-/]\d\d[ T]\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[-+]\d\d:?\d\d)?)\]?(?:\s+|$)`)
	quotePrefix = regexp.MustCompile(`^(?:> ?)+`)
)

// TimedLines is Lines for output that may have been pasted into a ticket, or piped
// through something that puts the time before every line. Times is nil unless
// every line has one.
func TimedLines(text string) (lines, times []string) {
	lines = Lines(text)
	for i, line := range lines {
		lines[i] = asPrinted(line)
	}
	var bare []string
	for _, line := range lines {
		prefix, at := "", ""
		if match := timePrefix.FindStringSubmatch(line); match != nil {
			prefix, at = match[0], match[1]
		} else if strings.TrimSpace(line) != "" {
			return lines, nil
		}
		bare, times = append(bare, line[len(prefix):]), append(times, at)
	}
	return bare, times
}

// asPrinted takes off a mail's quote marks, the quotes that a spreadsheet puts
// around a line that it held in one cell, and a remark that points at the line.
func asPrinted(line string) string {
	if strings.HasPrefix(line, ">") {
		line = quotePrefix.ReplaceAllString(line, "")
	}
	if strings.HasPrefix(line, `"`) && strings.HasSuffix(line, `"`) && strings.Count(line, `"`) == 2 {
		line = line[1 : len(line)-1]
	}
	if !strings.Contains(line, "<") && !strings.Contains(line, "←") {
		return line
	}
	for _, arrow := range []string{"<-", "<=", "<<", "←"} {
		// A search that began with the space would stop at all of a table's padding.
		if before, _, found := strings.Cut(line, arrow); found && strings.HasSuffix(before, " ") {
			line = before
		}
	}
	return line
}

var plainCharacters = [][2]string{{"\u00a0", " "}, {"\u202f", " "}, {"\u3000", " "}, {"\u200b", ""}, {"\ufeff", ""}, {"│", "|"}, {"┃", "|"}}

// Lines splits text into lines, with plain spaces and bars for the typographic ones.
func Lines(text string) []string {
	// Unlike a Replacer, this copies nothing where there is nothing to replace.
	for _, pair := range plainCharacters {
		text = strings.ReplaceAll(text, pair[0], pair[1])
	}
	return strings.Split(text, "\n")
}

// Decoration reports whether a line is blank, an empty row, a rule or a code fence.
func Decoration(line string) bool {
	if line != "" && line[0] < utf8.RuneSelf && unicode.IsLetter(rune(line[0])) { // spares most rows the rest
		return false
	}
	return strings.Trim(line, " \t,;|:+=-`\"─━┌┐└┘├┤┬┴┼") == "" || strings.HasPrefix(strings.TrimSpace(line), "```")
}
