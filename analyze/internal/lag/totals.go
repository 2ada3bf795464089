package lag

import (
	"cmp"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/timespan"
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
func sumLag(all []*Series) []Total {
	longest := 0
	for _, s := range all {
		longest = max(longest, len(s.Samples))
	}
	times := lists.NewIndex[time.Time](longest)
	totals := make([]Total, 0, longest) // at first, by how much each changed
	for _, s := range all {
		var lag int64
		var committed, end evidence.Maybe[int64]
		for _, point := range s.Samples {
			if !point.Lag().Known {
				continue
			}
			number, isNew := times.Of(point.At())
			if isNew {
				totals = append(totals, Total{At: point.At()})
			}
			change := &totals[number]
			change.Lag += point.Lag().Value - lag
			change.Produced = advance(change.Produced, end, point.HighWatermark())
			change.Consumed = advance(change.Consumed, committed, point.Committed())
			lag, committed, end = point.Lag().Value, cmp.Or(point.Committed(), committed), cmp.Or(point.HighWatermark(), end)
		}
	}
	slices.SortFunc(totals, func(a, b Total) int { return a.At.Compare(b.At) })
	for i := 1; i < len(totals); i++ {
		totals[i].Lag += totals[i-1].Lag
		totals[i].Produced.Value += totals[i-1].Produced.Value
		totals[i].Consumed.Value += totals[i-1].Consumed.Value
	}
	spreadProduced(all, totals)
	return totals
}

func advance(sum, before, now evidence.Maybe[int64]) evidence.Maybe[int64] {
	if before.Known && now.Known {
		sum.Value += max(now.Value-before.Value, 0)
	}
	sum.Known = sum.Known || now.Known
	return sum
}

// sumExported adds up a history of lag by topic, unless it has the whole group's too.
func sumExported(exported []evidence.LagTotal) *Series {
	if whole := lists.Filter(exported, func(t evidence.LagTotal) bool { return t.Topic == "" }); len(whole) > 0 {
		exported = whole
	}
	exported = slices.SortedStableFunc(slices.Values(exported), func(a, b evidence.LagTotal) int {
		return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Topic, b.Topic), a.CompareFile(&b.Origin))
	})
	var sum int64
	group, byTopic := &Series{}, map[string]int64{}
	for i, total := range exported {
		sum += total.Lag - byTopic[total.Topic]
		byTopic[total.Topic] = total.Lag
		if i+1 == len(exported) || !exported[i+1].At.Equal(total.At) {
			group.Samples = append(group.Samples, pointSample(Point{At: total.At, Lag: evidence.Known(sum)}))
		}
	}
	return group
}

// extendedBy adds a history of the whole group's lag, outside the time that the partitions' own figures cover.
func extendedBy(totals []Total, history *Series) []Total {
	var exported []Total
	for _, point := range history.Samples {
		exported = append(exported, Total{At: point.At(), Lag: point.Lag().Value})
	}
	if len(totals) < 2 {
		return exported
	}
	before := lists.Filter(exported, func(t Total) bool { return t.At.Before(totals[0].At) })
	after := lists.Filter(exported, func(t Total) bool { return t.At.After(totals[len(totals)-1].At) })
	return slices.Concat(before, totals, after)
}

// DrainTime is how long the backlog will take to clear at the pace of the later half of its fall.
func (o *Offsets) DrainTime() evidence.Maybe[time.Duration] {
	if len(o.Lag) < 2 {
		return evidence.Maybe[time.Duration]{}
	}
	last := o.Lag[len(o.Lag)-1]
	peak := slices.Index(o.Lag, Peak(o.Lag))
	const fewestSamples = 10 // fewer are ruled by the steps that commits come in
	for _, from := range []int{min((peak+len(o.Lag))/2, len(o.Lag)-fewestSamples), peak} {
		if start := o.Lag[max(from, peak)]; start.Lag > last.Lag {
			fallsLeft := float64(last.Lag) / float64(start.Lag-last.Lag)
			return evidence.Known(human.Seconds(fallsLeft * last.At.Sub(start.At).Seconds()))
		}
	}
	return evidence.Maybe[time.Duration]{}
}

// TotalsIn returns the totals within a span.
func (o *Offsets) TotalsIn(span timespan.Span) []Total {
	return within(o.Lag, span, func(t Total) time.Time { return t.At })
}

// Peak is the total with the most lag. There must be one.
func Peak(totals []Total) Total { return lists.Most(totals, func(t Total) int64 { return t.Lag }) }

// Means are records a second over a whole span. Unlike a rate from commit to commit, they count the time without any.
type Means struct {
	timespan.Span
	Produced, Committed float64
}

// Means measures the group within a span.
func (o *Offsets) Means(span timespan.Span) (means Means, known bool) {
	totals := lists.Only(o.TotalsIn(span), func(t Total) bool { return t.Produced.Known && t.Consumed.Known })
	if len(totals) < 2 {
		return Means{}, false
	}
	return MeansBetween(totals[0], totals[len(totals)-1]), true
}

// MeansBetween measures from one total to a later one.
func MeansBetween(from, to Total) Means {
	span := timespan.Of(from.At, to.At)
	seconds := span.Duration().Seconds()
	return Means{
		Span:      span,
		Produced:  float64(to.Produced.Value-from.Produced.Value) / seconds,
		Committed: float64(to.Consumed.Value-from.Consumed.Value) / seconds,
	}
}
