package threaddump

import (
	"encoding/json"
	"html"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/cells"
)

// cleanLines returns a dump's lines as the JVM printed them, but trimmed. Each
// keeps its number.
func cleanLines(text string) []string {
	lines := unprefixed(unescapedLines(text))
	for i := 1; i < len(lines); i++ {
		if joint, wrapped := continues(lines[i-1], lines[i]); wrapped {
			lines[i-1], lines[i] = lines[i-1]+joint+lines[i], "..."
		}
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
	return "", strings.HasPrefix(line, "at ") && !strings.Contains(line, ")") && !strings.HasPrefix(next, "at ") && strings.HasSuffix(next, ")")
}

// unprefixed trims lines in place, and takes off what a log shipper or a quoting
// mail program put in front of a dump's lines. A banner or a header shows how
// many words that is.
func unprefixed(lines []string) []string {
	words := 0
	for i, line := range lines {
		line = strings.TrimSpace(fromDocker(line))
		lines[i] = line
		if count, shown := prefixWords(line); shown {
			if count != words && i > 0 && words == 0 {
				lines[i-1] = dropWords(lines[i-1], count) // the dump's time
			}
			words = count
		}
		if words > 0 {
			lines[i] = dropWords(line, words)
		}
	}
	return lines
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
