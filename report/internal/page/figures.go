package page

import "github.com/lagmortem/lagmortem/analyze/diagnosis"

func (b builder) figures(figures []diagnosis.Figure) []diagnosis.Figure {
	return cut(figures, b.Figures, "figure", func(f diagnosis.Figure) diagnosis.Figure {
		return diagnosis.Figure{Label: b.name(f.Label), Value: b.name(f.Value), Note: b.name(b.localized(f.Note))}
	}).Items
}

// FigureFacts puts each figure on one line: "Backlog", "1,240 records (and growing)".
func FigureFacts(figures []diagnosis.Figure) []Fact {
	facts := make([]Fact, len(figures))
	for i, figure := range figures {
		facts[i] = Fact{figure.Label, figure.Value}
		if figure.Note != "" {
			facts[i].Text += " (" + figure.Note + ")"
		}
	}
	return facts
}
