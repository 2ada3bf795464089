package laghistory

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/cells"
	"github.com/lagmortem/lagmortem/ingest/internal/read/format"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/zone"
)

// CSV reads a Grafana panel's data: a column for each series, or a row for each point.
var CSV = format.Format{Name: "Grafana CSV", Kind: evidence.KindLagHistory, Detect: detectCSV, Parse: parseCSV}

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
	stated, statesZone := zone.Parse(timeColumn.FindStringSubmatch(header.names[header.time])[1]) // "Time (UTC)"
	if statesZone {
		r.clock.Zone = stated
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
	r.result.AssumedZone = r.clock.AssumedZone && !statesZone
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
		switch row := rowOf(c.labels.metric()); {
		case !rounded:
		case row.quantity == committed || row.quantity == highWatermark: // they stand still for long, which would read as a stall
			r.result.Warn("rounded offsets were not used; export with Formatted data off")
			continue
		case row.quantity.countsPeriods() || row.measure.IsCounter():
			r.leaveOut(c.labels.metric(), "they are rounded; export with Formatted data off")
			continue
		default:
			r.result.Warn("its values are rounded; export with Formatted data off")
		}
		all = append(all, c.series)
	}
	if guessSubjects(all) {
		r.result.Warn("each column was taken to be the lag of a group of that name")
	}
	for _, s := range all {
		r.add(s)
	}
}
