package facts

import (
	"cmp"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// Total is the whole group at one time.
type Total struct {
	At  time.Time
	Lag int64
	// Produced and Consumed count offsets since the first sample. They are
	// unknown for a history of lag alone, and leave out jumps backwards.
	Produced, Consumed evidence.Maybe[int64]
}

// sumLag adds up the partitions at each sampled time. A partition that is
// missing from a sample counts with its last value, never as zero.
func (g *Group) sumLag() []Total {
	changes := map[time.Time]*Total{}
	for _, track := range g.Tracks {
		var before Point
		for _, point := range track.Points {
			if !point.Lag.Known {
				continue
			}
			if changes[point.At] == nil {
				changes[point.At] = &Total{At: point.At}
			}
			change := changes[point.At]
			change.Lag += point.Lag.Value - before.Lag.Value
			change.Produced = advance(change.Produced, before.HighWatermark, point.HighWatermark)
			change.Consumed = advance(change.Consumed, before.Committed, point.Committed)
			before = Point{
				Lag: point.Lag, Committed: cmp.Or(point.Committed, before.Committed),
				HighWatermark: cmp.Or(point.HighWatermark, before.HighWatermark),
			}
		}
	}
	totals := make([]Total, 0, len(changes))
	for _, change := range changes {
		totals = append(totals, *change)
	}
	slices.SortFunc(totals, func(a, b Total) int { return a.At.Compare(b.At) })
	for i := 1; i < len(totals); i++ {
		totals[i].Lag += totals[i-1].Lag
		totals[i].Produced.Value += totals[i-1].Produced.Value
		totals[i].Consumed.Value += totals[i-1].Consumed.Value
	}
	return g.withExportedTotals(totals)
}

// withExportedTotals adds a history of the whole group's lag, outside the time that the partitions' own figures cover.
func (g *Group) withExportedTotals(totals []Total) []Total {
	ownHistory := len(totals) >= 2 && !g.HasOffsetSeries()
	if len(g.seen.Totals) == 0 || ownHistory {
		return totals
	}
	exported := g.sumExportedTotals()
	if len(totals) < 2 {
		return exported
	}
	before := Filter(exported, func(t Total) bool { return t.At.Before(totals[0].At) })
	after := Filter(exported, func(t Total) bool { return t.At.After(totals[len(totals)-1].At) })
	return slices.Concat(before, totals, after)
}

func advance(sum, before, now evidence.Maybe[int64]) evidence.Maybe[int64] {
	if before.Known && now.Known {
		sum.Value += max(now.Value-before.Value, 0)
	}
	sum.Known = sum.Known || now.Known
	return sum
}

// sumExportedTotals also sets g.totals, the track that stands for the whole group.
func (g *Group) sumExportedTotals() []Total {
	exported := g.seen.Totals
	if whole := Filter(exported, func(t evidence.LagTotal) bool { return t.Topic == "" }); len(whole) > 0 {
		exported = whole
	}
	exported = slices.SortedStableFunc(slices.Values(exported), func(a, b evidence.LagTotal) int {
		return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.File, b.File))
	})
	var totals []Total
	var sum int64
	byTopic := map[string]int64{}
	g.totals = &Track{}
	for i, total := range exported {
		sum += total.Lag - byTopic[total.Topic]
		byTopic[total.Topic] = total.Lag
		if i+1 < len(exported) && exported[i+1].At.Equal(total.At) {
			continue
		}
		totals = append(totals, Total{At: total.At, Lag: sum})
		g.totals.Points = append(g.totals.Points, Point{At: total.At, Lag: evidence.Known(sum)})
	}
	return totals
}

// TotalLag is the group's lag as last seen. Partitions without a commit are left out.
func (g *Group) TotalLag() evidence.Maybe[int64] {
	if g.endsInTotals() {
		return evidence.Known(g.Lag[len(g.Lag)-1].Lag)
	}
	return LagOf(g.Tracks)
}

// LagOf adds up the tracks' lag as last seen.
func LagOf(tracks []*Track) evidence.Maybe[int64] {
	var sum evidence.Maybe[int64]
	for _, track := range tracks {
		sum.Value += track.Last.Lag.Value
		sum.Known = sum.Known || track.Last.Lag.Known
	}
	return sum
}

// DrainTime is how long the backlog will take to clear at the pace of the later half of its fall.
func (g *Group) DrainTime() evidence.Maybe[time.Duration] {
	if len(g.Lag) < 2 {
		return evidence.Maybe[time.Duration]{}
	}
	last := g.Lag[len(g.Lag)-1]
	peak := slices.Index(g.Lag, Peak(g.Lag))
	const fewestSamples = 10 // fewer are ruled by the steps that commits come in
	for _, from := range []int{min((peak+len(g.Lag))/2, len(g.Lag)-fewestSamples), peak} {
		if start := g.Lag[max(from, peak)]; start.Lag > last.Lag {
			return evidence.Known(human.Seconds(float64(last.Lag) / float64(start.Lag-last.Lag) * last.At.Sub(start.At).Seconds()))
		}
	}
	return evidence.Maybe[time.Duration]{}
}

// lagSpan is the time over which the lag was watched.
func (g *Group) lagSpan() Span {
	if len(g.Lag) == 0 {
		return Span{}
	}
	return Span{g.Lag[0].At, g.Lag[len(g.Lag)-1].At}
}

// TotalsIn returns the totals within a span.
func (g *Group) TotalsIn(span Span) []Total {
	return Filter(g.Lag, func(t Total) bool { return span.Holds(t.At) })
}

// Peak is the total with the most lag. There must be one.
func Peak(totals []Total) Total { return Most(totals, func(t Total) int64 { return t.Lag }) }

// Means are records a second over a whole span. Unlike a rate from commit to commit, they count the time without any.
type Means struct {
	Span
	Produced, Committed float64
}

// Means measures the group within a span.
func (g *Group) Means(span Span) (means Means, known bool) {
	totals := Filter(g.Lag, func(t Total) bool { return t.Produced.Known && t.Consumed.Known && span.Holds(t.At) })
	if len(totals) < 2 {
		return Means{}, false
	}
	return MeansBetween(totals[0], totals[len(totals)-1]), true
}

// MeansBetween measures from one total to a later one.
func MeansBetween(from, to Total) Means {
	span := Span{from.At, to.At}
	seconds := span.Duration().Seconds()
	return Means{span, float64(to.Produced.Value-from.Produced.Value) / seconds, float64(to.Consumed.Value-from.Consumed.Value) / seconds}
}
