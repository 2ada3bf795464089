// Package charts picks the pictures that bear on a verdict, and titles each
// with what it shows about the incident.
package charts

import (
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/timespan"
)

// incident is a group's facts and what was concluded from them.
type incident struct {
	*episode.Episode
	result *diagnosis.Group
}

// kinds lists the charts in the order shown. One whose evidence is missing, or shows nothing, returns nil.
var kinds = []struct {
	draw func(incident) *diagnosis.Chart
	// causes are the findings that the chart bears on; none leaves it to the chart.
	causes []diagnosis.Cause
}{
	{lagChart, nil},
	{batchChart, []diagnosis.Cause{diagnosis.SlowProcessing, diagnosis.PollTimeout, diagnosis.StuckHandler, diagnosis.Deadlock}},
	{partitionChart, nil},
	{networkChart, []diagnosis.Cause{diagnosis.NetworkSaturated, diagnosis.FetchStarved, diagnosis.Throttled}},
	{gcChart, []diagnosis.Cause{diagnosis.GCPause}},
	{cpuChart, []diagnosis.Cause{diagnosis.CPUSaturated}},
	{memberChart, []diagnosis.Cause{
		diagnosis.SlowProcessing, diagnosis.PollTimeout, diagnosis.StuckHandler, diagnosis.Deadlock, diagnosis.SessionTimeout, diagnosis.GCPause,
		diagnosis.MemberChurn, diagnosis.ConsumerDied, diagnosis.OutOfMemory, diagnosis.NoConsumers, diagnosis.TooFewPartitions, diagnosis.Stalled,
	}},
	{rateChart, nil},
	{threadChart, nil},
}

// Of returns the charts for a group whose findings and tuning are in d.
func Of(g *episode.Episode, d *diagnosis.Group) []diagnosis.Chart {
	in := incident{g, d}
	var charts []diagnosis.Chart
	for _, kind := range kinds {
		if kind.causes != nil && !in.found(kind.causes...) {
			continue
		}
		if chart := kind.draw(in); chart != nil {
			charts = append(charts, *chart)
		}
	}
	return charts
}

// found reports whether one of the causes took part, rather than being only a risk.
func (in incident) found(causes ...diagnosis.Cause) bool {
	return slices.Contains(causes, in.result.Verdict.Cause) || slices.ContainsFunc(in.result.Findings, func(f diagnosis.Finding) bool {
		return f.Role != diagnosis.Risk && slices.Contains(causes, f.Cause)
	})
}

// root is the verdict's finding, or an empty one.
func (in incident) root() diagnosis.Finding {
	if findings := in.result.Findings; len(findings) > 0 && findings[0].Cause == in.result.Verdict.Cause {
		return findings[0]
	}
	return diagnosis.Finding{}
}

// view is the episode with as much time again on each side, so that days of calm don't squeeze it.
func view(g *episode.Episode) timespan.Span {
	margin := max(g.Window().Duration(), shortestMargin)
	return g.Window().Widen(margin, margin)
}
