package page

import (
	"cmp"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/human"
)

// Mood is what a verdict's colour says.
type Mood string

// The moods.
const (
	Good   Mood = "good"
	Unsure Mood = "unsure"
	Bad    Mood = "bad"
)

// Verdict is a group's result in brief.
type Verdict struct {
	ID         string // empty if the group has no full report on the page
	Name       string // of the group; empty if the evidence names none
	Cause      string
	Title      string
	Summary    string
	Mood       Mood
	Confidence string // empty where there is no conclusion to be confident of
	Status     string // empty without an episode
	When       string
	Lag        string
	Candidates string
}

// Label names the group even if the evidence does not.
func (v Verdict) Label() string { return cmp.Or(v.Name, "(unnamed group)") }

func (b builder) verdict(g diagnosis.Group) Verdict {
	verdict := Verdict{
		Name:       b.name(g.Group),
		Cause:      b.name(string(g.Verdict.Cause)),
		Title:      b.title(g.Verdict.Title, g.Verdict.Cause),
		Summary:    b.text(g.Verdict.Summary),
		Mood:       Bad,
		Confidence: b.name(string(g.Verdict.Confidence)),
		When:       window(g.Verdict.Window),
		Lag:        number(g.Impact.Lag),
		Candidates: b.causes(g.Verdict.Candidates),
	}
	if g.Verdict.Status != diagnosis.NoEpisode {
		verdict.Status = b.name(string(g.Verdict.Status))
	}
	switch {
	case g.Verdict.Cause == diagnosis.Healthy:
		verdict.Mood = Good
	case g.Verdict.Cause == diagnosis.Inconclusive:
		verdict.Mood, verdict.Confidence = Unsure, ""
	case g.Verdict.Confidence == diagnosis.Possible:
		verdict.Mood = Unsure
	}
	return verdict
}

func (b builder) causes(causes []diagnosis.Cause) string {
	names := make([]string, len(causes))
	for i, cause := range causes {
		names[i] = string(cause)
	}
	return b.text(strings.Join(names, ", "))
}

const (
	dayLayout   = "2 Jan 2006"
	stampLayout = dayLayout + " " + time.TimeOnly
)

// window is "25 Dec 2026 03:12:45 to 03:31:02 UTC".
func window(w diagnosis.Window) string {
	if w.From == nil && w.To == nil {
		return ""
	}
	from, to := cmp.Or(w.From, w.To).UTC(), cmp.Or(w.To, w.From).UTC()
	switch {
	case from.Unix() == to.Unix():
		return from.Format(stampLayout) + " UTC"
	case sameDay(from, to):
		return from.Format(stampLayout) + " to " + human.Clock(to)
	}
	return from.Format(stampLayout) + " to " + to.Format(stampLayout) + " UTC"
}

func sameDay(a, b time.Time) bool { return a.UTC().Format(dayLayout) == b.UTC().Format(dayLayout) }

// unknown stands for a number or name that the evidence does not give.
const unknown = "–"

func number(n *int64) string {
	if n == nil {
		return unknown
	}
	return human.Number(*n)
}

// Comparison says whether a fix worked.
type Comparison struct {
	// The summary comes in two parts, so that its lead can be stressed: "Fixed:", " the cause is gone."
	Lead, Rest string
	Mood       Mood
	Changes    Table
}

func (b builder) comparison(c *diagnosis.Comparison) *Comparison {
	if c == nil {
		return nil
	}
	comparison := &Comparison{Mood: Unsure, Rest: b.text(c.Summary)}
	if lead, rest, found := strings.Cut(comparison.Rest, ": "); found {
		comparison.Lead, comparison.Rest = lead+":", " "+rest
	}
	switch {
	case c.Fixed != nil && *c.Fixed:
		comparison.Mood = Good
	case c.Fixed != nil:
		comparison.Mood = Bad
	}
	comparison.Changes = Table{
		Columns: []Column{{Name: "Measure"}, {Name: "Before"}, {Name: "After"}},
		List: cut(c.Changes, b.Items, "change", func(change diagnosis.Change) []string {
			return []string{b.name(change.Label), b.name(change.Before), b.name(change.After)}
		}),
	}
	return comparison
}
