package timeline

import (
	"fmt"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// turn words the start of a trend: as it begins, if it had begun before the first sample, and once it has spread.
type turn struct {
	trends                  []lag.Trend
	begins, already, spread string
	trouble                 bool
}

var turns = []turn{
	{
		[]lag.Trend{lag.Frozen, lag.Paused},
		"Commits stop on %s.", "From the first sample on, nothing is committed on %s.", "By now commits have stopped on %s.", true,
	},
	{
		[]lag.Trend{lag.Growing, lag.Rising},
		"Lag starts to grow on %s.", "From the first sample on, lag grows on %s.", "By now lag has grown on %s.", true,
	},
	{
		[]lag.Trend{lag.Standing},
		"A backlog stands on %s.", "At the first sample, a backlog stands on %s.", "By now a backlog stands on %s.", true,
	},
	{
		[]lag.Trend{lag.Draining},
		"Lag starts to fall on %s.", "From the first sample on, lag falls on %s.", "By now lag falls on %s.", false,
	},
}

// moments tells the first partitions to take the turn and, if others followed, the last.
func (t turn) moments(g *episode.Episode) []diagnosis.Moment {
	var starts []lag.Point
	for _, track := range g.Tracks {
		if i := slices.IndexFunc(track.Phases, func(p lag.Phase) bool {
			return slices.Contains(t.trends, p.Trend) && g.Window().Overlaps(p.Span())
		}); i >= 0 {
			starts = append(starts, track.Phases[i].First)
		}
	}
	// While the group still falls behind, one partition's brief recovery is no news.
	ongoing := g.Incident != nil && g.Incident.Status == diagnosis.Ongoing
	if len(starts) == 0 || t.trouble && g.Incident == nil || !t.trouble && ongoing {
		return nil
	}
	byTime := func(a, b lag.Point) int { return a.At.Compare(b.At) }
	first, last := slices.MinFunc(starts, byTime), slices.MaxFunc(starts, byTime)
	var earliest []evidence.Partition
	for _, start := range starts {
		if start.At.Sub(first.At) <= together {
			earliest = append(earliest, start.Row.Partition())
		}
	}
	text := t.begins
	if len(g.Lag) > 0 && !first.At.After(g.Lag[0].At) {
		text = t.already
	}
	moments := []diagnosis.Moment{moment(first.At, fmt.Sprintf(text, partitionList(earliest)), t.trouble, first.Quote())}
	if len(earliest) < len(starts) {
		share := human.Number(len(starts)) + " of " + human.Count(len(g.Tracks), "partition")
		if len(starts) == len(g.Tracks) {
			share = "every partition"
		}
		moments = append(moments, moment(last.At, fmt.Sprintf(t.spread, share), t.trouble, last.Quote()))
	}
	return moments
}

func trends(g *episode.Episode) []diagnosis.Moment {
	var moments []diagnosis.Moment
	for _, turn := range turns {
		moments = append(moments, turn.moments(g)...)
	}
	if len(g.Tracks) == 0 && len(g.Lag) > 0 && g.Incident != nil { // a history of the whole group's lag
		moments = append(moments, moment(g.Worsening().From, "The first sign of trouble.", true, cite.Quote{}))
	}
	return moments
}

func jumps(g *episode.Episode) []diagnosis.Moment {
	var moments []diagnosis.Moment
	for _, way := range []string{"back", "ahead"} {
		var all []lag.Jump
		var partitions []evidence.Partition
		for _, track := range g.Tracks {
			own := lists.Filter(track.Jumps, func(j lag.Jump) bool {
				wentBack := j.After.Committed.Value < j.Before.Committed.Value
				return g.Window().Holds(j.After.At) && wentBack == (way == "back")
			})
			if len(own) > 0 {
				all, partitions = append(all, own...), append(partitions, track.Partition)
			}
		}
		if len(all) > 0 {
			first := slices.MinFunc(all, func(a, b lag.Jump) int { return a.After.At.Compare(b.After.At) }).After
			text := "The committed offset jumps " + way + " on " + partitionList(partitions) + "."
			moments = append(moments, moment(first.At, text, true, first.Quote()))
		}
	}
	return moments
}

func emptyings(g *episode.Episode) []diagnosis.Moment {
	if g.Incident == nil || g.AssignsManually() {
		return nil
	}
	var moments []diagnosis.Moment
	empty := false
	for _, sample := range g.EpisodeMemberSamples() {
		switch {
		case sample.Empty() && !empty:
			moments, empty = append(moments, moment(sample.At, "The group has no members.", true, sample.Quote)), true
		case empty && (len(sample.Members) > 0 || sample.Count.Value > 0):
			moments, empty = append(moments, moment(sample.At, "The group has members again.", false, sample.Quote)), false
		}
	}
	return fold(moments)
}

func earlierEpisodes(g *episode.Episode) []diagnosis.Moment {
	if g.Incident == nil {
		return nil
	}
	var moments []diagnosis.Moment
	for _, span := range g.Incident.Earlier {
		moments = append(moments, moment(span.From, "An earlier incident begins, which this report does not explain.", false, cite.Quote{}))
	}
	return fold(moments)
}

// ending tells the peak, if lag came down from it, and how things stood at the end.
func ending(g *episode.Episode) []diagnosis.Moment {
	if g.Incident == nil {
		return nil
	}
	var moments []diagnosis.Moment
	window := g.Window()
	if totals := g.TotalsIn(window); len(totals) > 0 && g.Incident.Status != diagnosis.Ongoing {
		peak := lag.Peak(totals)
		moments = append(moments, moment(peak.At, "Lag peaks at "+human.Count(peak.Lag, "record")+".", true, cite.Quote{}))
	}
	if g.Incident.Status == diagnosis.Resolved {
		return append(moments, moment(window.To, "The incident is over.", false, cite.Quote{}))
	}
	if len(g.Lag) > 0 {
		last := g.Lag[len(g.Lag)-1]
		moments = append(moments, moment(last.At, "At the last sample, lag is "+human.Count(last.Lag, "record")+".",
			g.Incident.Status == diagnosis.Ongoing, cite.Quote{}))
	}
	return moments
}
