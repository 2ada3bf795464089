package cells

import (
	"regexp"
	"strings"
)

var (
	timePrefix  = regexp.MustCompile(`^\[?(\d{4}[-/]\d\d[-/]\d\d[ T]\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[-+]\d\d:?\d\d)?)\]?(?:\s+|$)`)
	quotePrefix = regexp.MustCompile(`^(?:> ?)+`)
)

// TimedLines is Lines for output that may have been quoted in a mail, or piped
// through something that puts the time before every line. Times is nil unless
// every line has one.
func TimedLines(text string) (lines, times []string) {
	lines = Lines(text)
	for i, line := range lines {
		if strings.HasPrefix(line, ">") {
			lines[i] = quotePrefix.ReplaceAllString(line, "")
		}
	}
	var bare []string
	for _, line := range lines {
		match := timePrefix.FindStringSubmatch(line)
		if match == nil && strings.TrimSpace(line) != "" {
			return lines, nil
		}
		if match == nil {
			match = []string{"", ""}
		}
		bare, times = append(bare, line[len(match[0]):]), append(times, match[1])
	}
	return bare, times
}
