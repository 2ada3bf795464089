package page

import (
	"cmp"
	"strings"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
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

// Heading is the title, led by the group's name if it has one.
func (v Verdict) Heading() string {
	if v.Name == "" {
		return v.Title
	}
	return v.Name + ": " + v.Title
}

func (b builder) verdict(g diagnosis.Group) Verdict {
	leading := headOf(g)
	verdict := b.ownVerdict(leading)
	verdict.Name, verdict.Lag = b.name(cmp.Or(g.Group, leading.Group)), number(g.Impact.Lag)
	if leadsWithBaseline(g) {
		verdict.Status = "" // the later evidence can't say
		if isFixed(g) {
			verdict.Status = fixed
		}
	}
	return verdict
}

// fixed is the status of a baseline's incident that the later evidence shows to be gone.
const fixed = "fixed"

// Over reports whether nothing is left to do at once.
func (v Verdict) Over() bool { return v.Status == string(diagnosis.Resolved) || v.Status == fixed }

func (b builder) ownVerdict(g diagnosis.Group) Verdict {
	b = b.about(g)
	verdict := Verdict{
		Cause:      b.name(string(g.Verdict.Cause)),
		Title:      b.title(g.Verdict.Title, g.Verdict.Cause),
		Summary:    b.text(g.Verdict.Summary),
		Mood:       Bad,
		Confidence: b.name(string(g.Verdict.Confidence)),
		When:       b.window(g.Verdict.Window),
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
