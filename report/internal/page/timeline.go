package page

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/human"
)

// Moment is an entry of the timeline.
type Moment struct {
	Day     string // set where the date changes
	Clock   string
	Text    string
	Repeats string
	Trouble bool
	Quote   *Quote
	// Skipped says how many entries before this one were left out.
	Skipped string
}

// timeline keeps how an incident began and how it ended, and cuts the middle.
func (b builder) timeline(all []diagnosis.Moment, quotes *quoteBook) []Moment {
	var timeline []Moment
	kept, head := all, len(all)
	if len(all) > b.Moments {
		head = b.Moments / 2
		kept = slices.Concat(all[:head], all[len(all)-(b.Moments-head):])
	}
	for i, m := range kept {
		moment := Moment{Clock: m.At.UTC().Format(time.TimeOnly), Text: b.text(m.Text), Repeats: repeats(m), Trouble: m.Trouble}
		if i == 0 || !sameDay(kept[i-1].At, m.At) {
			moment.Day = m.At.UTC().Format(dayLayout)
		}
		if i == head {
			moment.Skipped = omitted(len(all)-len(kept), "event")
		}
		if m.Evidence != nil {
			moment.Quote = quotes.add(b.quote(*m.Evidence))
		}
		timeline = append(timeline, moment)
	}
	return timeline
}

func repeats(m diagnosis.Moment) string {
	switch {
	case m.Count < 2:
		return ""
	case m.Until == nil || m.Until.Unix() == m.At.Unix():
		return human.Times(m.Count)
	case sameDay(m.At, *m.Until):
		return human.Times(m.Count) + ", until " + m.Until.UTC().Format(time.TimeOnly)
	}
	return human.Times(m.Count) + ", until " + m.Until.UTC().Format(stampLayout)
}
