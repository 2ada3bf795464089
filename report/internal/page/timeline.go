package page

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/human"
)

// Moment is an entry of the timeline.
type Moment struct {
	Day     string // set where the date or the zone's offset changes: "14 Mar 2026, UTC"
	Clock   string
	Text    string
	Repeats string
	Trouble bool
	Quote   *Quote
	Note    int // its number, if it is from people's notes
	// Skipped says how many entries before this one were left out.
	Skipped string
}

// entry is a moment, with the builder for the run that it is from.
type entry struct {
	diagnosis.Moment
	by *builder
}

func (b builder) entries(g diagnosis.Group) []entry {
	entries := make([]entry, len(g.Timeline))
	for i, m := range g.Timeline {
		entries[i] = entry{m, &b}
	}
	return entries
}

// timeline keeps how an incident began, how it ended and what people noted, and cuts the middle.
func (b builder) timeline(all []entry, quotes *quoteBook) []Moment {
	slices.SortStableFunc(all, func(a, b entry) int { return a.At.Compare(b.At) })
	head := b.Moments / 2
	tail := len(all) - (b.Moments - head)
	var timeline []Moment
	day, skipped, noted := "", 0, 0
	for i, m := range all {
		if m.Note > 0 {
			noted++
		}
		if i >= head && i < tail && (m.Note == 0 || noted > b.Moments) {
			skipped++
			continue
		}
		moment := m.by.moment(m.Moment, quotes)
		if today := b.format(m.At, dayLayout) + ", " + b.label(m.At); today != day {
			moment.Day, day = today, today
		}
		moment.Skipped, skipped = omitted(skipped, "event"), 0
		timeline = append(timeline, moment)
	}
	return timeline
}

func (b builder) moment(m diagnosis.Moment, quotes *quoteBook) Moment {
	moment := Moment{Clock: b.format(m.At, time.TimeOnly), Text: b.text(m.Text), Repeats: b.repeats(m), Trouble: m.Trouble, Note: m.Note}
	if m.Note > 0 {
		moment.Text = b.verbatim(m.Text)
	}
	if m.Evidence != nil {
		moment.Quote = quotes.add(b.quote(*m.Evidence))
	}
	return moment
}

func (c clock) repeats(m diagnosis.Moment) string {
	switch {
	case m.Count < 2:
		return ""
	case m.Until == nil || m.Until.Unix() == m.At.Unix():
		return human.Times(m.Count)
	case c.sameDay(m.At, *m.Until):
		return human.Times(m.Count) + ", until " + c.format(*m.Until, time.TimeOnly)
	}
	return human.Times(m.Count) + ", until " + c.format(*m.Until, stampLayout)
}
