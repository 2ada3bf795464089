package page

import (
	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/human"
)

// UnexplainedHeading heads the errors that no finding accounts for.
const UnexplainedHeading = "Unexplained errors"

// Error is an error that no finding accounts for.
type Error struct {
	Text  string
	Count string // "25 times"
	When  string
	Quote *Quote
}

func (b builder) unexplained(all []diagnosis.Unexplained, quotes *quoteBook) List[Error] {
	return cut(all, b.Findings, "error", func(e diagnosis.Unexplained) Error {
		quote := quotes.add(b.quote(e.Evidence))
		return Error{b.verbatim(e.Text), human.Times(e.Count), b.window(diagnosis.Window{From: e.First, To: e.Last}), quote}
	})
}

// Lead is the unexplained error that belongs on the first screen: while the cause is open, it is the best lead.
func (g Group) Lead() *Error {
	if open := g.Mood == Unsure || g.Candidates != ""; !open || len(g.Unexplained.Items) == 0 {
		return nil
	}
	return &g.Unexplained.Items[0]
}
