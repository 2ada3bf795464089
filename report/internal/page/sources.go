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

// Any reports whether there is anything to say.
func (s Sources) Any() bool { return s.Count > 0 || len(s.Warnings.Items) > 0 }

func (b builder) sources(d *diagnosis.Diagnosis) Sources {
	table := Table{Columns: []Column{
		{Name: "Source", Code: true}, {Name: "Kind"}, {Name: "Host", Code: true}, {Name: "What was read"}, {Name: "Covers"},
	}}
	all := slices.Clone(d.BaselineSources)
	for i := range all {
		all[i].File += ofBaseline
	}
	all = append(all, d.Sources...)
	table.List = cut(all, max(b.Rows, b.Items), "source", func(s diagnosis.Source) []string {
		covers := b.window(s.Window)
		if s.TimeFrom != "" {
			covers = strings.TrimSpace(covers + " (" + b.name(b.localized(s.TimeFrom)) + ")")
		}
		return []string{b.name(s.File), b.name(s.Kind), b.name(s.Host), b.text(understood(s)), covers}
	})
	return Sources{
		Count:    len(all),
		Kinds:    b.text(countKinds(all)),
		Warnings: cut(b.warnings(all, d.Warnings), b.Items, "warning", b.text),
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
func (b builder) warnings(sources []diagnosis.Source, general []string) []string {
	return slices.Concat(b.sourceWarnings(sources, true), general, b.sourceWarnings(sources, false))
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
