package grouptable

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/cells"
	"github.com/lagmortem/lagmortem/ingest/internal/kafkaterm"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// row is one line's cells, by the kind of their column.
type row [columnKinds]string

func (r *row) text(c column) string {
	if cell := r[c]; cell != "-" && (c == colGroup || c == colTopic || !cells.Missing(cell)) {
		return cell
	}
	return ""
}

func (r *row) number(c column) evidence.Maybe[int64] {
	if cells.Missing(r[c]) {
		return evidence.Maybe[int64]{}
	}
	value, known := cells.Int(r[c])
	return evidence.Maybe[int64]{Value: value, Known: known}
}

// offset is a number that some tools print as -1 where there is none.
func (r *row) offset(c column) evidence.Maybe[int64] {
	if value := r.number(c); value.Value >= 0 {
		return value
	}
	return evidence.Maybe[int64]{}
}

var (
	// Kafka 0.10.2 to 1.0 print nothing between a long member id and the host.
	gluedHost = regexp.MustCompile(`(-[0-9a-f]{12})(\S*/\S)`)
	hostShape = `\S*/\S+|\d+(?:\.\d+){3}(?::\d+)?|[\[0-9a-fA-F]*:[0-9a-fA-F:.\]%]+|-`
	numeric   = `-?\d[\d,.']*|-|unknown|none`
)

// exact reads a line that has one cell for each column.
func (l *layout) exact(line string) (row, bool) {
	if l.separator != cells.Blanks {
		values := cells.Split(line, l.separator)
		for len(values) > len(l.columns) && values[len(values)-1] == "" {
			values = values[:len(values)-1]
		}
		if found, ok := l.fill(values); ok {
			return found, true
		}
	}
	if l.separator != cells.Blanks && l.separator != '\t' {
		return row{}, false
	}
	values := strings.Fields(line)
	if len(values) == len(l.columns)-1 && l.has(colHost) {
		values = strings.Fields(gluedHost.ReplaceAllString(line, "$1 $2"))
	}
	found, ok := l.fill(values)
	// Words that spilled from other cells can make up the count.
	shifted := l.has(colCoordinator) || l.has(colHost) && !l.blankOwners && found[colHost] != "-" && !strings.ContainsAny(found[colHost], "/.:") && strings.Contains(line, "/")
	return found, ok && !shifted
}

// approximate reads a line with blank cells, or with separators inside its
// cells, by the shapes of its values.
func (l *layout) approximate(line string) (row, bool) {
	if l.separator != cells.Blanks && l.separator != '\t' {
		values := cells.Split(line, l.separator)
		if len(values) == len(l.columns) {
			return row{}, false // its cells are in place, and one of them is wrong
		}
		line = strings.Join(values, " ")
	}
	if l.loose == nil {
		l.loose = l.pattern()
	}
	match := l.loose.FindStringSubmatch(" " + strings.TrimSpace(gluedHost.ReplaceAllString(line, "$1 $2")))
	if match == nil {
		return row{}, false
	}
	return l.fill(match[1:])
}

func (l *layout) pattern() *regexp.Regexp {
	pattern := "^"
	for _, c := range l.columns {
		shape, optional := l.shape(c)
		pattern += `(?:\s+(` + shape + `))` + optional
	}
	return regexp.MustCompile(pattern + "$")
}

// shape is the pattern of a column's values, and the quantifier that lets it be blank.
func (l *layout) shape(c column) (pattern, optional string) {
	const words = `\S.*?`
	if l.blankOwners {
		optional = "?"
	}
	switch c {
	case colGroup:
		return words, ""
	case colTopic:
		return `[\w.-]+`, ""
	case colPartition, colCommitted, colEnd, colLogStart, colLag, colEpoch, colPartitionCount, colMemberCount:
		return numeric, ""
	case colMember:
		// Most ids end in a UUID, which settles where one with spaces stops.
		return `(?:\S.*?)?-[0-9a-f]{12}|` + words, optional
	case colHost:
		return hostShape, optional
	case colOwner, colAssignment, colTargetAssignment:
		return words, "?"
	case colClient:
		return words, "?"
	case colInstance:
		return `\S+`, "??"
	case colCoordinator:
		return `\S+\s+\(-?\d+\)|\S+`, ""
	case colAssignor:
		return `\S+`, "?"
	case colState:
		return `[A-Za-z]+`, ""
	case colError:
		return `[A-Z_]{8,}.*`, "?"
	case colTime:
		return `\d\S*(?: \d\d:\S+)?`, ""
	}
	return `\S+`, ""
}

