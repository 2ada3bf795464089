package tuning

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/internal/human"
)

const (
	drawnBatches = 1000
	// mostDraws bounds the work for huge batches, which are scaled up from this many records.
	mostDraws = 2000
)

// longestDrawn fills batches at random from the recorded times, and returns the longest. The seed
// is fixed, so the answer is the same every time.
func (r RecordTime) longestDrawn(records int64) time.Duration {
	bins := r.Samples.Bins
	ends, values := make([]int64, len(bins)), make([]float64, len(bins))
	var count int64
	for i, bin := range bins {
		count += bin.Count
		ends[i], values[i] = count, bin.Value().Seconds()
	}
	random := rand.New(rand.NewPCG(1, 1))
	draws := min(records, mostDraws)
	var longest float64
	for range drawnBatches {
		var sum float64
		for range draws {
			i, _ := slices.BinarySearch(ends, random.Int64N(count)+1)
			sum += values[i]
		}
		longest = max(longest, sum)
	}
	drawn := human.Seconds(longest * float64(records) / float64(draws))
	// The slowest record did come, however rarely it is drawn.
	withSlowest := r.Samples.Max + human.Seconds(r.Samples.Quantile(0.5).Seconds()*float64(records-1))
	return max(drawn, withSlowest)
}
