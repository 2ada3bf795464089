package markdown

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/report/internal/page"
)

func (r *report) page(p page.Page) {
	r.depth = 1
	if p.Cover != nil {
		r.cover(*p.Cover)
		r.depth = 2
	}
	if p.Headline != "" {
		r.overview(p)
		r.depth = 2
	}
	for _, g := range p.Groups.Items {
		r.verdict(g)
		r.story(g)
		r.timeline(g.Timeline)
		r.findings("Evidence", g.Findings)
		r.recovery(g)
		section(r, page.UnexplainedHeading, g.Unexplained, unexplained)
		r.tuning(g.Tuning)
		r.capacity(g.Capacity)
		section(r, "Ruled out", g.RuledOut, func(f page.Fact) string { return escape(f.Label + " " + f.Text) })
		section(r, "Not checked", g.Missing, check)
		r.actions(g)
		r.owners(g)
		section(r, "Notes", g.Notes, escape)
	}
	r.depth = 1
	if p.Sources.Any() {
		r.heading(1, "Sources")
		r.table(p.Sources.Table)
		bullets(&r.document, p.Sources.Warnings, func(warning string) string { return labelled("Warning", escape(warning)) })
	}
	r.block("_Written by lagmortem. " + escape(p.Zone.Sentence()) + "_")
}

func section[T any](r *report, title string, list page.List[T], item func(T) string) {
	if len(list.Items) > 0 {
		r.heading(1, title)
		bullets(&r.document, list, item)
	}
}

func (r *report) cover(c page.Cover) {
	r.heading(0, c.Title)
	r.facts(c.Facts)
	r.paragraphs(c.Summary)
	if len(c.Impact.Items) > 0 {
		r.heading(1, "Impact")
		r.paragraphs(c.Impact)
	}
}

func (r *report) paragraphs(list page.List[string]) {
	for _, text := range list.Items {
		r.paragraph(text)
	}
	r.aside(list.Omitted)
}

func (r *report) overview(p page.Page) {
	r.heading(0, p.Headline)
	table := page.Table{Columns: []page.Column{
		{Name: "Group", Code: true}, {Name: "Verdict"}, {Name: "Confidence"}, {Name: "Status"}, {Name: "Lag", Numeric: true},
	}}
	for _, v := range p.Overview.Items {
		table.Items = append(table.Items, []string{v.Label(), v.Title, v.Confidence, v.Status, v.Lag})
	}
	table.Omitted = p.Overview.Omitted
	r.table(table)
	r.aside(p.Groups.Omitted)
}

func (r *report) verdict(g page.Group) {
	r.heading(0, g.Heading())
	r.paragraph(g.Summary)
	if g.Comparison != nil {
		r.block(labelled("Against the baseline", escape(g.Comparison.Lead+g.Comparison.Rest)))
		r.table(g.Comparison.Changes)
	}
	facts := slices.Concat([]page.Fact{
		{Label: "Cause", Text: g.Cause}, {Label: "Confidence", Text: g.Confidence}, {Label: "Could be", Text: g.Candidates},
		{Label: "Status", Text: g.Status}, {Label: "When", Text: g.When},
	}, g.Place, page.FigureFacts(g.Figures))
	for _, other := range g.Others {
		facts = append(facts, page.Fact{Label: "Also", Text: other})
	}
	if lead := g.Lead(); lead != nil {
		facts = append(facts, page.Fact{Label: "Unexplained error", Text: lead.Text})
	}
	r.facts(facts)
	if first := g.First(); first != nil {
		r.block(labelled(g.FirstLabel(), escape(first.Text)))
		r.command(first.Command)
	}
}

func (r *report) facts(facts []page.Fact) {
	facts = slices.DeleteFunc(facts, func(f page.Fact) bool { return f.Text == "" })
	bullets(&r.document, page.List[page.Fact]{Items: facts}, fact)
}

func fact(f page.Fact) string { return labelled(f.Label, escape(f.Text)) }

func (r *report) story(g page.Group) {
	if len(g.Story.Items) == 0 && len(g.Charts) == 0 {
		return
	}
	r.heading(1, "What happened")
	if g.Comparison != nil {
		r.run(g.Comparison.Before)
	}
	r.account(g.Account)
}

// run introduces the run that does not head the report.
func (r *report) run(v *page.Verdict) {
	if v != nil {
		r.block("**" + escape(v.Title+".") + "** " + escape(v.Summary))
		r.aside(v.When)
	}
}

