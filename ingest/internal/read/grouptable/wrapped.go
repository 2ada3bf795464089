package grouptable

import (
	"regexp"
	"slices"
	"strings"
)

// mostWraps is how many further lines a wrapped header or row may take.
const mostWraps = 4

// unwrap joins a row's first line to the pieces below it, with or without a
// space at each break, until it has a cell for each column.
func (l *layout) unwrap(line string, pieces []string) (found row, text string, used int) {
	candidates := []string{line}
	for i, piece := range pieces {
		var longer []string
		for _, start := range candidates {
			longer = append(longer, start+" "+piece, start+piece)
		}
		candidates = longer
		var complete []string
		for _, candidate := range candidates {
			if joined, ok := l.exact(candidate); ok && l.addsUp(&joined) {
				complete = append(complete, candidate)
			}
		}
		if len(complete) == 0 {
			continue
		}
		// Of several ways to join, the right one has a member id that starts with the client id.
		text = complete[max(0, slices.IndexFunc(complete, l.idsAgree))]
		found, _ = l.exact(text)
		return found, text, i + 1
	}
	return row{}, "", 0
}

func (l *layout) idsAgree(line string) bool {
	found, _ := l.exact(line)
	return strings.HasPrefix(found[colMember], found[colClient]+"-")
}

// pieces returns the lines from index on that could continue a wrapped row.
func (r *reader) pieces(index int) []string {
	end := index
	for ; end < len(r.lines) && end < index+mostWraps; end++ {
		line := r.lines[end]
		_, isRow := r.header.approximate(line)
		_, isNotice := parseNotice(line)
		if isRow || isNotice || strings.TrimSpace(line) == "" || parseHeader(line) != nil || startsRow.MatchString(line) {
			break
		}
	}
	return r.lines[index:end]
}

// startsRow matches a topic followed by a partition and its offsets.
var startsRow = regexp.MustCompile(`[A-Za-z]\S*\s+\d+\s+(?:\d+|-)\s+\d`)
