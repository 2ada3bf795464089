package grouptable

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/cells"
)

type column int

const (
	colOther column = iota
	colGroup
	colTopic
	colPartition
	colCommitted
	colEnd
	colLogStart
	colLag
	colEpoch // and other numbers that are of no use
	colMember
	colOwner
	colInstance
	colHost
	colClient
	colPartitionCount
	colAssignment
	colTargetAssignment
	colCoordinator
	colAssignor
	colState
	colMemberCount
	colError
	colTime
	columnKinds
)

// columnNames holds every tool's names, in capitals and without punctuation.
var columnNames = map[string]column{
	"GROUP": colGroup, "GROUPID": colGroup, "CONSUMERGROUP": colGroup,
	"TOPIC": colTopic, "PARTITION": colPartition, "PID": colPartition,
	"CURRENTOFFSET": colCommitted, "OFFSET": colCommitted, "CONSUMEROFFSET": colCommitted,
	"LOGENDOFFSET": colEnd, "LOGSIZE": colEnd, "NEWESTOFFSET": colEnd,
	"LOGSTARTOFFSET": colLogStart, "OLDESTOFFSET": colLogStart, "LAG": colLag,
	"LEADEREPOCH": colEpoch, "CURRENTEPOCH": colEpoch, "TARGETEPOCH": colEpoch,
	"GROUPEPOCH": colEpoch, "TARGETASSIGNMENTEPOCH": colEpoch, "LEAD": colEpoch, "BROKER": colEpoch,
	"CONSUMERID": colMember, "MEMBERID": colMember, "OWNER": colOwner,
	"GROUPINSTANCEID": colInstance, "INSTANCEID": colInstance,
	"HOST": colHost, "CLIENTHOST": colHost, "CLIENTID": colClient,
	"PARTITIONS": colPartitionCount, "ASSIGNMENT": colAssignment, "CURRENTASSIGNMENT": colAssignment,
	"ASSIGNEDPARTITIONS": colAssignment, "TARGETASSIGNMENT": colTargetAssignment,
	"COORDINATORID": colCoordinator, "COORDINATOR": colCoordinator,
	"ASSIGNMENTSTRATEGY": colAssignor, "STATE": colState, "MEMBERS": colMemberCount,
	"ERROR": colError, "UPGRADED": colOther, "TYPE": colOther,
	"TIME": colTime, "TIMESTAMP": colTime, "DATE": colTime, "DATETIME": colTime,
}

type view int

const (
	offsetsView view = iota + 1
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
	loose       *regexp.Regexp // built at its first use
}

func (l *layout) has(c column) bool { return slices.Contains(l.columns, c) }

// These spare long lines of other text from being read as a header.
const longestHeader, mostColumns = 2000, 30

// parseHeader returns nil if the line is no header of a group table.
func parseHeader(line string) *layout {
	if len(line) > longestHeader || strings.ContainsAny(line, "0123456789") {
		return nil
	}
	header := &layout{separator: cells.Separator(line)}
	names := cells.Split(line, header.separator)
	if header.separator == '\t' && slices.ContainsFunc(names, isPadding) {
		header.separator, names = cells.Blanks, strings.Fields(line)
	}
	for len(names) > 0 && names[len(names)-1] == "" {
		names = names[:len(names)-1]
	}
	if len(names) > mostColumns {
		return nil
	}
	unknown := 0
	for len(names) > 0 {
		found, words := leadingColumn(names, header.separator == cells.Blanks)
		if words == 0 {
			words = 1
			unknown++
		}
		header.blankOwners = header.blankOwners || canonical(strings.Join(names[:words], "")) == "MEMBERID"
		header.columns, names = append(header.columns, found), names[words:]
	}
	if header.view = header.findView(); header.view == 0 || unknown*3 > len(header.columns) || header.view == stateView && unknown > 0 {
		return nil
	}
	return header
}

// isPadding tells tabs that only align from tabs that separate.
func isPadding(name string) bool {
	_, known := columnNames[canonical(name)]
	return name == "" || !known && strings.Contains(name, " ")
}

// leadingColumn finds the name at the start of words, which in a table aligned
// with spaces may be several words long: "LOG END OFFSET".
func leadingColumn(words []string, spaced bool) (found column, length int) {
	if spaced {
		length = min(3, len(words))
	} else {
		length = 1
	}
	for ; length > 0; length-- {
		if found, known := columnNames[canonical(strings.Join(words[:length], ""))]; known {
			return found, length
		}
	}
	return colOther, 0
}

func canonical(name string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(" -_#()*.", r) {
			return -1
		}
		return r
	}, strings.ToUpper(name))
}

func (l *layout) findView() view {
	switch {
	case l.has(colPartition) && (l.has(colLag) && (l.has(colTopic) || l.has(colCommitted)) || l.has(colCommitted) && l.has(colEnd)):
		return offsetsView
	case (l.has(colMember) || l.has(colClient)) && (l.has(colPartitionCount) || l.has(colAssignment)):
		return membersView
	case l.has(colState) && (l.has(colGroup) || l.has(colMemberCount)):
		return stateView
	}
	return 0
}

// headerAt reads the header that starts at lines[0], and says how many lines it
// was wrapped over.
func headerAt(lines []string) (*layout, int) {
	text := lines[0]
	if first := strings.TrimLeft(text, " \t|*\"#,;"); first == "" || !strings.ContainsRune("GTPCBMDHgtpcbmdh", rune(first[0])) {
		return nil, 0
	}
	header, length := parseHeader(text), 1
	for i := 1; i < len(lines) && i <= mostWraps && len(text) < longestHeader; i++ {
		if cells.Decoration(lines[i]) && strings.TrimSpace(lines[i]) != "-" || strings.ContainsAny(lines[i], "0123456789") || parseHeader(lines[i]) != nil {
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
