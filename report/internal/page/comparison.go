package page

import (
	"strings"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
)

// Comparison says whether a fix worked.
type Comparison struct {
	// The summary comes in two parts, so that its lead can be stressed: "Fixed:", " the cause is gone."
	Lead, Rest string
	Mood       Mood
	Changes    Table

	// The rest is set where the baseline had an incident, which the group's own story, charts and findings then tell.
	Heading string
	Before  *Verdict // of the baseline, unless the page leads with it
	After   *Verdict // of the later evidence, unless the page leads with it
	Later   Account
}

// ofBaseline follows the name of a baseline's file.
const ofBaseline = " (baseline)"

func baselineOf(g diagnosis.Group) *diagnosis.Group {
	if g.Comparison == nil {
		return nil
	}
	return g.Comparison.Baseline
}

func isFixed(g diagnosis.Group) bool {
	return g.Comparison != nil && g.Comparison.Fixed != nil && *g.Comparison.Fixed
}

// leadsWithBaseline is false after a fix that failed: then what is wrong now comes first.
func leadsWithBaseline(g diagnosis.Group) bool {
	baseline := baselineOf(g)
	return baseline != nil && baseline.Verdict.Cause != diagnosis.Inconclusive && (isFixed(g) || g.Comparison.Fixed == nil)
}

// headOf is the run whose verdict heads the page.
func headOf(g diagnosis.Group) diagnosis.Group {
	if leadsWithBaseline(g) {
		return *baselineOf(g)
	}
	return g
}

// fromCauseToRecovery tells the baseline's incident, and then the later run, with one timeline for both.
func (b builder) fromCauseToRecovery(group *Group, later diagnosis.Group, quotes *quoteBook) {
	baseline, c := *baselineOf(later), group.Comparison
	before := b.about(baseline)
	before.origin = ofBaseline
	group.Account = before.account(baseline, quotes)
	c.Later, c.Heading = b.account(later, quotes), "After the change"
	group.Timeline = b.timeline(append(before.entries(baseline), b.entries(later)...), quotes)
	group.Charts = before.charts(baseline.Charts, baseline.Timeline, quotes)
	c.Later.Charts = b.charts(later.Charts, baseline.Timeline, quotes)
	if isFixed(later) {
		c.Heading = "Recovery"
	}
	if !leadsWithBaseline(later) {
		c.Before = new(b.ownVerdict(baseline))
		return
	}
	c.After = new(b.ownVerdict(later))
	group.RuledOut = cut(baseline.RuledOut, b.Items, "cause", before.ruledOut)
	earlier := before.unexplained(baseline.Unexplained, quotes)
	group.Unexplained.Items = append(earlier.Items, group.Unexplained.Items...)
	group.Unexplained.Omitted = strings.TrimSpace(earlier.Omitted + " " + group.Unexplained.Omitted)
	group.StillBehind = later.Verdict.Status == diagnosis.Ongoing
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
