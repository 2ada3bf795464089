package redact

import (
	"regexp"
	"strings"
)

// shortestEncoded is under the 64 letters of a PEM line, and well over the 22 of Kafka's ids.
const shortestEncoded = 60

var (
	// With the short last line, where the lines were joined.
	encodedRun = regexp.MustCompile(`[A-Za-z\d+/]{60,}(?:(?: |(?:\\+[rn])+)[A-Za-z\d+/]{60,})*` +
		`(?:(?:\\+[rn])+[A-Za-z\d+/]+| [A-Za-z\d+/]+(?:=| -----END))?=*`)
	lastEncoded = regexp.MustCompile(`(?:^|[\s"])((?:[A-Za-z\d+/]{4})*[A-Za-z\d+/]{2}[A-Za-z\d+/=]{2})(?:\\n)?[ "\\,]*$`)
)

// removeEncoded finds a key whose BEGIN line is missing, as when a log was cut or filtered. Any other long base64 goes too.
func (r *Redactor) removeEncoded(lines []string) {
	line := lines[0]
	lines[0] = r.removeSpans(line, encoded, encodedRun.FindAllStringIndex(line, -1), func(start, end int) bool {
		return looksRandom(line[start:end])
	})
	if lines[0] == line || len(lines) < 2 || !strings.HasSuffix(strings.TrimRight(lines[0], ` "\n,`), mark) {
		return
	}
	// The short line that ends it stands in the same column.
	column := strings.LastIndex(lines[0], mark)
	if last := lastEncoded.FindStringSubmatchIndex(lines[1]); last != nil && last[2] == column && last[3]-last[2] < shortestEncoded {
		lines[1] = lines[1][:last[2]] + mark + lines[1][last[3]:]
	}
}

// looksRandom tells base64 from a long class name, a path and a hash.
func looksRandom(text string) bool {
	upper, lower := 0, 0
	for _, b := range []byte(text) {
		if isUpper(b) {
			upper++
		} else if b >= 'a' {
			lower++
		}
	}
	const fewestUpper, fewestLower = 4, 10 // one in so many; each is two in five on average
	return upper*fewestUpper >= len(text) && lower*fewestLower >= len(text)
}
