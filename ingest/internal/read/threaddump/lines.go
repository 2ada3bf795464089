package threaddump

import (
	"encoding/json"
	"html"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/cells"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
)

// cleaner gives a dump's lines as the JVM printed them, but trimmed. Each keeps its number.
type cleaner struct {
	lines []string
	// prefixWords is how many words a log shipper or a quoting mail program put in front of each.
	prefixWords int
}

// addLines takes the next whole lines, which may change the last one that it has.
func (c *cleaner) addLines(text string) {
	from := len(c.lines)
	c.lines = append(c.lines, unescapedLines(strings.TrimSuffix(text, "\n"))...)
	for i := from; i < len(c.lines); i++ {
		c.dropPrefix(i)
	}
	for i := max(from, 1); i < len(c.lines); i++ {
		if joint, wrapped := continues(c.lines[i-1], c.lines[i]); wrapped {
			c.lines[i-1], c.lines[i] = c.lines[i-1]+joint+c.lines[i], "..."
		}
	}
}

// filledAbove returns the index of the count-th line above another that is not blank, or 0 if there are fewer.
func (c *cleaner) filledAbove(index, count int) int {
	for index > 0 && count > 0 {
		if index--; c.lines[index] != "" {
			count--
		}
	}
	return index
}

// unwrappedLines returns trimmed lines, without what a log collector or a web page added.
func unwrappedLines(text string) []string {
	var parser layout.Parser
	var line layout.Line
	lines := unescapedLines(text)
	for i, raw := range lines {
		parser.Parse(raw, &line)
		lines[i] = strings.TrimSpace(line.Text)
	}
	return lines
}

// unescapedLines undoes what saving a dump from a web page did to it.
func unescapedLines(text string) []string {
	lines := cells.Lines(text)
	if strings.Contains(text, "&lt;") || strings.Contains(text, "&quot;") || strings.Contains(text, "&#34;") {
		for i, line := range lines {
			lines[i] = html.UnescapeString(line)
		}
	}
	return lines
}

// continues reports whether next is the end of a header or a frame that a mail
// program or a narrow terminal moved down.
func continues(line, next string) (joint string, wrapped bool) {
	switch {
	case line == "" || next == "" || next[0] == '"' || next[0] == '-':
		return "", false
	case line[0] == '"':
		return " ", !strings.Contains(line, "nid=") && strings.Contains(next, "nid=")
	case line == "at":
		return " ", true
	}
	endsFrame := !strings.HasPrefix(next, "at ") && strings.HasSuffix(next, ")")
	return "", endsFrame && strings.HasPrefix(line, "at ") && !strings.Contains(line, ")")
}

// dropPrefix trims a line and takes its prefix off. A banner or a header shows how many words that has.
func (c *cleaner) dropPrefix(index int) {
	line := strings.TrimSpace(fromDocker(c.lines[index]))
	if count, shown := prefixWords(line); shown {
		if index > 0 && c.prefixWords == 0 {
			c.lines[index-1] = dropWords(c.lines[index-1], count) // the dump's time
		}
		c.prefixWords = count
	}
	c.lines[index] = dropWords(line, c.prefixWords)
}

// fromDocker opens a record of Docker's json-file driver.
func fromDocker(line string) string {
	if !strings.HasPrefix(line, `{"log":`) {
		return line
	}
	var record struct{ Log string }
	if json.Unmarshal([]byte(line), &record) != nil {
		return line
	}
	return record.Log
}

func prefixWords(line string) (count int, shown bool) {
	if strings.HasPrefix(line, "at ") {
		return 0, false
	}
	start := strings.Index(line, banner+" ")
	if start < 0 && strings.Contains(line, " tid=0x") {
		start = strings.IndexByte(line, '"')
	}
	if start < 0 || start > 0 && line[start-1] != ' ' && line[start-1] != '\t' {
		return 0, false
	}
	return len(strings.Fields(line[:start])), true
}

func dropWords(line string, count int) string {
	for range count {
		end := strings.IndexAny(line, " \t")
		if end < 0 {
			return ""
		}
		line = strings.TrimLeft(line[end:], " \t")
	}
	return line
}
