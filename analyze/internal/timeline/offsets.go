package timeline

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/facts"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// turn words the start of a course: as it begins, if it had begun before the first sample, and once it has spread.
type turn struct {
	courses                 []facts.Course
	begins, already, spread string
	trouble                 bool
}

var turns = []turn{
	{
		[]facts.Course{facts.Frozen, facts.Paused},
		"Commits stop on %s.", "From the first sample on, nothing is committed on %s.", "By now commits have stopped on %s.", true,
	},
	{
		[]facts.Course{facts.Growing, facts.Rising},
		"Lag starts to grow on %s.", "From the first sample on, lag grows on %s.", "By now lag has grown on %s.", true,
	},
	{
		[]facts.Course{facts.Standing},
		"A backlog stands on %s.", "At the first sample, a backlog stands on %s.", "By now a backlog stands on %s.", true,
	},
	{
		[]facts.Course{facts.Draining},
		"Lag starts to fall on %s.", "From the first sample on, lag falls on %s.", "By now lag falls on %s.", false,
	},
}

// moments tells the first partitions to take the turn and, if others followed, the last.
func (t turn) moments(g *facts.Group) []diagnosis.Moment {
	var starts []facts.Point
	for _, track := range g.Tracks {
		if i := slices.IndexFunc(track.Spells, func(s facts.Spell) bool {
			return slices.Contains(t.courses, s.Course) && g.Window().Overlaps(s.Span())
		}); i >= 0 {
			starts = append(starts, track.Spells[i].First)
		}
	}
	// While the group still falls behind, one partition's brief recovery is no news.
	ongoing := g.Episode != nil && g.Episode.Status == diagnosis.Ongoing
	if len(starts) == 0 || t.trouble && g.Episode == nil || !t.trouble && ongoing {
		return nil
	}
	byTime := func(a, b facts.Point) int { return a.At.Compare(b.At) }
	first, last := slices.MinFunc(starts, byTime), slices.MaxFunc(starts, byTime)
	var leaders []evidence.Partition
	for _, start := range starts {
		if start.At.Sub(first.At) <= together {
			leaders = append(leaders, start.Row.Partition)
		}
	}
	text := t.begins
	if len(g.Lag) > 0 && !first.At.After(g.Lag[0].At) {
		text = t.already
	}
	moments := []diagnosis.Moment{moment(first.At, fmt.Sprintf(text, partitionList(leaders)), t.trouble, first.Quote())}
	if len(leaders) < len(starts) {
		share := human.Number(len(starts)) + " of " + human.Count(len(g.Tracks), "partition")
		if len(starts) == len(g.Tracks) {
			share = "every partition"
		}
		moments = append(moments, moment(last.At, fmt.Sprintf(t.spread, share), t.trouble, last.Quote()))
	}
	return moments
}

func courses(g *facts.Group) []diagnosis.Moment {
	var moments []diagnosis.Moment
	for _, turn := range turns {
		moments = append(moments, turn.moments(g)...)
	}
	if len(g.Tracks) == 0 && len(g.Lag) > 0 && g.Episode != nil { // a history of the whole group's lag
		moments = append(moments, moment(g.Worsening().From, "The first sign of trouble.", true, facts.Quote{}))
	}
	return moments
}

func jumps(g *facts.Group) []diagnosis.Moment {
	var moments []diagnosis.Moment
	for _, back := range []bool{true, false} {
		var all []facts.Jump
		var partitions []evidence.Partition
		for _, track := range g.Tracks {
			own := facts.Filter(track.Jumps, func(j facts.Jump) bool {
				return g.Window().Holds(j.After.At) && back == (j.After.Committed.Value < j.Before.Committed.Value)
			})
			if len(own) > 0 {
				all, partitions = append(all, own...), append(partitions, track.Partition)
			}
		}
		if len(all) > 0 {
			first := slices.MinFunc(all, func(a, b facts.Jump) int { return a.After.At.Compare(b.After.At) }).After
			way := map[bool]string{true: "back", false: "ahead"}[back]
			moments = append(moments, moment(first.At, "The committed offset jumps "+way+" on "+partitionList(partitions)+".", true, first.Quote()))
		}
	}
	return moments
}

func emptyings(g *facts.Group) []diagnosis.Moment {
	if g.Episode == nil || g.AssignsManually() {
		return nil
	}
	var moments []diagnosis.Moment
	empty := false
	for _, census := range g.EpisodeCensuses() {
		switch {
		case census.Empty() && !empty:
			moments, empty = append(moments, moment(census.At, "The group has no members.", true, census.Quote)), true
		case empty && (len(census.Members) > 0 || census.Count.Value > 0):
			moments, empty = append(moments, moment(census.At, "The group has members again.", false, census.Quote)), false
		}
	}
	return fold(moments)
}

// surge places a rise in traffic where the produce rate is first halfway up.
func surge(g *facts.Group, d *diagnosis.Group) []diagnosis.Moment {
	rates := facts.Filter(g.ProduceRates(), func(r facts.Rate) bool { return !g.Window().Known() || !r.From.After(g.Window().To) })
	if !found(d, diagnosis.ProducerSurge) || len(rates) < 2 {
		return nil
	}
	byRate := func(a, b facts.Rate) int { return cmp.Compare(a.PerSecond, b.PerSecond) }
	top := slices.Index(rates, slices.MaxFunc(rates, byRate))
	halfway := (slices.MinFunc(rates[:top+1], byRate).PerSecond + rates[top].PerSecond) / 2
	for top > 0 && rates[top-1].PerSecond > halfway {
		top--
	}
	return []diagnosis.Moment{moment(rates[top].From, "The produce rate rises.", false, facts.Quote{})}
}

func pauses(g *facts.Group, d *diagnosis.Group) []diagnosis.Moment {
	if !found(d, diagnosis.GCPause) || len(g.GC) == 0 {
		return nil
	}
	gc := facts.WithLongestPause(g.GC)
	longest := gc.Longest()
	text := "The longest stop for garbage collection begins, and lasts " + human.Duration(longest.Duration) + "."
	return []diagnosis.Moment{moment(longest.Span.From, text, true, longest.Quote)}
}

func earlierEpisodes(g *facts.Group) []diagnosis.Moment {
	if g.Episode == nil {
		return nil
	}
	var moments []diagnosis.Moment
	for _, span := range g.Episode.Earlier {
		moments = append(moments, moment(span.From, "An earlier episode begins, which this report does not explain.", false, facts.Quote{}))
	}
	return fold(moments)
}

// ending tells the peak, if lag came down from it, and how things stood at the end.
func ending(g *facts.Group) []diagnosis.Moment {
	if g.Episode == nil {
		return nil
	}
	var moments []diagnosis.Moment
	window := g.Window()
	if totals := g.TotalsIn(window); len(totals) > 0 && g.Episode.Status != diagnosis.Ongoing {
		peak := facts.Peak(totals)
		moments = append(moments, moment(peak.At, "Lag peaks at "+human.Count(peak.Lag, "record")+".", true, facts.Quote{}))
	}
	if g.Episode.Status == diagnosis.Resolved {
		return append(moments, moment(window.To, "The episode is over.", false, facts.Quote{}))
	}
	if len(g.Lag) > 0 {
		last := g.Lag[len(g.Lag)-1]
		moments = append(moments, moment(last.At, "At the last sample, lag is "+human.Count(last.Lag, "record")+".",
			g.Episode.Status == diagnosis.Ongoing, facts.Quote{}))
	}
	return moments
}
