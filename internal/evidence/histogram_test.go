package evidence

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

func TestMergedHistogramsKeepQuantilesToOnePercent(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var halves [2]Histogram
	var all []time.Duration
	var sum time.Duration
	for i := range 2000 {
		d := time.Duration(math.Exp(random.Float64()*10) * float64(time.Millisecond))
		halves[i%2].Add(d)
		all, sum = append(all, d), sum+d
	}
	merged := halves[0]
	merged.Merge(halves[1])
	slices.Sort(all)
	if merged.Min != all[0] || merged.Max != all[1999] || merged.Mean() != sum/2000 {
		t.Errorf("min, max, mean = %v, %v, %v; want %v, %v, %v", merged.Min, merged.Max, merged.Mean(), all[0], all[1999], sum/2000)
	}
	for _, q := range []float64{0.1, 0.5, 0.99, 1} {
		want := all[int(math.Ceil(q*2000))-1]
		if got := merged.Quantile(q); math.Abs(float64(got-want)) > 0.01*float64(want) {
			t.Errorf("quantile %v = %v, want %v", q, got, want)
		}
	}
}
