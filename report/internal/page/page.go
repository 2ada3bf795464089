// Package page turns a diagnosis into what every form of the report shows:
// worded, cut to length, and free of control characters. Escaping markup is
// left to each form.
package page

import (
	"slices"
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
	Cover    *Cover // nil unless people's notes give one
	Noted    bool   // people added notes
	Zone     Zone
}

// Group is the report on one consumer group.
type Group struct {
	Verdict
	Place       []Fact
	Others      []string // other faults, triggers and risks, in brief
	Figures     []diagnosis.Figure
	Comparison  *Comparison
	StillBehind bool // the baseline's fault is gone, and another goes on
	Account
	Timeline    []Moment
	Unexplained List[Error]
	Tuning      *Tuning
	Capacity    *Capacity
	RuledOut    List[Fact]
	Missing     List[Step]
	Actions     List[Step]
	Agreed      Table   // the action items of people's notes
	Owners      []Table // lag by host, process, member and partition
	Notes       List[string]
	Appendix    []*Quote // those that no claim shows inline
	Marked      []*Quote // those that only a chart's marker leads to
}

// Account tells one run: what happened, and how we know.
type Account struct {
	Story    List[Fact]
	Charts   []Chart
	Findings List[Finding]
}

// Fact is a labelled piece of text.
type Fact struct{ Label, Text string }

// New lays out d within limits.
func New(d *diagnosis.Diagnosis, limits Limits) Page {
	b := builder{Limits: limits, clock: clockOf(d)}
	page := Page{Sources: b.sources(d), Cover: b.cover(d), Noted: d.Postmortem != nil, Zone: b.shownZone()}
	inFull := limits.Groups
	if len(d.Groups) > 1 {
		page.Overview = cut(d.Groups, limits.Overview, "group", b.verdict)
		troubled := countTroubled(d.Groups)
		page.Headline = headline(d.Groups, troubled)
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
	if d.Postmortem != nil && len(page.Groups.Items) > 0 {
		page.Groups.Items[0].Agreed = b.agreed(d.Postmortem.Actions)
	}
	return page
}

// fewGroups is how many groups can each get a full report, healthy or not, without burying the rest.
const fewGroups = 3

func countTroubled(groups []diagnosis.Group) int {
	troubled := 0
	for _, g := range groups {
		if headOf(g).Verdict.Cause != diagnosis.Healthy {
			troubled++
		}
	}
	return troubled
}

func headline(groups []diagnosis.Group, troubled int) string {
	all := len(groups)
	open := slices.ContainsFunc(groups, func(g diagnosis.Group) bool {
		return g.Verdict.Cause != diagnosis.Healthy && g.Verdict.Status != diagnosis.Resolved
	})
	switch {
	case troubled == 0:
		return "All " + human.Number(all) + " consumer groups are healthy"
	case !open:
		return human.Number(troubled) + " of " + human.Number(all) + " consumer groups had an incident"
	}
	return human.Number(troubled) + " of " + human.Number(all) + " consumer groups " + human.Verb(troubled, "needs", "need") + " a look"
}

func (b builder) group(g diagnosis.Group, id string) Group {
	b = b.about(g)
	quotes, head := &quoteBook{groupID: id, all: map[Quote]*Quote{}}, headOf(g)
	group := Group{
		Verdict:     b.verdict(g),
		Figures:     b.figures(head.Impact.Figures),
		Comparison:  b.comparison(g.Comparison),
		Others:      cut(b.others(head), b.Findings, "finding", b.text).Items,
		Unexplained: b.unexplained(g.Unexplained, quotes),
		Tuning:      b.tuning(g.Tuning),
		Capacity:    b.capacity(g.Capacity),
		RuledOut:    cut(g.RuledOut, b.Items, "cause", b.ruledOut),
		Missing:     cut(g.Missing, b.Items, "check", b.missing),
		Actions:     cut(g.Actions, b.Items, "action", b.action),
		Owners:      b.owners(g),
		Notes:       cut(notesOf(g), b.Items, "note", b.text),
	}
	if baselineOf(g) != nil {
		b.fromCauseToRecovery(&group, g, quotes)
	} else {
		group.Account = b.account(g, quotes)
		group.Timeline = b.timeline(b.entries(g), quotes)
		group.Charts = b.charts(g.Charts, g.Timeline, quotes)
	}
	group.ID, group.Appendix, group.Marked = id, quotes.rest, quotes.marked
	if len(head.Findings) > 0 && head.Findings[0].Cause == head.Verdict.Cause {
		group.Place = b.place(head.Findings[0])
	}
	return group
}

// account leaves the charts for last, so that their markers lead to the quotes that the text already has.
func (b builder) account(g diagnosis.Group, quotes *quoteBook) Account {
	return Account{Story: cut(g.Story, b.Items, "step", b.storyStep), Findings: b.findings(g, quotes)}
}

func notesOf(g diagnosis.Group) []string {
	notes := slices.Clone(g.Notes)
	if baseline := baselineOf(g); baseline != nil {
		for _, note := range baseline.Notes {
			if !slices.Contains(g.Notes, note) {
				notes = append(notes, "Of the baseline: "+note)
			}
		}
	}
	return notes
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
