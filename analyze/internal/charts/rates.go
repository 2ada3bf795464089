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
	return &diagnosis.Chart{
		Name: "rates", Unit: diagnosis.RecordsPerSecond,
		Title:   rateTitle(in, totals),
		Caption: "Lag grows wherever fewer records are committed than produced. Work that is never committed does not count.",
		Series:  []diagnosis.Series{steps("Committed", diagnosis.Neutral, committed), steps("Produced", diagnosis.Warning, produced)},
	}
}

func rateTitle(in incident, totals []facts.Total) string {
	worsening := in.Worsening()
	totals = facts.Filter(totals, func(t facts.Total) bool { return worsening.Holds(t.At) })
	if !worsening.Known() || len(totals) < 2 {
		return fmt.Sprintf("Producers wrote %s, and the group committed %s",
			human.Rate(facts.ProduceRate(in.Tracks, facts.Span{}).Value), human.Decimal(facts.CommitRate(in.Tracks, facts.Span{}).Value))
	}
	// Plain means, as the time without any commit is the point.
	first, last := totals[0], totals[len(totals)-1]
	seconds := last.At.Sub(first.At).Seconds()
	committed := "nothing"
	if count := last.Consumed.Value - first.Consumed.Value; count > 0 {
		committed = human.Decimal(float64(count) / seconds)
	}
	return fmt.Sprintf("While lag built up, producers wrote %s, and the group committed %s",
		human.Rate(float64(last.Produced.Value-first.Produced.Value)/seconds), committed)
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
