package redact

import (
	"regexp"
	"slices"
	"strings"
)

// These functions remove secrets that start on lines[0] and may run on below it.

func (r *Redactor) removeKeyBlock(lines []string) {
	start := keyStartPattern.FindStringIndex(lines[0])
	if start == nil || keyEndPattern.MatchString(lines[0]) {
		return
	}
	r.Counts[privateKey]++
	lines[0] = lines[0][:start[0]] + mark
	for i := 1; i < len(lines); i++ {
		if end := keyEndPattern.FindStringIndex(lines[i]); end != nil {
			lines[i] = lines[i][end[1]:]
			return
		}
		// Each line of a key in a log may carry a prefix, which ends in a space.
		last := lines[i][strings.LastIndexByte(lines[i], ' ')+1:]
		if !keyBody.MatchString(lines[i]) && (len(last) < shortestPrefixedBody || !keyBody.MatchString(last)) && !endsKeyBlock(lines[i+1:]) {
			return
		}
		lines[i] = ""
	}
}

const shortestPrefixedBody = 40

func endsKeyBlock(lines []string) bool { return len(lines) > 0 && keyEndPattern.MatchString(lines[0]) }

func (r *Redactor) removeSetting(lines []string) {
	if len(lines) > 1 && secretName.MatchString(lines[0]) {
		r.removeValue(lines[1:], nameValue)
	}
	r.removeValue(lines, setting)
	r.removeValue(lines, spacedSetting)
}

// removeValue takes a pattern whose groups are all before the value, a JAAS key, and the value.
func (r *Redactor) removeValue(lines []string, pattern *regexp.Regexp) {
	match := pattern.FindStringSubmatch(lines[0])
	if match == nil {
		return
	}
	before, kind, value := match[1], namedSecret, strings.TrimSpace(match[3])
	if match[2] != "" {
		kind = jaas
	}
	below := continuation(lines, before, value)
	if len(below) == 0 && (harmless.MatchString(value) || cleanedList.MatchString(value)) {
		return
	}
	r.Counts[kind]++
	clear(below)
	switch {
	case strings.HasPrefix(value, `"`) && strings.HasSuffix(value, `",`):
		lines[0] = before + `"` + mark + `",`
	case strings.HasPrefix(value, `"`):
		lines[0] = before + `"` + mark + `"`
	case strings.HasSuffix(before, ":"):
		lines[0] = before + " " + mark
	default:
		lines[0] = before + mark
	}
}

// continuation returns the lines that a value runs on to: after a backslash in
// a properties file, or by a deeper indent in YAML.
func continuation(lines []string, before, value string) []string {
	end := 1
	if strings.HasSuffix(value, `\`) {
		for end < len(lines) && strings.HasSuffix(strings.TrimSpace(lines[end-1]), `\`) {
			end++
		}
		return lines[1:end]
	}
	isJSON := value == "{" || value == "["
	if strings.HasSuffix(strings.TrimSpace(before), ":") && !isJSON {
		keyColumn := len(lines[0]) - len(strings.TrimLeft(lines[0], " -"))
		for end < len(lines) && len(lines[end])-len(strings.TrimLeft(lines[end], " ")) > keyColumn {
			end++
		}
	}
	return lines[1:end]
}

// removeJAASOptions cleans a login module whose options stand on lines of their own, up to a semicolon.
func (r *Redactor) removeJAASOptions(lines []string) {
	const mostOptions = 20
	start := jaasStart.FindStringIndex(lines[0])
	if start == nil {
		return
	}
	lines[0] = lines[0][:start[0]] + r.removeGroups(lines[0][start[0]:], jaasOption, jaas)
	for i := 1; i < min(len(lines), mostOptions) && jaasOption.MatchString(lines[i]); i++ {
		last := strings.HasSuffix(strings.TrimSpace(lines[i]), ";")
		lines[i] = r.removeGroups(lines[i], jaasOption, jaas)
		if last {
			return
		}
	}
}

var (
	cleanedList = regexp.MustCompile(`^\[(?:[\s,"']|` + mark + `)*\]?,?$`)
	listStart   = regexp.MustCompile(`(?i)` + secretKey + separator + `\[`)
	// An item in quotes, which may be escaped, a bare one, or what ends a list of such items.
	listItem = regexp.MustCompile(`\\+"(.*?)\\+"|"((?:[^"\\]|\\.)*)"|'([^']*)'|\\+[nrt]|([^\s,"'\\\[\]{}]+)|[\[\]{}]`)
	// An item on a line of its own, perhaps after a log's prefix.
	itemLine = regexp.MustCompile(`^(?:.*?\s)??("(?:[^"\\]|\\.)*"(?:\s*,\s*"(?:[^"\\]|\\.)*")*|'[^']*')\s*(?:,|\][\s,}]*)?$`)
)

// removeList cleans every item of a list under a secret's name, on one line or on many.
func (r *Redactor) removeList(lines []string) {
	if !strings.Contains(lines[0], "[") {
		return
	}
	open, starts := false, listStart.FindAllStringIndex(lines[0], -1)
	for i, start := range slices.Backward(starts) {
		if !isKafkasOwn(lines[0], start[0]) && !strings.HasPrefix(lines[0][start[1]:], "hidden]") {
			items, closed := r.removeItems(lines[0][start[1]:])
			lines[0], open = lines[0][:start[1]]+items, open || !closed && i == len(starts)-1
		}
	}
	for i := 1; open && i < len(lines); i++ {
		item := itemLine.FindStringSubmatchIndex(lines[i])
		if item == nil {
			return
		}
		items, closed := r.removeItems(lines[i][item[2]:])
		lines[i], open = lines[i][:item[2]]+items, !closed
	}
}

func (r *Redactor) removeItems(text string) (cleaned string, closed bool) {
	var items [][]int
	for _, match := range listItem.FindAllStringSubmatchIndex(text, -1) {
		if closed = strings.Contains("[]{}", text[match[0]:match[1]]); closed {
			break
		}
		for group := range slices.Chunk(match[2:], 2) {
			if group[0] >= 0 {
				items = append(items, group)
			}
		}
	}
	return r.removeSpans(text, namedSecret, items, func(start, end int) bool { return !harmless.MatchString(text[start:end]) }), closed
}
