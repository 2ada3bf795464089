package laghistory

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/cells"
)

var (
	timeColumn = regexp.MustCompile(`(?i)^(?:_?time|timestamp|date|date ?time|时间)(?:\s*\((.*)\))?$`)
	// An export of log lines has a time column too.
	textColumn = regexp.MustCompile(`(?i)^(?:line|message|msg|level|log|body|content|_raw)$`)
)

// sheet is what a header says about the columns.
type sheet struct {
	separator rune
	names     []string
	time      int
	labels    map[int]string // columns that say which series a row is of
}

func parseSheet(line string) *sheet {
	lower := strings.ToLower(line)
	if !strings.Contains(lower, "time") && !strings.Contains(lower, "date") && !strings.Contains(lower, "时间") {
		return nil
	}
	for _, separator := range ",;\t|" {
		s := &sheet{separator: separator, names: cells.Split(line, separator), labels: map[int]string{}}
		s.time = slices.IndexFunc(s.names, timeColumn.MatchString)
		if s.time < 0 || len(s.names) < 2 || slices.ContainsFunc(s.names, textColumn.MatchString) {
			continue
		}
		for i, name := range s.names {
			if label := labelOfColumn(name); label != "" {
				s.labels[i] = label
			}
		}
		return s
	}
	return nil
}

func labelOfColumn(name string) string {
	name = strings.ReplaceAll(strings.ToLower(name), " ", "_")
	others := []string{
		nameLabel, "consumer_id", "client_id", "member_host", "job", "instance", "cluster", "cluster_name",
		"namespace", "pod", "container", "pool", "reason",
	}
	switch {
	case name == "series" || name == "metric":
		return legendLabel
	case slices.Contains(subjectLabels, name), slices.Contains(others, name):
		return name
	}
	return ""
}

// findSheet returns the header, which a title or a "sep=" line may come before.
func findSheet(lines []string) (*sheet, int) {
	const furthest = 20
	for index, line := range lines[:min(len(lines), furthest)] {
		if s := parseSheet(line); s != nil {
			return s, index
		}
	}
	return nil, 0
}

func (s *sheet) hasAmount(line string) bool {
	for i, cell := range cells.Split(line, s.separator) {
		if s.labels[i] == "" && i != s.time && amount.MatchString(cell) {
			return true
		}
	}
	return false
}
