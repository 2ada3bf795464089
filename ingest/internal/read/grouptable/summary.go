package grouptable

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/cells"
	"github.com/lagmortem/lagmortem/ingest/internal/read/kafkaterm"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// rpk and kcl print a block of keys and values above each group's table.
var summaryLine = regexp.MustCompile(`^\s*(GROUP|COORDINATOR(?:-NODE|-PARTITION)?|STATE|BALANCER|MEMBERS|TOTAL-LAG|ERROR)(?:\s+(.*?))?\s*$`)

func startsSummary(lines []string) bool {
	if !strings.HasPrefix(strings.TrimSpace(lines[0]), "GROUP") {
		return false
	}
	below := lines[1:min(3, len(lines))]
	if !slices.ContainsFunc(below, func(line string) bool { return strings.Contains(line, "COORDINATOR") }) {
		return false
	}
	for _, line := range below {
		if next := summaryLine.FindStringSubmatch(line); next != nil {
			return strings.HasPrefix(next[1], "COORDINATOR") && !strings.Contains(line, "STATE") && summaryLine.MatchString(lines[0])
		}
	}
	return false
}

func (r *reader) readSummary(start int) int {
	snapshot := evidence.Snapshot{Origin: r.tables.part.Origin(start, r.lines[start])}
	index := start
	for ; index < len(r.lines); index++ {
		if cells.Decoration(r.lines[index]) {
			continue
		}
		match := summaryLine.FindStringSubmatch(r.lines[index])
		if match == nil || match[1] == "GROUP" && index > start {
			break
		}
		switch value := match[2]; match[1] {
		case "GROUP":
			snapshot.Group = value
		case "STATE":
			snapshot.State, _ = kafkaterm.State(value)
		case "BALANCER":
			snapshot.Assignor = value
		case "MEMBERS":
			count, known := cells.Int(value)
			snapshot.MemberCount = evidence.Maybe[int]{Value: int(count), Known: known}
		case "ERROR":
			r.failure = value
		}
	}
	r.tables.addSummary(snapshot)
	return index - start
}