// fill files values under their columns, and refuses those of the wrong type.
func (l *layout) fill(values []string) (found row, ok bool) {
	if len(values) != len(l.columns) {
		return found, false
	}
	for i, c := range l.columns {
		found[c] = values[i]
		if !fits(c, values[i]) {
			return row{}, false
		}
	}
	switch l.view {
	case offsetsView:
		if l.has(colTopic) && found.text(colTopic) == "" {
			idleMember := cells.Missing(found[colPartition]) && found.text(colMember) != ""
			return found, idleMember
		}
		return found, found.number(colPartition).Known
	case membersView:
		return found, found.text(colMember) != "" || found.text(colHost) != ""
	}
	_, known := kafkaterm.State(found[colState])
	return found, known
}

func fits(c column, value string) bool {
	if cells.Missing(value) {
		return true
	}
	switch c {
	case colPartition, colPartitionCount, colMemberCount:
		number, ok := cells.Int(value)
		return ok && number >= 0 && number <= math.MaxInt32
	case colCommitted, colEnd, colLogStart, colLag, colEpoch:
		_, ok := cells.Int(value)
		return ok
	case colHost:
		// The time of day in a date line looks much like an IPv6 address.
		return strings.Count(value, ":") != 2 || strings.Contains(value, "::")
	case colTopic:
		return !strings.ContainsAny(value, " \t/:=")
	}
	return true
}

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

// addsUp reports whether the lag is the difference of the offsets, if all are given.
func (l *layout) addsUp(r *row) bool {
	committed, end, lag := r.offset(colCommitted), r.offset(colEnd), r.number(colLag)
	return !committed.Known || !end.Known || !lag.Known || lag.Value == end.Value-committed.Value ||
		lag.Value == 0 && end.Value < committed.Value
}

// bareLayouts are the offsets views that can be told apart without a header.
func bareLayouts() []*layout {
	numbers := []column{colPartition, colCommitted, colEnd, colLag}
	withEpoch := []column{colPartition, colEpoch, colCommitted, colEnd, colLag}
	named, unnamed := []column{colGroup, colTopic}, []column{colTopic}
	member := []column{colMember, colHost, colClient}
	bare := func(separator rune, parts ...[]column) *layout {
		return &layout{view: offsetsView, columns: slices.Concat(parts...), separator: separator, headerless: true}
	}
	return []*layout{
		bare(cells.Blanks, named, numbers, member),
		bare(cells.Blanks, named, withEpoch, member),
		bare(cells.Blanks, unnamed, numbers, member),
		bare(cells.Blanks, named, numbers, []column{colOwner}),
		bare(cells.Blanks, unnamed, numbers, []column{colMember}),
		bare(',', named, numbers, []column{colOwner}),
		bare(',', named, numbers, member),
	}
}

// bareRow reads a row that grep has parted from its header. Only arithmetic that
// works out, or the tool's own marks for a missing commit, show that it is one.
func bareRow(layouts []*layout, line string) (*layout, row) {
	for _, l := range layouts {
		found, ok := l.exact(line)
		if !ok || !l.addsUp(&found) || !found.offset(colEnd).Known {
			continue
		}
		owner := found[colMember] + found[colOwner]
		if _, isNumber := cells.Int(owner); !isNumber && found.offset(colCommitted).Known == found.number(colLag).Known {
			return l, found
		}
	}
	return nil, row{}
}
