package grouptable

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/cells"
)

type view int

const (
	noView view = iota
	offsetsView
	membersView
	stateView
)

// layout is what a header line says about the rows below it.
type layout struct {
	view      view
	columns   []column
	separator rune
	// blankOwners marks rpk's and kcl's tables, where a row without an owner ends at its lag.
	blankOwners bool
	headerless  bool
	openEnded   bool           // words may follow the last column, as they do in the header
	loose       *regexp.Regexp // built at its first use
}

func (l *layout) has(c column) bool { return slices.Contains(l.columns, c) }

// isPlain reports whether a row is just a word for each column.
func (l *layout) isPlain() bool { return l.separator == cells.Blanks && !l.openEnded && !l.blankOwners }

// These spare long lines of other text from being read as a header.
const longestHeader, mostColumns = 2000, 30

// fewestNoted is how many columns make a line a header, whatever follows them.
const fewestNoted = 5

// parseHeader returns nil if the line is no header of a group table.
func parseHeader(line string) *layout {
	if len(line) > longestHeader || !namesAView(line) {
		return nil
	}
	if !hasDigit(line) {
		if header := layoutOf(splitHeader(line)); header != nil {
			return header
		}
	}
	// Somebody may have typed a note after it.
	if header := layoutOf(cells.HeaderWords(line), cells.Blanks); header != nil && len(header.columns) >= fewestNoted {
		return header
	}
	return nil
}

// namesAView is a quick test for a column that one of the views needs.
func namesAView(line string) bool {
	line = strings.ToUpper(line)
	return slices.ContainsFunc([]string{"PARTITION", "PID", "ASSIGNMENT", "STATE"}, func(name string) bool {
		return strings.Contains(line, name)
	})
}

func hasDigit(line string) bool { return strings.ContainsAny(line, "0123456789") }

func splitHeader(line string) (names []string, separator rune) {
	separator = cells.Separator(line)
	names = cells.Split(line, separator)
	if separator == '\t' && slices.ContainsFunc(names, isPadding) {
		return strings.Fields(line), cells.Blanks
	}
	for len(names) > 0 && names[len(names)-1] == "" {
		names = names[:len(names)-1]
	}
	return names, separator
}

// layoutOf returns nil unless the names make up a view, and at least two thirds of them are known.
func layoutOf(names []string, separator rune) *layout {
	if len(names) > mostColumns {
		return nil
	}
	header, spaced := &layout{separator: separator}, separator == cells.Blanks
	unknown, trailing := 0, 0
	for len(names) > 0 {
		found, words := leadingColumn(names, spaced)
		if words == 0 {
			words, unknown, trailing = 1, unknown+1, trailing+1
		} else {
			trailing = 0
		}
		header.blankOwners = header.blankOwners || canonical(strings.Join(names[:words], "")) == "MEMBERID"
		header.columns, names = append(header.columns, found), names[words:]
	}
	// Unknown words at the end are a note or columns, so a row may or may not have cells for them.
	if kept := len(header.columns) - trailing; spaced && trailing > 0 && kept-(unknown-trailing) >= fewestNoted {
		header.columns, header.openEnded, unknown = header.columns[:kept], true, unknown-trailing
	}
	header.view = header.findView()
	if header.view == noView || unknown*3 > len(header.columns) || header.view == stateView && unknown > 0 {
		return nil
	}
	return header
}

// isPadding tells tabs that only align from tabs that separate.
func isPadding(name string) bool {
	_, known := columnNames[canonical(name)]
	return name == "" || !known && strings.Contains(name, " ")
}

func (l *layout) findView() view {
	statesLag := l.has(colLag) && (l.has(colTopic) || l.has(colCommitted))
	impliesLag := l.has(colCommitted) && l.has(colEnd)
	switch {
	case l.has(colPartition) && (statesLag || impliesLag):
		return offsetsView
	case (l.has(colMember) || l.has(colClient)) && (l.has(colPartitionCount) || l.has(colAssignment)):
		return membersView
	case l.has(colState) && (l.has(colGroup) || l.has(colMemberCount)):
		return stateView
	}
	return noView
}

// headerAt reads the header that starts at lines[0], and says how many lines it
// was wrapped over.
func headerAt(lines []string) (*layout, int) {
	text := lines[0]
	header, length := parseHeader(text), 1
	if hasDigit(text) || !startsWithColumnName(text) {
		return header, length
	}
	for i := 1; i < len(lines) && i <= mostWraps && len(text) < longestHeader; i++ {
		isRule := cells.Decoration(lines[i]) && strings.TrimSpace(lines[i]) != "-" // a lone dash may be a name's
		if isRule || hasDigit(lines[i]) || parseHeader(lines[i]) != nil {
			break
		}
		// A terminal cuts inside a word, and a mail program between words.
		if spaced := text + " " + lines[i]; onlyColumnNames(spaced) {
			text = spaced
		} else {
			text += lines[i]
		}
		if joined := parseHeader(text); joined != nil && onlyColumnNames(text) {
			header, length = joined, i+1
		}
	}
	return header, length
}

func startsWithColumnName(text string) bool {
	words := strings.Fields(strings.ReplaceAll(text, ",", " "))
	_, length := leadingColumn(words, true)
	return length > 0
}

// onlyColumnNames reports whether every word is part of a column's name.
func onlyColumnNames(text string) bool {
	words := strings.Fields(strings.ReplaceAll(text, ",", " "))
	for len(words) > 0 {
		_, length := leadingColumn(words, true)
		if length == 0 {
			return false
		}
		words = words[length:]
	}
	return true
}
