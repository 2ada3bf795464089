package page

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/human"
)

// Sources says what was read.
type Sources struct {
	Count    int
	Kinds    string       // "log (3), thread-dump (2)"
	Warnings List[string] // the gravest first
	Table    Table
}

func (b builder) sources(d *diagnosis.Diagnosis) Sources {
	table := Table{Columns: []Column{
		{Name: "Source", Code: true}, {Name: "Kind"}, {Name: "Host", Code: true}, {Name: "What was read"}, {Name: "Covers"},
	}}
	table.List = cut(d.Sources, max(b.Rows, b.Items), "source", func(s diagnosis.Source) []string {
		covers := window(s.Window)
		if s.TimeFrom != "" {
			covers = strings.TrimSpace(covers + " (" + b.name(s.TimeFrom) + ")")
		}
		return []string{b.name(s.File), b.name(s.Kind), b.name(s.Host), b.text(understood(s)), covers}
	})
	return Sources{
		Count:    len(d.Sources),
		Kinds:    b.text(countKinds(d.Sources)),
		Warnings: cut(b.warnings(d), b.Items, "warning", b.text),
		Table:    table.withoutEmptyColumns(),
	}
}

func understood(s diagnosis.Source) string {
	if s.Failed {
		return cmp.Or(s.Summary, "nothing")
	}
	read := cmp.Or(s.Summary, human.Count(s.Records, "record"))
	if s.BadLines > 0 {
		read += "; " + human.Count(s.BadLines, "line") + " not understood"
	}
	return read
}

func countKinds(sources []diagnosis.Source) string {
	var kinds []string
	counts := map[string]int{}
	for _, s := range sources {
		kind := s.Kind
		if s.Failed {
			kind = "failed"
		}
		if counts[kind]++; counts[kind] == 1 {
			kinds = append(kinds, kind)
		}
	}
	for i, kind := range kinds {
		if counts[kind] > 1 {
			kinds[i] += " (" + human.Number(counts[kind]) + ")"
		}
	}
	return strings.Join(kinds, ", ")
}

// warnings puts those of failed sources first, then those of the evidence as a whole.
func (b builder) warnings(d *diagnosis.Diagnosis) []string {
	return slices.Concat(b.sourceWarnings(d.Sources, true), d.Warnings, b.sourceWarnings(d.Sources, false))
}

// sourceWarnings gives a warning that several sources share once.
func (b builder) sourceWarnings(sources []diagnosis.Source, failed bool) []string {
	var texts []string
	files := map[string][]string{}
	for _, s := range sources {
		if s.Failed != failed {
			continue
		}
		for _, text := range s.Warnings {
			if files[text] = append(files[text], s.File); len(files[text]) == 1 {
				texts = append(texts, text)
			}
		}
	}
	for i, text := range texts {
		texts[i] = b.names(slices.Compact(files[text])) + ": " + text
	}
	return texts
}
