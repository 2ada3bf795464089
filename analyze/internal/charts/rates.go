package charts

import (
	"fmt"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/human"
)

func rateChart(in incident) *diagnosis.Chart {
	totals := lists.Only(totalsInView(in.Episode), func(t lag.Total) bool { return t.Produced.Known && t.Consumed.Known })
	produced, committed := rates(totals)
	// An offset that was moved is not a rate of work.
	if len(produced) < 2 || len(in.TracksWhere(func(t *lag.Track) bool { return len(t.Jumps) > 0 })) > 0 {
		return nil
	}
	// Rates explain a backlog that grows or drains, and nothing where there is none.
	mean, known := in.Means(in.Worsening())
	if !known || in.Incident == nil && in.Now() != lag.Draining {
		return nil
	}
	done := "nothing"
	if mean.Committed > 0 {
		done = human.Decimal(mean.Committed)
	}
	return &diagnosis.Chart{
		Name: "rates", Unit: diagnosis.RecordsPerSecond,
		Title: fmt.Sprintf("For %s, producers wrote %s and the group committed %s",
			human.Duration(mean.Duration()), human.Rate(mean.Produced), done),
		Caption: fmt.Sprintf("Those are means from %s to %s. Lag grows wherever less is committed than produced.",
			mean.From.UTC().Format(time.TimeOnly), human.Clock(mean.To)),
		Series: []diagnosis.Series{steps("Committed", diagnosis.Neutral, committed), steps("Produced", diagnosis.Warning, produced)},
	}
}

// rates measures from commit to commit where it can, or each commit would show as a spike.
func rates(totals []lag.Total) (produced, committed []lag.Rate) {
	if len(totals) < 2 {
		return nil, nil
	}
	const mostWindows, steadySamples = 30, 3
	whole := totals[len(totals)-1].At.Sub(totals[0].At)
	window := max(whole/mostWindows, min(steadySamples*whole/time.Duration(len(totals)), whole/4))
	longestWindow := max(window, min(2*usualCommitGap(totals), lag.LongestCommitInterval))
	for _, run := range splitAtGaps(totals, func(t lag.Total) time.Time { return t.At }) {
		from := run[0]
		for i := 1; i < len(run); i++ {
			to := run[i]
			length := to.At.Sub(from.At)
			if commit := to.Consumed != run[i-1].Consumed; length < window || !commit && length < longestWindow {
				continue
			}
			mean := lag.MeansBetween(from, to)
			produced = append(produced, lag.Rate{Span: mean.Span, PerSecond: mean.Produced})
			committed = append(committed, lag.Rate{Span: mean.Span, PerSecond: mean.Committed})
			from = to
		}
	}
	return produced, committed
}

func usualCommitGap(totals []lag.Total) time.Duration {
	var gaps []time.Duration
	last := totals[0]
	for _, total := range totals[1:] {
		if total.Consumed != last.Consumed {
			gaps, last = append(gaps, total.At.Sub(last.At)), total
		}
	}
	return lists.Median(gaps)
}
