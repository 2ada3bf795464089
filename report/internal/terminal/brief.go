package terminal

import (
	"cmp"
	"strings"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/report/internal/page"
)

// briefFigures is how many figures a line holds and can still be taken in at a glance.
const briefFigures = 4

// Brief gives the worst group in five lines, which a chat wraps as it likes: what, when, why, the cost, and what to do.
func Brief(d *diagnosis.Diagnosis) string {
	p := page.New(d, limits)
	if len(p.Groups.Items) == 0 {
		return ""
	}
	g := p.Groups.Items[0]
	warnings := ""
	if n := len(p.Sources.Warnings.Items); n > 0 {
		warnings = human.Count(n, "warning") + " about the evidence"
	}
	return strings.Join([]string{
		g.Heading() + " (" + joined(", ", g.Cause, g.Confidence) + ")",
		"Status: " + joined("; ", joined(", ", cmp.Or(g.Status, "no incident seen"), g.When), p.Headline, warnings),
		"Why: " + briefCause(g),
		"Impact: " + briefImpact(g),
		briefAction(g),
	}, "\n") + "\n"
}

func briefCause(g page.Group) string {
	text := g.Summary
	if g.Candidates != "" {
		text += " Not ruled out: " + g.Candidates + "."
	}
	if len(g.Others) > 0 {
		text += " Also: " + strings.Join(g.Others, "; ") + "."
	}
	return text
}

func briefImpact(g page.Group) string {
	var figures []string
	for _, fact := range page.FigureFacts(first(g.Figures, briefFigures)) {
		figures = append(figures, strings.ToLower(fact.Label)+" "+fact.Text)
	}
	return cmp.Or(strings.Join(figures, "; "), "not known")
}

// briefAction leaves out a command of several lines, as part of one is a different command.
func briefAction(g page.Group) string {
	step := g.First()
	switch {
	case step == nil:
		return "Do next: the evidence calls for nothing."
	case step.Command == "" || strings.ContainsAny(step.Command, "\n`"):
		return g.FirstLabel() + ": " + step.Text
	}
	return g.FirstLabel() + ": " + step.Text + " `" + step.Command + "`"
}
