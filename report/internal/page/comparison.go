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
