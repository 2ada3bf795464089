package logs

import (
	"cmp"
	"slices"
	"sort"
	"strings"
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

// Add says where in the file the log's next line is.
func (p *Places) Add(inFile int) {
	if len(*p) == 0 {
		*p = Places{{Line: 1, Lines: 1, InFile: inFile}}
		return
	}
	last := &(*p)[len(*p)-1]
	if last.Lines == 1 {
		last.Step = inFile - last.InFile
	}
	if last.InFile+last.Lines*last.Step == inFile {
		last.Lines++
		return
	}
	*p = append(*p, Place{Line: last.Line + last.Lines, Lines: 1, InFile: inFile})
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
func (r *Reduced) PlaceIn(places Places) {
	for _, line := range []*int{&r.Totals.FirstBadLine, &r.Totals.AmbiguousLine, &r.Totals.UnitlessLine} {
		*line = places.InFile(*line)
	}
	r.Places = places
	r.dropUnusedPlaces()
}

func (r *Reduced) dropUnusedPlaces() {
	if len(r.Places) == 0 {
		return
	}
	var used Places
	use := func(line int, text string) {
		used = append(used, r.Places[r.Places.around(line):r.Places.around(line+strings.Count(text, "\n"))+1]...)
	}
	for _, record := range r.Records {
		if strings.Contains(record.Text, "Config values") { // each setting is quoted by its own line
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
	slices.SortFunc(used, func(a, b Place) int { return cmp.Compare(a.Line, b.Line) })
	r.Places = slices.Compact(used)
}
