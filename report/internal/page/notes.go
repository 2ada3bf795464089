package page

import (
	"cmp"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/plaintext"
)

// SuggestedHeading sets the diagnosis's actions apart from those that people agreed on.
const SuggestedHeading = "Suggested by the evidence"

// Cover is what people wrote above the findings.
type Cover struct {
	Title           string
	Facts           []Fact // the ticket and the severity
	Summary, Impact List[string]
}

func (b builder) cover(d *diagnosis.Diagnosis) *Cover {
	notes := d.Postmortem
	if notes == nil || notes.Title+notes.Ticket+notes.Severity == "" && len(notes.Summary)+len(notes.Impact) == 0 {
		return nil
	}
	untitled := "Consumer lag"
	if len(d.Groups) > 0 && d.Groups[0].Group != "" {
		untitled += " in " + b.name(d.Groups[0].Group)
	}
	facts := []Fact{{"Ticket", b.verbatim(notes.Ticket)}, {"Severity", b.verbatim(notes.Severity)}}
	// Where room is short, people's own words are the last to be cut.
	paragraph := func(text string) string { return plaintext.Clip(plaintext.Line(text), 3*b.Text) }
	return &Cover{
		Title:   cmp.Or(b.verbatim(notes.Title), untitled),
		Facts:   slices.DeleteFunc(facts, func(f Fact) bool { return f.Text == "" }),
		Summary: cut(notes.Summary, b.Items, "paragraph", paragraph),
		Impact:  cut(notes.Impact, b.Items, "paragraph", paragraph),
	}
}

func (b builder) agreed(actions []diagnosis.FollowUp) Table {
	return Table{
		Columns: []Column{{Name: "Action"}, {Name: "Owner"}, {Name: "Due"}},
		List: cut(actions, b.Items, "action", func(a diagnosis.FollowUp) []string {
			return []string{b.verbatim(a.Text), b.name(a.Owner), b.name(a.Due)}
		}),
	}.withoutEmptyColumns()
}
