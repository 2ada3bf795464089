package grouptable

import (
	"regexp"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/cells"
)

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
	found, ok := l.fill(match[1:])
	if len(l.columns) > 1 && l.columns[0] == colGroup && l.columns[1] == colMember {
		found.mendGroup()
	}
	return found, ok
}

// mendGroup moves the later words of a group's name out of the member's id. That
// starts with the client's id, or else is one word.
func (r *row) mendGroup() {
	member, prefix := r[colMember], r[colClient]+"-"
	if strings.HasPrefix(member, prefix) {
		return
	}
	end := strings.Index(member, " "+prefix)
	if end < 0 {
		end = strings.LastIndexByte(member, ' ')
	}
	if end >= 0 {
		r[colGroup], r[colMember] = r[colGroup]+" "+strings.TrimSpace(member[:end]), member[end+1:]
	}
}

func (l *layout) pattern() *regexp.Regexp {
	pattern := "^"
	for _, c := range l.columns {
		shape, optional := l.shape(c)
		pattern += `(?:\s+(` + shape + `))` + optional
	}
	if l.openEnded {
		pattern += `(?:\s.*?)??`
	}
	return regexp.MustCompile(pattern + "$")
}

// shape is the pattern of a column's values, and the quantifier that lets it be blank.
func (l *layout) shape(c column) (pattern, optional string) {
	const (
		words     = `\S.*?`
		hostShape = `\S*/\S+|\d+(?:\.\d+){3}(?::\d+)?|[\[0-9a-fA-F]*:[0-9a-fA-F:.\]%]+|-`
		numeric   = `-?\d[\d,.']*|-|unknown|none`
	)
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
	case colOwner, colClient, colAssignment, colTargetAssignment:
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
