package laghistory

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/cells"
	"github.com/lagmortem/lagmortem/ingest/internal/format"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// CSV reads a Grafana panel's data: a column for each series, or a row for each point.
var CSV = format.Format{Name: "Grafana CSV", Kind: evidence.KindLagHistory, Detect: detectCSV, Parse: parseCSV}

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
	if lower := strings.ToLower(line); !strings.Contains(lower, "time") && !strings.Contains(lower, "date") && !strings.Contains(lower, "时间") {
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
	others := []string{nameLabel, "consumer_id", "client_id", "member_host", "job", "instance", "cluster", "cluster_name", "namespace", "pod"}
	switch {
	case name == "series" || name == "metric":
		return legendLabel
	case slices.Contains(slices.Concat(groupLabels, topicLabels, partitionLabels, others), name):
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

func detectCSV(text string) bool {
	lines := cells.Lines(text)
	s, start := findSheet(lines)
	if s == nil {
		return false
	}
	rows := slices.DeleteFunc(lines[start+1:], cells.Decoration)
	// With thousands of series, the header alone fills the head.
	return len(rows) == 0 || slices.ContainsFunc(rows, s.hasAmount)
}

func (s *sheet) hasAmount(line string) bool {
	for i, cell := range cells.Split(line, s.separator) {
		if s.labels[i] == "" && i != s.time && amount.MatchString(cell) {
			return true
		}
	}
	return false
}

// column is one series' cells, which can be read only when all are known.
type column struct {
	series
	name  string
	cells []string
}

type csvReader struct {
	*history
	*sheet
	clock   cells.Clock
	columns []*column
	byKey   map[columnKey]*column
}

type columnKey struct {
	position int
	labels   string
}

func parseCSV(part format.Part, into *evidence.Set) (format.Result, error) {
	lines := cells.Lines(part.Text)
	header, start := findSheet(lines)
	if header == nil {
		return format.Result{}, errors.New("a table without a time column")
	}
	r := &csvReader{history: newHistory(part), sheet: header, clock: cells.Clock{Zone: part.Zone}, byKey: map[columnKey]*column{}}
	if zone := timeColumn.FindStringSubmatch(header.names[header.time])[1]; strings.EqualFold(zone, "UTC") {
		r.clock.Zone = time.UTC
	}
	rows := make([][]string, len(lines))
	for index := start + 1; index < len(lines); index++ {
		if !cells.Decoration(lines[index]) && lines[index] != lines[start] {
			if rows[index] = cells.Split(lines[index], header.separator); len(rows[index]) > header.time {
				r.clock.Learn(rows[index][header.time])
			}
		}
	}
	for index, row := range rows {
		if err := r.readRow(index, row); err != nil {
			r.result.Skip(part, index, lines[index], err.Error())
		}
	}
	r.addColumns()
	r.result.AssumedZone = r.clock.AssumedZone
	return r.store(into)
}

func (r *csvReader) readRow(index int, row []string) error {
	if row == nil {
		return nil
	}
	if len(row) < len(r.names) || strings.Join(row[len(r.names):], "") != "" {
		return errors.New("its cells do not match the header's")
	}
	at, err := r.clock.Read(row[r.time])
	if err != nil {
		return err
	}
	var key columnKey
	for position := range r.names {
		if r.labels[position] != "" {
			key.labels += row[position] + "\x00"
		}
	}
	for position, name := range r.names {
		if position == r.time || r.labels[position] != "" || name == "" || cells.Missing(row[position]) {
			continue
		}
		key.position = position
		c := r.column(key, row)
		c.points, c.cells = append(c.points, point{at: at, index: index}), append(c.cells, row[position])
	}
	return nil
}

func (r *csvReader) column(key columnKey, row []string) *column {
	if c := r.byKey[key]; c != nil {
		return c
	}
	found := parseLegend(r.names[key.position])
	for _, position := range slices.Sorted(maps.Keys(r.labels)) {
		if label := r.labels[position]; label == legendLabel {
			maps.Copy(found, parseLegend(row[position]))
		} else {
			found[label] = row[position]
		}
	}
	c := &column{series: series{labels: found}, name: r.names[key.position]}
	r.byKey[key], r.columns = c, append(r.columns, c)
	return c
}

func (r *csvReader) addColumns() {
	var all []series
	for _, c := range r.columns {
		if !slices.ContainsFunc(c.cells, amount.MatchString) {
			r.result.Warn("the column " + format.Excerpt(c.name) + " was not used, as it holds no counts")
			continue
		}
		rounded := r.readAmounts(c)
		// Rounded offsets stand still for a long while, which would read as a stall.
		if measures := quantityOf(c.labels.metric()); rounded && (measures == committed || measures == highWatermark) {
			r.result.Warn("rounded offsets were not used; export with Formatted data off")
			continue
		}
		if rounded {
			r.result.Warn("its values are rounded; export with Formatted data off")
		}
		all = append(all, c.series)
	}
	if guessSubjects(all) {
		r.result.Warn("each column was taken to be the lag of a group of that name")
	}
	for _, s := range all {
		r.addMetric(s)
	}
}
