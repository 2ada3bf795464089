package facts

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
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
			before = point
		}
	}
	if len(changes) < 2 && len(g.seen.Totals) > 0 {
		return g.sumExportedTotals()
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
	return totals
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
	if g.totals != nil {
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

// Moved reports whether the committed offset ever changed.
func (t *Track) Moved() bool {
	return slices.ContainsFunc(t.positions, func(p Point) bool { return p.Committed != t.positions[0].Committed })
}

// During returns the points within a span that give both offsets.
func (t *Track) During(span Span) []Point {
	if !span.Known() {
		return t.positions
	}
	from := sort.Search(len(t.positions), func(i int) bool { return !t.positions[i].At.Before(span.From) })
	to := sort.Search(len(t.positions), func(i int) bool { return t.positions[i].At.After(span.To) })
	return t.positions[from:max(from, to)]
}

// PeakLag is the greatest lag within a span, or the last one seen.
func (t *Track) PeakLag(span Span) int64 {
	peak := t.Last.Lag.Value
	for _, point := range t.Points {
		if span.Holds(point.At) {
			peak = max(peak, point.Lag.Value)
		}
	}
	return peak
}

// ProduceRate is the offsets written a second within a span.
func (t *Track) ProduceRate(span Span) evidence.Maybe[float64] {
	return rateOf(t.During(span), func(p Point) int64 { return p.HighWatermark.Value })
}

// CommitRate is the offsets committed a second within a span. It is measured
// from one commit to another where there are enough, as commits come in steps.
func (t *Track) CommitRate(span Span) evidence.Maybe[float64] {
	points := t.During(span)
	if moves := commitIndexes(points); len(moves) >= 3 {
		points = points[moves[0] : moves[len(moves)-1]+1]
	}
	return rateOf(points, func(p Point) int64 { return p.Committed.Value })
}

func rateOf(points []Point, offset func(Point) int64) evidence.Maybe[float64] {
	if len(points) < 2 {
		return evidence.Maybe[float64]{}
	}
	var advanced int64
	for i := 1; i < len(points); i++ {
		advanced += max(offset(points[i])-offset(points[i-1]), 0)
	}
	return evidence.Known(float64(advanced) / points[len(points)-1].At.Sub(points[0].At).Seconds())
}

// commitIndexes lists the points that show a new committed offset.
func commitIndexes(points []Point) []int {
	var moves []int
	for i := 1; i < len(points); i++ {
		if points[i].Committed != points[i-1].Committed {
			moves = append(moves, i)
		}
	}
	return moves
}

// ProduceRate adds up the tracks' produce rates.
func ProduceRate(tracks []*Track, span Span) evidence.Maybe[float64] {
	return sumRates(tracks, func(t *Track) evidence.Maybe[float64] { return t.ProduceRate(span) })
}

// CommitRate adds up the tracks' commit rates.
func CommitRate(tracks []*Track, span Span) evidence.Maybe[float64] {
	return sumRates(tracks, func(t *Track) evidence.Maybe[float64] { return t.CommitRate(span) })
}

func sumRates(tracks []*Track, rate func(*Track) evidence.Maybe[float64]) evidence.Maybe[float64] {
	var sum evidence.Maybe[float64]
	for _, track := range tracks {
		if r := rate(track); r.Known {
			sum = evidence.Known(sum.Value + r.Value)
		}
	}
	return sum
}

// Rate is records a second over a span.
type Rate struct {
	Span
	PerSecond float64
}

// ProduceRates is the group's produce rate in windows that are long enough for
// whole-second stamps not to matter.
func (g *Group) ProduceRates() []Rate {
	totals := Filter(g.Lag, func(t Total) bool { return t.Produced.Known })
	if len(totals) < 2 {
		return nil
	}
	const mostWindows = 200
	whole := totals[len(totals)-1].At.Sub(totals[0].At)
	window := max(min(8*time.Second, whole/4), whole/mostWindows)
	var rates []Rate
	from := totals[0]
	for _, to := range totals[1:] {
		if length := to.At.Sub(from.At); length >= window {
			rates = append(rates, Rate{Span{from.At, to.At}, float64(to.Produced.Value-from.Produced.Value) / length.Seconds()})
			from = to
		}
	}
	return rates
}

// DrainTime is how long the backlog will take to clear at the pace of the later half of its fall.
func (g *Group) DrainTime() evidence.Maybe[time.Duration] {
	if len(g.Lag) < 2 {
		return evidence.Maybe[time.Duration]{}
	}
	last := g.Lag[len(g.Lag)-1]
	peak := slices.Index(g.Lag, slices.MaxFunc(g.Lag, func(a, b Total) int { return cmp.Compare(a.Lag, b.Lag) }))
	const fewestSamples = 10 // fewer are ruled by the steps that commits come in
	for _, from := range []int{min((peak+len(g.Lag))/2, len(g.Lag)-fewestSamples), peak} {
		if start := g.Lag[max(from, peak)]; start.Lag > last.Lag {
			return evidence.Known(Seconds(float64(last.Lag) / float64(start.Lag-last.Lag) * last.At.Sub(start.At).Seconds()))
		}
	}
	return evidence.Maybe[time.Duration]{}
}

// FastestCommitRate is the best pace that the partition's owner was seen to keep from one commit to the next.
func (t *Track) FastestCommitRate() float64 {
	fastest, moves := 0.0, commitIndexes(t.positions)
	for k := 1; k < len(moves); k++ {
		fastest = max(fastest, rateOf([]Point{t.positions[moves[k-1]], t.positions[moves[k]]}, func(p Point) int64 { return p.Committed.Value }).Value)
	}
	return fastest
}
