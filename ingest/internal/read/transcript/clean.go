package transcript

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// Colours and cursor moves, window titles, and the two- and three-byte escapes.
var escape = regexp.MustCompile(`\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[()].|[ -~]?)`)

// Clean returns text as a terminal showed it: valid UTF-8 with LF line ends
// and no escapes. Every line keeps its number.
func Clean(text string) string {
	if !utf8.ValidString(text) {
		text = strings.ToValidUTF8(text, "\ufffd")
	}
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	// Files that were joined end to end have a byte-order mark at each seam.
	text = strings.ReplaceAll(text, "\ufeff", "")
	text = strings.ReplaceAll(text, "\r\n", "\n")
	if !containsOneOf(text, "\r", "\x1b", "\b") {
		return text
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = cleanLine(line)
	}
	return strings.Join(lines, "\n")
}

func cleanLine(line string) string {
	if strings.Contains(line, "\x1b") {
		line = escape.ReplaceAllString(line, "")
	}
	line = strings.TrimRight(line, "\r")
	line = line[strings.LastIndexByte(line, '\r')+1:]
	if !strings.Contains(line, "\b") {
		return line
	}
	var shown []rune
	for _, r := range line {
		if r != '\b' {
			shown = append(shown, r)
		} else if len(shown) > 0 {
			shown = shown[:len(shown)-1]
		}
	}
	return string(shown)
}
