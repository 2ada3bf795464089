// Package timeline tells an episode in order of time, with repeats folded.
package timeline

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
)

// together is how close two things must be to be told as one moment.
const together = 5 * time.Second

// Of returns the moments of a group, with those that its findings add. What has no time is left out.
func Of(g *episode.Episode, findings []diagnosis.Moment) []diagnosis.Moment {
	moments := slices.Concat(
		earlierEpisodes(g), findings, pods(g), trends(g), jumps(g), emptyings(g), evictions(g), events(g), ending(g),
	)
	moments = lists.Filter(moments, func(m diagnosis.Moment) bool { return !m.At.IsZero() })
	slices.SortStableFunc(moments, func(a, b diagnosis.Moment) int { return a.At.Compare(b.At) })
	if len(moments) < 2 { // one moment has no order to show
		return nil
	}
	return moments
}

func moment(at time.Time, text string, trouble bool, quote cite.Quote) diagnosis.Moment {
	m := diagnosis.Moment{At: at, Count: 1, Text: text, Trouble: trouble}
	if quote.File != "" {
		m.Evidence = new(quote.Evidence())
	}
	return m
}

// fold makes one moment of those with the same text, which are in order of time. It keeps the first one's quote.
func fold(moments []diagnosis.Moment) []diagnosis.Moment {
	var folded []diagnosis.Moment
	index := map[string]int{}
	for _, m := range moments {
		i, seen := index[m.Text]
		switch {
		case m.At.IsZero():
		case !seen:
			index[m.Text], folded = len(folded), append(folded, m)
		default:
			folded[i].Count += m.Count
			if end := endOf(m); end.After(endOf(folded[i])) {
				folded[i].Until = &end
			}
		}
	}
	return folded
}

func endOf(m diagnosis.Moment) time.Time {
	if m.Until != nil {
		return *m.Until
	}
	return m.At
}
