package charts

import (
	"fmt"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

func totalsInView(g *episode.Episode) []lag.Total { return g.TotalsIn(view(g)) }

func lagPoints(totals []lag.Total) []diagnosis.Point {
	points := make([]diagnosis.Point, len(totals))
	for i, total := range totals {
		points[i] = diagnosis.Point{At: total.At, Value: float64(total.Lag)}
	}
	return points
}

// lagChart needs two samples: one is a figure, and no picture.
func lagChart(in incident) *diagnosis.Chart {
	totals := totalsInView(in.Episode)
	if len(totals) < 2 {
		return nil
	}
	watched := timespan.Span{From: totals[0].At, To: totals[len(totals)-1].At}
	chart := &diagnosis.Chart{
		Name: "lag", Unit: diagnosis.Records,
		Title: "Lag " + lagWords(in.Episode, totals),
		Caption: fmt.Sprintf("Records written and not yet committed, in %s over %s.",
			human.Count(len(totals), "sample"), human.Duration(watched.Duration())),
		Series:  []diagnosis.Series{line("Lag", diagnosis.Neutral, lagPoints(totals))},
		Markers: markers(in.Episode, watched.Widen(watched.Duration(), watched.Duration())),
	}
	if watched.To.Before(in.Window().From) {
		chart.Title = "Before the incident, lag " + lagWords(in.Episode, totals)
		chart.Caption += " There is none from the incident itself."
	}
	if len(chart.Series[0].Runs) > 1 {
		chart.Caption += " Where the line breaks, there are no samples."
	}
	return chart
}

// lagWords completes "Lag ...". Without trouble, a rise or a fall within the sawtooth of commits is not news.
func lagWords(g *episode.Episode, totals []lag.Total) string {
	first, peak, last := totals[0], lag.Peak(totals), totals[len(totals)-1]
	nearPeak := func(t lag.Total) bool { return float64(t.Lag) >= 0.9*float64(peak.Lag) }
	drained := lag.Peak(totals[len(totals)*3/4:]).Lag < peak.Lag*2/3
	change := fmt.Sprintf("from %s to %s in %s",
		human.Number(first.Lag), human.Count(last.Lag, "record"), human.Duration(last.At.Sub(first.At)))
	switch {
	case peak.Lag == 0:
		return "stayed at zero"
	case peak.Lag <= lag.SmallLag:
		return "never passed " + human.Count(peak.Lag, "record")
	case nearPeak(first) && last.Lag < first.Lag && (g.Now() == lag.Draining || drained):
		return "fell " + change
	case g.Incident == nil && !drained && g.Now() == lag.CaughtUp:
		return "never passed " + human.Count(peak.Lag, "record")
	case nearPeak(first) && nearPeak(last):
		return "stood at about " + human.Count(last.Lag, "record")
	case nearPeak(last):
		return "grew " + change
	case nearPeak(first):
		return "fell " + change
	}
	return fmt.Sprintf("peaked at %s at %s, and was %s at the end",
		human.Count(peak.Lag, "record"), human.Clock(peak.At), human.Number(last.Lag))
}
