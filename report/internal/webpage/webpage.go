// Package webpage sets a diagnosis as one self-contained HTML page.
package webpage

import (
	"embed"
	"fmt"
	"html/template"
	"regexp"
	"strings"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/report/internal/chart"
	"github.com/lagmortem/lagmortem/report/internal/page"
)

const maxBytes = 3_000_000

// lengths are tried in order until one fits.
var lengths = []page.Limits{
	{
		Groups: 10, Overview: 1000, Findings: 20, Claims: 12, Quotes: 4, Lines: 40, Charts: 10,
		Figures: 12, Moments: 60, Markers: 40, Rows: 100, Items: 40, Text: 4000, Name: 300, Names: 200,
	},
	{
		Groups: 4, Overview: 500, Findings: 10, Claims: 8, Quotes: 2, Lines: 20, Charts: 8,
		Figures: 12, Moments: 40, Markers: 20, Rows: 40, Items: 30, Text: 1500, Name: 200, Names: 200,
	},
	{
		Groups: 1, Overview: 100, Findings: 6, Claims: 5, Quotes: 1, Lines: 10, Charts: 6,
		Figures: 10, Moments: 20, Markers: 10, Rows: 20, Items: 16, Text: 600, Name: 120, Names: 180,
	},
}

var (
	//go:embed *.html
	templateFiles embed.FS
	//go:embed report.css
	styles string

	templates = template.Must(template.New("").Funcs(template.FuncMap{
		"styles":   func() template.CSS { return template.CSS(chart.CSS() + styles) },
		"policy":   policy,
		"script":   func() template.JS { return template.JS(script) },
		"figure":   figureOf,
		"noteID":   noteID,
		"fold":     fold,
		"unbroken": unbroken,
	}).ParseFS(templateFiles, "*.html"))
)

// Render gives the page.
func Render(d *diagnosis.Diagnosis) (string, error) {
	var document strings.Builder
	for _, limits := range lengths {
		document.Reset()
		if err := write(&document, page.New(d, limits)); err != nil {
			return "", fmt.Errorf("setting the HTML report: %w", err)
		}
		if document.Len() < maxBytes {
			break
		}
	}
	return document.String(), nil
}

var quantity = regexp.MustCompile(`\d[\d,.]* (ms|s|min|h|[kMG]?B/s)\b`)

// unbroken keeps each number on one line with its unit. A no-break space would defeat a search for it.
func unbroken(text string) template.HTML {
	return template.HTML(quantity.ReplaceAllString(template.HTMLEscapeString(text), `<span class="quantity">$0</span>`))
}

// folded is a table whose later rows open on a click.
type folded struct{ Shown, Rest page.Table }

func fold(t page.Table) folded {
	const shown, worthFolding = 8, 13
	if len(t.Items) < worthFolding {
		return folded{Shown: t}
	}
	f := folded{t, t}
	f.Shown.Items, f.Rest.Items = t.Items[:shown], t.Items[shown:]
	return f
}
