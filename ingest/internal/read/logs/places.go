package logs

import (
	"cmp"
	"encoding/binary"
	"slices"
	"sort"
	"strings"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/message"
)

// Places lead from the lines of a log that was taken out of an export back to the lines of that file.
type Places []Place

// Place is a run of a log's lines that are evenly spaced in the file.
type Place struct {
	Line   int `json:"line"`
	Lines  int `json:"lines"`
	InFile int `json:"line_in_file"` // of the first
	Step   int `json:"step,omitempty"`
}

// PlaceList collects the places of all lines. Where many pods log at once there are millions, so they are packed.
type PlaceList struct {
	packed []byte // of each run that has ended: its lines, its step, and how far away in the file the next one starts
	first  int    // line in the file
	last   Place
}

// Add says where in the file the log's next line is.
func (l *PlaceList) Add(inFile int) {
	last := &l.last
	if last.Lines == 1 {
		last.Step = inFile - last.InFile
	}
	switch {
	case last.Lines == 0:
		l.first, *last = inFile, Place{Line: 1, Lines: 1, InFile: inFile}
	case last.InFile+last.Lines*last.Step == inFile:
		last.Lines++
	default:
		for _, number := range [...]int{last.Lines, last.Step, inFile - last.InFile} {
			l.packed = binary.AppendVarint(l.packed, int64(number))
		}
		*last = Place{Line: last.Line + last.Lines, Lines: 1, InFile: inFile}
	}
}

// over unpacks the last run, and those that have a line of some span.
func (l *PlaceList) over(spans []lineSpan) (places Places) {
	if l.last.Lines == 0 {
		return nil
	}
	slices.SortFunc(spans, func(a, b lineSpan) int { return cmp.Compare(a.first, b.first) })
	rest := l.packed
	next := func() int {
		number, size := binary.Varint(rest)
		rest = rest[size:]
		return int(number)
	}
	run, reach := Place{Line: 1, InFile: l.first}, 1
	for len(rest) > 0 {
		run.Lines, run.Step = next(), next()
		for ; len(spans) > 0 && spans[0].first < run.Line+run.Lines; spans = spans[1:] {
			reach = max(reach, spans[0].last)
		}
		if run.Line <= reach {
			places = append(places, run)
		}
		run = Place{Line: run.Line + run.Lines, InFile: run.InFile + next()}
	}
	return append(places, l.last)
}

// around is the index of the last run that starts at or before a line.
func (p Places) around(line int) int {
	return max(sort.Search(len(p), func(i int) bool { return p[i].Line > line })-1, 0)
}

// InFile is the line of the file that holds a line of the log. Line 0 stands for none.
func (p Places) InFile(line int) int {
	if len(p) == 0 || line <= 0 {
		return line
	}
	run := p[p.around(line)]
	return run.InFile + max(min(line-run.Line, run.Lines-1), 0)*run.Step
}

// PlaceIn records that the log was taken out of an export.
func (r *Reduced) PlaceIn(all *PlaceList) {
	noted := []*int{&r.Totals.FirstBadLine, &r.Totals.AmbiguousLine, &r.Totals.UnitlessLine}
	spans := r.quotedLines()
	for _, line := range noted {
		spans = append(spans, lineSpan{*line, *line})
	}
	r.Places = all.over(spans)
	for _, line := range noted {
		*line = r.Places.InFile(*line)
	}
	r.dropUnusedPlaces()
}

type lineSpan struct{ first, last int }

func (r *Reduced) quotedLines() (spans []lineSpan) {
	use := func(line int, text string) { spans = append(spans, lineSpan{line, line + strings.Count(text, "\n")}) }
	for _, record := range r.Records {
		if message.IsConfigDump(record.Text) { // each setting is quoted by its own line
			use(record.Line, record.Text)
		}
		use(record.Line, "")
	}
	for i := range r.Activities {
		use(r.Activities[i].Line, "")
	}
	for _, excerpt := range slices.Concat(r.Context, r.Dumps, r.GC, r.Statistics) {
		use(excerpt.Line, excerpt.Text)
	}
	return spans
}

func (r *Reduced) dropUnusedPlaces() {
	if len(r.Places) == 0 {
		return
	}
	var used Places
	for _, span := range r.quotedLines() {
		used = append(used, r.Places[r.Places.around(span.first):r.Places.around(span.last)+1]...)
	}
	slices.SortFunc(used, func(a, b Place) int { return cmp.Compare(a.Line, b.Line) })
	r.Places = slices.Compact(used)
}
