// Package page turns a diagnosis into what every form of the report shows:
// worded, cut to length, and free of control characters. Escaping markup is
// left to each form.
package page

import (
	"strconv"
	"strings"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/human"
)

// Page is a whole report.
type Page struct {
	// Overview has a row for each group, if there are several.
	Overview List[Verdict]
	Headline string // of the overview
	Groups   List[Group]
	Sources  Sources
}

// Group is the report on one consumer group.
type Group struct {
	Verdict
	Place       []Fact
	Others      []string // other faults, triggers and risks, in brief
	Figures     []diagnosis.Figure
	Comparison  *Comparison
	Story       List[Fact]
	Charts      []Chart
	Timeline    []Moment
	Findings    List[Finding]
	Unexplained List[Error]
	Tuning      *Tuning
	Capacity    *Capacity
	RuledOut    List[Fact]
	Missing     List[Step]
	Actions     List[Step]
	Owners      []Table // lag by host, process, member and partition
	Notes       List[string]
	Appendix    []*Quote // those that no claim shows inline
}

// Fact is a labelled piece of text.
type Fact struct{ Label, Text string }

// Chart is a chart's words, and the data to draw it from.
type Chart struct {
	Title, Caption string
	Data           diagnosis.Chart
}

// New lays out d within limits.
func New(d *diagnosis.Diagnosis, limits Limits) Page {
	b := builder{limits}
	page := Page{Sources: b.sources(d)}
	inFull := limits.Groups
	if len(d.Groups) > 1 {
		page.Overview = cut(d.Groups, limits.Overview, "group", b.verdict)
		troubled := countTroubled(d.Groups)
		page.Headline = headline(troubled, len(d.Groups))
		if len(d.Groups) > fewGroups {
			inFull = min(inFull, max(troubled, 1))
		}
	}
	if len(d.Groups) > inFull {
		page.Groups.Omitted = "No full report here for the other " + human.Count(len(d.Groups)-inFull, "group") + "."
	}
	for i, g := range d.Groups[:min(inFull, len(d.Groups))] {
		id := "g" + strconv.Itoa(i+1)
		page.Groups.Items = append(page.Groups.Items, b.group(g, id))
		if i < len(page.Overview.Items) {
			page.Overview.Items[i].ID = id
		}
	}
	return page
}

// fewGroups is how many groups can each get a full report, healthy or not, without burying the rest.
const fewGroups = 3

func countTroubled(groups []diagnosis.Group) int {
	troubled := 0
	for _, g := range groups {
		if g.Verdict.Cause != diagnosis.Healthy {
			troubled++
		}
	}
	return troubled
}

func headline(troubled, all int) string {
	switch troubled {
	case 0:
		return "All " + human.Number(all) + " consumer groups are healthy"
	case 1:
		return "1 of " + human.Number(all) + " consumer groups needs a look"
	}
	return human.Number(troubled) + " of " + human.Number(all) + " consumer groups need a look"
}

func (b builder) group(g diagnosis.Group, id string) Group {
	quotes := &quoteBook{groupID: id, all: map[Quote]*Quote{}}
	group := Group{
		Verdict:     b.verdict(g),
		Figures:     b.figures(g.Impact.Figures),
		Comparison:  b.comparison(g.Comparison),
		Story:       cut(g.Story, b.Items, "step", b.storyStep),
		Charts:      cut(g.Charts, b.Charts, "chart", b.chart).Items,
		Findings:    b.findings(g.Findings, quotes),
		Others:      cut(b.others(g), b.Findings, "finding", b.text).Items,
		Unexplained: b.unexplained(g.Unexplained, quotes),
		Timeline:    b.timeline(g.Timeline, quotes),
		Tuning:      b.tuning(g.Tuning),
		Capacity:    b.capacity(g.Capacity),
		RuledOut:    cut(g.RuledOut, b.Items, "cause", b.ruledOut),
		Missing:     cut(g.Missing, b.Items, "check", b.missing),
		Actions:     cut(g.Actions, b.Items, "action", b.action),
		Owners:      b.owners(g),
		Notes:       cut(g.Notes, b.Items, "note", b.text),
	}
	group.ID, group.Appendix = id, quotes.rest
	if len(g.Findings) > 0 && g.Findings[0].Cause == g.Verdict.Cause {
		group.Place = b.place(g.Findings[0])
	}
	return group
}

func (b builder) chart(c diagnosis.Chart) Chart {
	return Chart{Title: b.text(c.Title), Caption: b.text(c.Caption), Data: c}
}

func (b builder) storyStep(step diagnosis.Step) Fact {
	return Fact{b.role(step.Role), b.text(step.Text)}
}

// ruledOut makes a question of the title, which a skimming reader would take for a finding.
func (b builder) ruledOut(r diagnosis.RuledOut) Fact {
	answer := b.text(r.Because)
	if !strings.HasPrefix(answer, "No ") {
		answer = "No. " + answer
	}
	return Fact{b.title(r.Title, r.Cause) + "?", answer}
}
