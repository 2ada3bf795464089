// Package markdown words a diagnosis as a postmortem that pastes into a ticket.
package markdown

import (
	"fmt"
	"net/url"
	"regexp"
	"unicode/utf16"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/report/internal/chart"
	"github.com/lagmortem/lagmortem/report/internal/page"
)

// maxLength leaves a margin under Jira's 32,767, the lowest of the trackers' limits.
const maxLength = 30_000

// lengths are tried in order until one fits. The last fits whatever the diagnosis holds.
var lengths = []page.Limits{
	{
		Groups: 3, Overview: 50, Findings: 10, Claims: 8, Quotes: 2, Lines: 14, Charts: 8,
		Figures: 10, Moments: 30, Rows: 12, Items: 24, Text: 1500, Name: 160, Names: 200,
	},
	{
		Groups: 3, Overview: 40, Findings: 6, Claims: 5, Quotes: 1, Lines: 8, Charts: 6,
		Figures: 10, Moments: 16, Rows: 8, Items: 16, Text: 900, Name: 120, Names: 180,
	},
	{
		Groups: 1, Overview: 40, Findings: 6, Claims: 5, Quotes: 1, Lines: 8, Charts: 6,
		Figures: 10, Moments: 16, Rows: 8, Items: 16, Text: 900, Name: 120, Names: 180,
	},
	{
		Groups: 1, Overview: 20, Findings: 3, Claims: 3, Quotes: 1, Lines: 4, Charts: 4,
		Figures: 8, Moments: 10, Rows: 5, Items: 6, Text: 500, Name: 80, Names: 120,
	},
	{
		Groups: 1, Overview: 10, Findings: 2, Claims: 2, Quotes: 1, Lines: 2, Charts: 2,
		Figures: 4, Moments: 4, Rows: 2, Items: 3, Text: 250, Name: 50, Names: 75,
	},
	{
		Groups: 1, Overview: 3, Findings: 1, Claims: 1, Quotes: 1, Lines: 1, Charts: 1,
		Figures: 2, Moments: 2, Rows: 1, Items: 1, Text: 120, Name: 30, Names: 45,
	},
}

// Picture is a chart, under the name by which the report links to it.
type Picture struct {
	Name string
	PNG  []byte
}

// Render gives the report with its charts in words alone.
func Render(d *diagnosis.Diagnosis) string { return fit(d, "", false).String() }

// RenderWithPictures gives the report and its charts, whose names begin with stem.
func RenderWithPictures(d *diagnosis.Diagnosis, stem string) (string, []Picture, error) {
	report := fit(d, stem, true)
	pictures := make([]Picture, len(report.linked))
	for i, link := range report.linked {
		png, err := link.drawing.PNG()
		if err != nil {
			return "", nil, fmt.Errorf("drawing %s: %w", link.name, err)
		}
		pictures[i] = Picture{link.name, png}
	}
	return report.String(), pictures, nil
}

// report is a document, and the pictures that it links to.
type report struct {
	document
	pictures bool
	stem     string
	linked   []link
}

type link struct {
	name    string
	drawing *chart.Drawing
}

func fit(d *diagnosis.Diagnosis, stem string, pictures bool) *report {
	var r *report
	for _, limits := range lengths {
		r = &report{stem: stem, pictures: pictures}
		r.page(page.New(d, limits))
		// Trackers count as Java does, in UTF-16.
		if len(utf16.Encode([]rune(r.String()))) < maxLength {
			break
		}
	}
	return r
}

func (r *report) chart(c page.Chart) {
	r.block("**" + escape(c.Title) + "**")
	r.paragraph(c.Caption)
	if !r.pictures {
		return
	}
	drawing := chart.New(c.Data, c.Axis, chart.Standalone)
	if drawing == nil {
		return
	}
	name := r.pictureName(c.Data.Name)
	r.linked = append(r.linked, link{name, drawing})
	r.block("![Chart](<" + url.PathEscape(name) + ">)")
	bullets(&r.document, page.List[string]{Items: drawing.Key()}, escape)
	bullets(&r.document, page.List[page.Moment]{Items: c.Noted}, func(m page.Moment) string {
		return escape(fmt.Sprintf("Note %d, %s: %s", m.Note, m.Clock, m.Text))
	})
}

var unfitForFileName = regexp.MustCompile(`[^a-z0-9]+`)

// pictureName numbers a chart whose name is taken, as by another group's.
func (r *report) pictureName(chartName string) string {
	base := fmt.Sprintf("%s-%.40s", r.stem, unfitForFileName.ReplaceAllString(chartName, "-"))
	taken := map[string]bool{}
	for _, earlier := range r.linked {
		taken[earlier.name] = true
	}
	name := base + ".png"
	for n := 2; taken[name]; n++ {
		name = fmt.Sprintf("%s-%d.png", base, n)
	}
	return name
}
