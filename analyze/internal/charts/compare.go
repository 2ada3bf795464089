package charts

import (
	"fmt"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/internal/human"
)

// Compare returns the charts that show a baseline and a later run together.
func Compare(before, after *episode.Episode) []diagnosis.Chart {
	var charts []diagnosis.Chart
	for _, draw := range []func(before, after *episode.Episode) *diagnosis.Chart{compareLag, compareRates, compareBatches} {
		if chart := draw(before, after); chart != nil {
			charts = append(charts, *chart)
		}
	}
	return charts
}

func compareLag(before, after *episode.Episode) *diagnosis.Chart {
	earlier, later := totalsInView(before), totalsInView(after)
	if len(earlier) < 2 || len(later) < 2 {
		return nil
	}
	return &diagnosis.Chart{
		Name: "lag-before-after", Unit: diagnosis.Records, Elapsed: true,
		Title:   "Before, lag " + lagWords(before, earlier) + "; after, it " + lagWords(after, later),
		Caption: "The two runs on one axis, each from its first sample.",
		Series: []diagnosis.Series{line("After", diagnosis.Neutral, elapsed(lagPoints(later))),
			line("Before", diagnosis.Bad, elapsed(lagPoints(earlier)))},
	}
}

func elapsed(points []diagnosis.Point) []diagnosis.Point {
	start := points[0].At
	for i := range points {
		points[i].At = time.Unix(0, 0).UTC().Add(points[i].At.Sub(start))
	}
	return points
}

func compareRates(before, after *episode.Episode) *diagnosis.Chart {
	was, wasKnown := before.Means(before.Window())
	is, isKnown := after.Means(after.Window())
	if !wasKnown || !isKnown {
		return nil
	}
	return &diagnosis.Chart{
		Name: "rates-before-after", Unit: diagnosis.RecordsPerSecond,
		Title:   fmt.Sprintf("The group committed %s before, and %s after", human.Rate(was.Committed), human.Decimal(is.Committed)),
		Caption: "Means over each run. A backlog shrinks only while more is committed than produced.",
		Bars: []diagnosis.Bar{
			{Label: "Produced before", Value: was.Produced, Tone: diagnosis.Muted},
			{Label: "Committed before", Value: was.Committed, Tone: diagnosis.Bad},
			{Label: "Produced after", Value: is.Produced, Tone: diagnosis.Muted},
			{Label: "Committed after", Value: is.Committed},
		},
	}
}

// compareBatches is for a baseline whose batches were too long, and did end.
func compareBatches(before, after *episode.Episode) *diagnosis.Chart {
	if before.LongestBatch() == 0 {
		return nil
	}
	chart := &diagnosis.Chart{Name: "batch-time-before-after", Unit: diagnosis.Seconds, Caption: limitCaption}
	var batches []string
	for i, g := range []*episode.Episode{before, after} {
		records, limit := g.Settings.PollRecords.Value, g.Settings.PollInterval.Duration()
		if !g.RecordTime.Measured() || g.Settings.PollRecords.Assumed() || records <= 0 || limit <= 0 {
			return nil
		}
		when := []string{"before", "after"}[i]
		batch := g.FullBatch()
		label := fmt.Sprintf("%s, %s × %s", human.Capital(when),
			g.Settings.PollRecords.Mark(human.Count(records, "record")), human.Duration(g.RecordTime.Mean))
		bar := diagnosis.Bar{Label: label, Value: batch.Seconds(), Tone: diagnosis.Good}
		if len(g.Evictions) > 0 || batch > limit {
			bar.Tone = diagnosis.Bad
		}
		chart.Bars, batches = append(chart.Bars, bar), append(batches, g.Settings.PollRecords.Mark(human.Duration(batch)))
		chart.Limits = append(chart.Limits, limitOf("Limit "+when, limit, g.Settings.LimitWords(limit)))
	}
	if chart.Limits[0].Value == chart.Limits[1].Value {
		limit := after.Settings.PollInterval.Duration()
		chart.Limits = []diagnosis.Limit{limitOf("Limit", limit, after.Settings.LimitWords(limit))}
	}
	chart.Title = fmt.Sprintf("A full batch took %s before, and %s after", batches[0], batches[1])
	return chart
}
