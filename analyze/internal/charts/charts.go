// Package charts picks the pictures that bear on a verdict, and titles each
// with what it shows about the incident.
package charts

import (
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// incident is a group's facts and what was concluded from them.
type incident struct {
	*episode.Episode
	result *diagnosis.Group
	wanted []ID
}

// ID names a chart, or a way to draw one, that a cause can ask for.
type ID int

// The charts that are drawn only when a cause asks for them.
const (
	SlowBatches ID = iota
	UnfinishedBatches
	Network
	GC
	CPU
	Members
	Restarts    // Members, titled by how often they started
	IdleMembers // Members, titled by those without partitions
	EmptyGroup  // Members, titled by their loss
	Threads
	EachPartition // even where they all lag, and not by host
	ByMember      // EachPartition, grouped by owner
)

// OfRootsOnly reports whether the chart would only distract where its cause is a symptom.
func (id ID) OfRootsOnly() bool { return id >= EmptyGroup }

// kinds lists the charts in the order shown. One whose evidence is missing, or shows nothing, returns nil.
var kinds = []struct {
	draw func(incident) *diagnosis.Chart
	ids  []ID // one of them must be asked for; none leaves it to the chart
}{
	{lagChart, nil},
	{batchChart, []ID{SlowBatches, UnfinishedBatches}},
	{partitionChart, nil},
	{networkChart, []ID{Network}},
	{gcChart, []ID{GC}},
	{cpuChart, []ID{CPU}},
	{memberChart, []ID{Members}},
	{rateChart, nil},
	{threadChart, []ID{Threads}},
}

// Of returns the charts for a group whose findings and tuning are in d.
func Of(g *episode.Episode, d *diagnosis.Group, wanted []ID) []diagnosis.Chart {
	in := incident{g, d, wanted}
	var charts []diagnosis.Chart
	for _, kind := range kinds {
		if kind.ids != nil && !slices.ContainsFunc(kind.ids, in.wants) {
			continue
		}
		if chart := kind.draw(in); chart != nil {
			charts = append(charts, *chart)
		}
	}
	return charts
}

func (in incident) wants(id ID) bool { return slices.Contains(in.wanted, id) }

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
