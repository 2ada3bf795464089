package webpage

import (
	"html/template"
	"io"
	"regexp"
	"strings"

	"github.com/lagmortem/lagmortem/report/internal/page"
)

// article is a group's report, with its sections already set so that they can be listed above them.
type article struct {
	page.Group
	Covered  bool // people's title stands above it
	Contents []heading
	Sections template.HTML
}

type heading struct{ ID, Title string }

// sectionStart can match only the templates' own markup, as all other text is escaped.
var sectionStart = regexp.MustCompile(`<section>\s*<h2>([A-Za-z ]+)</h2>`)

// fewSections is how many sections are found as quickly without a table of contents.
const fewSections = 2

func write(w io.Writer, p page.Page) error {
	articles := make([]article, len(p.Groups.Items))
	for i, g := range p.Groups.Items {
		var sections strings.Builder
		if err := templates.ExecuteTemplate(&sections, "sections.html", g); err != nil {
			return err
		}
		a := article{Group: g, Covered: p.Cover != nil}
		a.Sections = template.HTML(sectionStart.ReplaceAllStringFunc(sections.String(), func(start string) string {
			title := sectionStart.FindStringSubmatch(start)[1]
			id := g.ID + "-" + strings.ReplaceAll(strings.ToLower(title), " ", "-")
			a.Contents = append(a.Contents, heading{id, title})
			return `<section id="` + id + `"><h2>` + title + "</h2>"
		}))
		if p.Sources.Any() {
			a.Contents = append(a.Contents, heading{"sources", "Sources"})
		}
		if len(a.Contents) <= fewSections {
			a.Contents = nil
		}
		articles[i] = a
	}
	return templates.ExecuteTemplate(w, "page.html", struct {
		page.Page
		Articles []article
	}{p, articles})
}
