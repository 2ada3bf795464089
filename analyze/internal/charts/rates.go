package charts

import (
	"fmt"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/facts"
	"github.com/lagmortem/lagmortem/internal/human"
)

func rateChart(in incident) *diagnosis.Chart {
	totals := facts.Filter(totalsInView(in.Group), func(t facts.Total) bool { return t.Produced.Known && t.Consumed.Known })
	produced, committed := rates(totals)
	// An offset that was moved is not a rate of work.
	if len(produced) < 2 || len(in.TracksWhere(func(t *facts.Track) bool { return len(t.Jumps) > 0 })) > 0 {
		return nil
	}
	span, when := in.Worsening(), "While the group fell behind, producers"
	if !facts.ProduceRate(in.Tracks, span).Known || !span.Known() {
		span, when = facts.Span{}, "Producers"
	}
	done := "it committed nothing"
	if rate := facts.CommitRate(in.Tracks, span).Value; rate > 0 {
		done = "it committed " + human.Decimal(rate)
	}
	if !span.Known() {
		done = "the group" + done[len("it"):]
	}
	return &diagnosis.Chart{
		Name: "rates", Unit: diagnosis.RecordsPerSecond,
		Title:   fmt.Sprintf("%s wrote %s and %s", when, human.Rate(facts.ProduceRate(in.Tracks, span).Value), done),
		Caption: "Lag grows wherever fewer records are committed than produced. Work that is never committed does not count.",
		Series:  []diagnosis.Series{steps("Committed", diagnosis.Neutral, committed), steps("Produced", diagnosis.Warning, produced)},
	}
}

// rates measures from commit to commit where it can, or each commit would show as a spike.
func rates(totals []facts.Total) (produced, committed []facts.Rate) {
	if len(totals) < 2 {
		return nil, nil
	}
	const mostWindows, steadyWindow = 30, 10 * time.Second
	whole := totals[len(totals)-1].At.Sub(totals[0].At)
	window := max(whole/mostWindows, min(steadyWindow, whole/4))
	patience := max(window, min(2*usualCommitGap(totals), facts.LongestCommitInterval))
	for _, run := range splitAtGaps(totals, func(t facts.Total) time.Time { return t.At }) {
		from := run[0]
		for i := 1; i < len(run); i++ {
			to := run[i]
			length := to.At.Sub(from.At)
			if commit := to.Consumed != run[i-1].Consumed; length < window || !commit && length < patience {
				continue
			}
			span := facts.Span{From: from.At, To: to.At}
			produced = append(produced, facts.Rate{Span: span, PerSecond: float64(to.Produced.Value-from.Produced.Value) / length.Seconds()})
			committed = append(committed, facts.Rate{Span: span, PerSecond: float64(to.Consumed.Value-from.Consumed.Value) / length.Seconds()})
			from = to
		}
	}
	return produced, committed
}

func usualCommitGap(totals []facts.Total) time.Duration {
	var gaps []time.Duration
	last := totals[0]
	for _, total := range totals[1:] {
		if total.Consumed != last.Consumed {
			gaps, last = append(gaps, total.At.Sub(last.At)), total
		}
	}
	return facts.Median(gaps)
}
