package lag

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/parallel"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// ProduceRate is the offsets written a second within a span.
func (s *Series) ProduceRate(span timespan.Span) evidence.Maybe[float64] {
	return rateOf(s.During(span), Sample.HighWatermark)
}

// CommitRate is the offsets committed a second within a span. It is measured
// from one commit to another where there are enough, as commits come in steps. A wait at either
// end that is far longer than those steps does count: the owner may have served its other partitions.
func (s *Series) CommitRate(span timespan.Span) evidence.Maybe[float64] {
	const farLonger = 2
	points := s.During(span)
	if moves := slices.Collect(commitIndexes(points)); len(moves) >= 3 {
		var longestStep time.Duration
		for k := 1; k < len(moves); k++ {
			longestStep = max(longestStep, points[moves[k]].At().Sub(points[moves[k-1]].At()))
		}
		from, to := moves[0], moves[len(moves)-1]
		if points[len(points)-1].At().Sub(points[to].At()) <= farLonger*longestStep {
			points = points[:to+1]
		}
		if points[from].At().Sub(points[0].At()) <= farLonger*longestStep {
			points = points[from:]
		}
	}
	return rateOf(points, Sample.Committed)
}

func rateOf(points []Sample, offset func(Sample) evidence.Maybe[int64]) evidence.Maybe[float64] {
	if len(points) < 2 {
		return evidence.Maybe[float64]{}
	}
	var advanced int64
	before := offset(points[0]).Value
	for _, point := range points[1:] {
		now := offset(point).Value
		advanced, before = advanced+max(now-before, 0), now
	}
	return evidence.Known(float64(advanced) / points[len(points)-1].At().Sub(points[0].At()).Seconds())
}

// ProduceRate adds up the tracks' produce rates.
func ProduceRate(tracks []*Track, span timespan.Span) evidence.Maybe[float64] {
	return sumRates(tracks, func(t *Track) evidence.Maybe[float64] { return t.ProduceRate(span) })
}

// CommitRate adds up the tracks' commit rates.
func CommitRate(tracks []*Track, span timespan.Span) evidence.Maybe[float64] {
	return sumRates(tracks, func(t *Track) evidence.Maybe[float64] { return t.CommitRate(span) })
}

func sumRates(tracks []*Track, rate func(*Track) evidence.Maybe[float64]) evidence.Maybe[float64] {
	var sum evidence.Maybe[float64]
	for _, r := range parallel.MapBatches(tracks, partitionsInBatch, rate) {
		if r.Known {
			sum = evidence.Known(sum.Value + r.Value)
		}
	}
	return sum
}

// Rate is records a second over a span.
type Rate struct {
	timespan.Span
	PerSecond float64
}

// ProduceRates is the group's produce rate in windows that are long enough for
// whole-second stamps not to matter.
func (o *Offsets) ProduceRates() []Rate {
	since := allEndsKnownFrom(o.Series)
	totals := lists.Only(o.Lag, func(t Total) bool { return t.Produced.Known && !t.At.Before(since) })
	if len(totals) < 2 {
		return nil
	}
	const mostWindows = 200
	whole := totals[len(totals)-1].At.Sub(totals[0].At)
	window := max(min(8*time.Second, whole/4), whole/mostWindows)
	rates := make([]Rate, 0, min(len(totals), mostWindows))
	from := totals[0]
	for _, to := range totals[1:] {
		if to.At.Sub(from.At) >= window {
			rates = append(rates, Rate{timespan.Of(from.At, to.At), MeansBetween(from, to).Produced})
			from = to
		}
	}
	return rates
}

// FastestCommitRate is the best pace that any partition was seen to keep from one commit to the next.
func (o *Offsets) FastestCommitRate() (fastest float64) {
	for _, rate := range parallel.MapBatches(o.Series, partitionsInBatch, (*Series).fastestCommitRate) {
		fastest = max(fastest, rate)
	}
	return fastest
}

func (s *Series) fastestCommitRate() float64 {
	fastest, previous := 0.0, 0
	for commit := range commitIndexes(s.positions) {
		if previous > 0 {
			fastest = max(fastest, commitRateBetween(s.positions[previous], s.positions[commit]))
		}
		previous = commit
	}
	return fastest
}

// commitRateBetween is negative where the offset went back.
func commitRateBetween(from, to Sample) float64 {
	return float64(to.Committed().Value-from.Committed().Value) / to.At().Sub(from.At()).Seconds()
}

// rebalancePause is added to a member's time with its partitions, as it may have worked before its first sample.
const rebalancePause = 10 * time.Second

// BestMemberRate is the highest commit rate that one member kept up within a span. It errs
// low: one batch is left out, as its first commit may be of work that was done earlier.
func (t *Trends) BestMemberRate(span timespan.Span, maxPollRecords int64) float64 {
	records, watched := map[string]int64{}, map[string]timespan.Span{}
	for _, track := range t.TracksWhere(func(t *Track) bool { return len(t.Jumps) == 0 }) {
		points := track.During(span)
		for i := 1; i < len(points); i++ {
			from, to := points[i-1], points[i]
			if member := to.Row().Member(); member != "" && member == from.Row().Member() {
				records[member] += to.Committed().Value - from.Committed().Value
				watched[member] = watched[member].With(from.At()).With(to.At())
			}
		}
	}
	var best float64
	for member, span := range watched {
		best = max(best, float64(records[member]-maxPollRecords)/(span.Duration()+rebalancePause).Seconds())
	}
	return best
}
