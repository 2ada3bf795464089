package page

import (
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/report/internal/chart"
)

// Chart is a chart's words, and the data to draw it from.
type Chart struct {
	Title, Caption string
	Data           diagnosis.Chart
	Axis           chart.Axis
	// Noted spells out the numbers of people's events, under the first chart that has them.
	Noted []Moment
	// Quotes has the id of the quote that a marker leads to.
	Quotes map[*diagnosis.Evidence]string
}

// charts puts those over time together, on one axis, where the first of them stood.
func (b builder) charts(all []diagnosis.Chart, timeline []diagnosis.Moment, quotes *quoteBook) []Chart {
	all = slices.Clone(all[:min(len(all), b.Charts)])
	first := slices.IndexFunc(all, chart.OverTime)
	if first >= 0 {
		overTime := slices.DeleteFunc(slices.Clone(all), func(c diagnosis.Chart) bool { return !chart.OverTime(c) })
		all = slices.Insert(slices.DeleteFunc(all, chart.OverTime), first, overTime...)
	}
	noted := slices.DeleteFunc(slices.Clone(timeline), func(m diagnosis.Moment) bool { return m.Note == 0 })
	axis := chart.SharedAxis(all, noted, b.location)
	charts := make([]Chart, len(all))
	for i, c := range all {
		c.Title, c.Bars = b.localized(c.Title), slices.Clone(c.Bars)
		for j := range c.Bars {
			c.Bars[j].Label = b.localized(c.Bars[j].Label)
		}
		charts[i] = Chart{Title: b.verbatim(c.Title), Caption: b.text(c.Caption), Data: c, Axis: axis, Quotes: b.markedQuotes(c, quotes)}
	}
	if first >= 0 {
		b.explainNoted(&charts[first], len(noted))
	}
	return charts
}

// explainNoted spells out the people's events that lie on a chart's axis, and counts the others.
func (b builder) explainNoted(c *Chart, noted int) {
	for _, m := range c.Axis.Noted {
		c.Noted = append(c.Noted, Moment{Note: m.Note, Clock: b.format(m.At, time.TimeOnly), Text: b.verbatim(m.Text)})
	}
	if outside := noted - len(c.Noted); outside > 0 {
		c.Caption = strings.TrimSpace(c.Caption + " The timeline has " + human.Count(outside, "event") +
			" of the notes that " + human.Verb(outside, "is", "are") + " not drawn here.")
	}
}

// markedQuotes takes the kinds of marker in turns, so that a flood of one leaves quotes for the others.
func (b builder) markedQuotes(c diagnosis.Chart, quotes *quoteBook) map[*diagnosis.Evidence]string {
	type turn struct {
		evidence *diagnosis.Evidence
		round    int
	}
	var turns []turn
	rounds := map[string]int{}
	add := func(kind string, e *diagnosis.Evidence) {
		if e != nil && rounds[kind] < b.Markers {
			turns = append(turns, turn{e, rounds[kind]})
			rounds[kind]++
		}
	}
	for _, marker := range c.Markers {
		add(marker.Label, marker.Evidence)
	}
	for _, lane := range c.Lanes {
		for _, span := range lane.Spans {
			add(span.Label, span.Evidence)
		}
	}
	slices.SortStableFunc(turns, func(a, b turn) int { return a.round - b.round })
	ids := map[*diagnosis.Evidence]string{}
	for _, t := range turns {
		if quote := quotes.addMarked(b.quote(*t.evidence), b.Markers); quote != nil {
			ids[t.evidence] = quote.ID
		}
	}
	return ids
}
