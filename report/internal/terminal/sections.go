package terminal

import (
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/plaintext"
	"github.com/lagmortem/lagmortem/report/internal/page"
)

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

func (s *screen) body(p page.Page, shown depth) {
	for _, g := range p.Groups.Items {
		s.verdict(g)
		s.facts(g, shown)
		s.evidence(g, shown[claims])
		s.unexplained(g, shown[unexplained])
		s.advice(g, shown)
	}
	s.sources(p.Sources, shown)
}

func (s *screen) verdict(g page.Group) {
	s.blank()
	s.hang("", moods[g.Mood], g.Heading())
	s.hang("", dim, joined(" · ", g.Cause, g.Confidence, g.Status, g.When))
	s.hang("", plain, g.Summary)
	s.blank()
}

func (s *screen) facts(g page.Group, shown depth) {
	if g.Comparison != nil {
		s.hang("Baseline  ", moods[g.Comparison.Mood], g.Comparison.Lead+g.Comparison.Rest)
	}
	var place, impact []string
	for i, fact := range g.Place {
		if i < shown[places] || fact.Label == page.FrameLabel && !namesFrame(g.Summary, fact.Text) {
			place = append(place, strings.ToLower(fact.Label)+" "+fact.Text)
		}
	}
	for _, fact := range page.FigureFacts(first(g.Figures, shown[figures])) {
		impact = append(impact, fact.Label+": "+fact.Text)
	}
	s.list("Where     ", place)
	s.list("Impact    ", impact)
	s.list("Also      ", g.Others)
	s.hang("Could be  ", plain, g.Candidates)
}

func (s *screen) evidence(g page.Group, limit int) {
	if g.Comparison != nil && g.Comparison.Before != nil {
		g.Account = g.Comparison.Later
	}
	if len(g.Findings.Items) == 0 || g.Findings.Items[0].Cause != g.Cause {
		return
	}
	s.section("How we know", func() {
		for _, claim := range first(g.Findings.Items[0].Claims.Items, limit) {
			where := ""
			if quotes := claim.Quotes.Items; len(quotes) > 0 {
				where = "[" + quotes[0].Where + "]"
			}
			s.annotate("  - ", plain, claim.Text, where)
		}
	})
}

// namesFrame goes by the function's own name, as sentences leave out its package.
func namesFrame(text, frame string) bool {
	return strings.Contains(text, frame[strings.LastIndexByte(frame, '.')+1:])
}

func (s *screen) unexplained(g page.Group, limit int) {
	if g.Lead() != nil {
		limit++
	}
	s.section(page.UnexplainedHeading, func() {
		for _, e := range first(g.Unexplained.Items, limit) {
			s.annotate("  - ", plain, plaintext.Clip(e.Text, longestError), "["+e.Count+", "+e.Quote.Where+"]")
		}
	})
}

func (s *screen) sources(sources page.Sources, shown depth) {
	s.blank()
	listed := first(sources.Warnings.Items, shown[warnings])
	for i, warning := range listed {
		note := ""
		if rest := len(sources.Warnings.Items) - len(listed); rest > 0 && i == len(listed)-1 {
			note = "[" + human.Count(rest, "more warning") + "]"
		}
		s.annotate("warning: ", yellow, warning, note)
	}
	read := "Read " + human.Count(sources.Count, "source")
	if shown[sourceKinds] > 0 {
		read = joined(": ", read, sources.Kinds)
	}
	s.hang("", dim, read+". 'lagmortem report' has the rest.")
}

func first[T any](items []T, limit int) []T { return items[:min(limit, len(items))] }

// joined joins the parts that are not empty.
func joined(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

func padded(text string, width int) string {
	return text + strings.Repeat(" ", max(width-plaintext.Width(text), 0))
}