func (r *report) account(a page.Account) {
	bullets(&r.document, a.Story, fact)
	for _, c := range a.Charts {
		r.chart(c)
	}
}

func (r *report) recovery(g page.Group) {
	if c := g.Comparison; c != nil && c.Heading != "" {
		r.heading(1, c.Heading)
		r.run(c.After)
		r.account(c.Later)
		r.findings("Evidence after the change", c.Later.Findings)
	}
}

func (r *report) actions(g page.Group) {
	if len(g.Agreed.Items) == 0 {
		section(r, "Action items", g.Actions, action)
		return
	}
	r.heading(1, "Action items")
	r.table(g.Agreed)
	if len(g.Actions.Items) > 0 {
		r.heading(2, page.SuggestedHeading)
		bullets(&r.document, g.Actions, action)
	}
}

func (r *report) timeline(timeline []page.Moment) {
	if len(timeline) == 0 {
		return
	}
	r.heading(1, "Timeline")
	table := page.Table{Columns: []page.Column{{Name: "Time"}, {Name: "Event"}, {Name: "Source", Code: true}}}
	for _, m := range timeline {
		if m.Skipped != "" {
			table.Items = append(table.Items, []string{"…", m.Skipped, ""})
		}
		if m.Repeats != "" {
			m.Text += " (" + m.Repeats + ")"
		}
		where := cmp.Or(m.Quote, new(page.Quote)).Where
		if m.Note > 0 {
			where = fmt.Sprint("note ", m.Note)
		}
		if day, zone, dated := strings.Cut(m.Day, ", "); dated {
			m.Clock = day + " " + m.Clock + " " + zone
		}
		table.Items = append(table.Items, []string{m.Clock, m.Text, where})
	}
	r.table(table)
}

func (r *report) findings(title string, findings page.List[page.Finding]) {
	if len(findings.Items) == 0 {
		return
	}
	r.heading(1, title)
	// Links within a page don't survive pasting, so each quote follows the first claim that cites it.
	shown := map[*page.Quote]bool{}
	for _, f := range findings.Items {
		r.heading(2, fmt.Sprintf("%s: %s (%s)", f.Role, f.Title, f.Confidence))
		r.paragraph(f.Summary)
		bullets(&r.document, f.Claims, func(claim page.Claim) string {
			text, quotes := escape(claim.Text), ""
			for _, q := range claim.Quotes.Items {
				if shown[q] {
					text += " (" + code(q.Where) + " above)"
				} else {
					quotes, shown[q] = quotes+"\n"+quote(q), true
				}
			}
			return text + quotes
		})
	}
	r.aside(findings.Omitted)
}

func unexplained(e page.Error) string {
	return escape(e.Text+" ("+strings.TrimSuffix(e.Count+", "+e.When, ", ")+")") + "\n" + quote(e.Quote)
}

func quote(q *page.Quote) string {
	return "From " + code(cmp.Or(q.Where, "the evidence")) + ":\n" + fenced("text", q.Text)
}

func (r *report) tuning(t *page.Tuning) {
	if t == nil {
		return
	}
	r.heading(1, "Tuning")
	r.paragraph(t.Summary)
	r.table(t.Settings)
	bullets(&r.document, t.Arithmetic, escape)
	if t.Snippet != nil {
		r.block(labelled("Ready to paste", code(t.Snippet.Title)))
		r.block(fenced(t.Snippet.Language, t.Snippet.Text))
	}
	r.paragraphs(t.Caveats)
}

func (r *report) capacity(c *page.Capacity) {
	if c != nil {
		r.heading(1, "Capacity")
		r.paragraph(c.Summary)
		r.facts(page.FigureFacts(c.Figures))
	}
}

func action(step page.Step) string {
	return withCommand(labelled(step.Kind, escape(step.Text)), step.Command)
}

func check(step page.Step) string {
	if step.Settles != "" {
		step.Text = strings.TrimSuffix(step.Text, ".") + ". Would settle: " + step.Settles + "."
	}
	return withCommand(escape(step.Text), step.Command)
}

func withCommand(markdown, command string) string {
	if command == "" {
		return markdown
	}
	return markdown + "\n" + fenced("sh", command)
}

func (r *report) owners(g page.Group) {
	if len(g.Owners) > 0 {
		r.heading(1, g.OwnersHeading())
	}
	for _, table := range g.Owners {
		r.table(table)
	}
}
