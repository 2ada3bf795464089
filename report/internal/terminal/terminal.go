// Package terminal words a diagnosis as one screen of text.
package terminal

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/plaintext"
	"github.com/lagmortem/lagmortem/report/internal/page"
)

const (
	usualWidth = 100
	minWidth   = 40
	maxWidth   = 120 // longer lines are hard to follow
	screenRows = 34  // at the usual width, for one group
)

// depth is how many of each kind the screen lists.
type depth struct{ claims, actions, checks, warnings int }

// depths are tried in order until one fits.
var depths = []depth{{5, 4, 2, 4}, {4, 3, 2, 3}, {4, 3, 1, 3}, {3, 3, 1, 2}, {3, 2, 1, 2}, {2, 2, 1, 2}}

var limits = page.Limits{Groups: 1, Overview: 15, Findings: 6, Claims: 5, Quotes: 1, Lines: 1, Figures: 6, Rows: 1, Items: 1000, Text: 900, Name: 90, Names: 70}

// Render shows the worst group in full, after a line for each group if there are several.
func Render(d *diagnosis.Diagnosis, width int, color bool) string {
	p := page.New(d, limits)
	s := screen{width: min(max(cmp.Or(width, usualWidth), minWidth), maxWidth), color: color}
	s.overview(p)
	s.body(p, deepestThatFits(p))
	return strings.Join(s.lines, "\n") + "\n"
}

// deepestThatFits measures at the usual width, so that what is said does not depend on the window.
func deepestThatFits(p page.Page) depth {
	for _, depth := range depths {
		trial := screen{width: usualWidth}
		if trial.body(p, depth); trial.rows() <= screenRows {
			return depth
		}
	}
	return depths[len(depths)-1]
}

func (s *screen) overview(p page.Page) {
	if len(p.Overview.Items) == 0 {
		return
	}
	s.hang("", bold, p.Headline)
	nameWidth, causeWidth := 0, 0
	for _, v := range p.Overview.Items {
		nameWidth = min(max(nameWidth, plaintext.Width(v.Label())), s.width/3)
		causeWidth = max(causeWidth, plaintext.Width(v.Cause))
	}
	for _, v := range p.Overview.Items {
		state := joined(", ", v.Confidence, v.Status, "lag "+v.Lag)
		s.lines = append(s.lines, "  "+padded(v.Label(), nameWidth)+"  "+s.paint(moods[v.Mood], padded(v.Cause, causeWidth))+"  "+state)
	}
	s.hang("  ", dim, p.Overview.Omitted)
}

func (s *screen) body(p page.Page, depth depth) {
	for _, g := range p.Groups.Items {
		s.verdict(g)
		s.evidence(g, depth.claims)
		s.actions(g, depth.actions)
		s.checks(g, depth.checks)
	}
	s.sources(p.Sources, depth.warnings)
}

func (s *screen) verdict(g page.Group) {
	s.blank()
	s.hang("", moods[g.Mood], joined(": ", g.Name, g.Title))
	s.hang("", dim, joined(" · ", g.Cause, g.Confidence, g.Status, g.When))
	s.blank()
	s.hang("", plain, g.Summary)
	s.blank()
	if g.Comparison != nil {
		s.hang("Baseline  ", moods[g.Comparison.Mood], g.Comparison.Lead+g.Comparison.Rest)
	}
	var place, impact, others []string
	for _, fact := range g.Place {
		place = append(place, strings.ToLower(fact.Label)+" "+fact.Text)
	}
	for _, figure := range g.Figures {
		impact = append(impact, joined(" ", figure.Label+":", figure.Value, wrapped("(", figure.Note, ")")))
	}
	for _, f := range g.Findings.Items {
		if f.Cause != g.Cause && !f.Symptom {
			others = append(others, f.Title+" ("+strings.ToLower(f.Role)+")")
		}
	}
	s.list("Where     ", place)
	s.list("Impact    ", impact)
	s.list("Also      ", others)
	s.hang("Could be  ", plain, g.Candidates)
}

func (s *screen) evidence(g page.Group, limit int) {
	if len(g.Findings.Items) == 0 || g.Findings.Items[0].Cause != g.Cause || len(g.Findings.Items[0].Claims.Items) == 0 {
		return
	}
	s.heading("How we know")
	for _, claim := range first(g.Findings.Items[0].Claims.Items, limit) {
		where := ""
		for _, quote := range claim.Quotes.Items {
			where = "[" + quote.Where + "]"
		}
		s.annotate("  - ", plain, claim.Text, where)
	}
}

func (s *screen) actions(g page.Group, limit int) {
	if len(g.Actions.Items) == 0 && (g.Tuning == nil || !g.Tuning.Helps) {
		return
	}
	s.heading("What to do")
	for i, action := range first(g.Actions.Items, limit) {
		s.hang(fmt.Sprintf("  %d. ", i+1), plain, action.Text)
		s.command("     ", action.Command)
	}
	if g.Tuning == nil {
		return
	}
	var changes []string
	for _, change := range g.Tuning.Changes {
		changes = append(changes, change.Key+"="+change.To+" (now "+change.From+")")
	}
	if len(changes) > 0 {
		s.hang("  Settings  ", cyan, strings.Join(changes, ", "))
	} else if gist, _, _ := strings.Cut(g.Tuning.Summary, ":"); !strings.Contains(g.Summary, gist) {
		s.hang("  Settings  ", plain, g.Tuning.Summary)
	}
	if g.Capacity != nil && g.Capacity.FallsShort {
		s.hang("  Capacity  ", plain, g.Capacity.Summary)
	}
}

// checks are left to the full report where the verdict needs none.
func (s *screen) checks(g page.Group, limit int) {
	settled := g.Mood == page.Good || g.Confidence == string(diagnosis.Confirmed) && g.Candidates == ""
	if settled || len(g.Missing.Items) == 0 {
		return
	}
	s.heading("What would settle it")
	for _, check := range first(g.Missing.Items, limit) {
		s.hang("  - ", plain, check.Text)
		s.command("    ", check.Command)
	}
}

func (s *screen) sources(sources page.Sources, limit int) {
	s.blank()
	s.hang("", dim, wrapped("Read ", sources.Summary, "."))
	warnings := sources.Warnings.Items
	for _, warning := range first(warnings, limit) {
		s.hang("warning: ", yellow, warning)
	}
	if len(warnings) > limit {
		s.hang("warning: ", yellow, fmt.Sprintf("and %d more, which --json lists", len(warnings)-limit))
	}
}

func first[T any](items []T, limit int) []T { return items[:min(limit, len(items))] }

// joined joins the parts that are not empty.
func joined(separator string, parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, separator)
}

// wrapped puts text between before and after, unless it is empty.
func wrapped(before, text, after string) string {
	if text == "" {
		return ""
	}
	return before + text + after
}

func padded(text string, width int) string {
	return text + strings.Repeat(" ", max(width-plaintext.Width(text), 0))
}
