package evidence

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// Histogram holds durations in bins that are 2% wide, so quantiles are right
// to 1% while the count, sum and extremes are exact.
type Histogram struct {
	Count int64         `json:"count"`
	Sum   time.Duration `json:"sum_ns"`
	Min   time.Duration `json:"min_ns"`
	Max   time.Duration `json:"max_ns"`
	Bins  []Bin         `json:"bins"` // sorted by Index
}

// Bin counts the durations near 1.02^Index microseconds.
type Bin struct {
	Index int32 `json:"i"`
	Count int64 `json:"n"`
}

const binGrowth = 1.02

var logBinGrowth = math.Log(binGrowth)

// Value is the duration in the middle of the bin.
func (b Bin) Value() time.Duration {
	return time.Duration(math.Pow(binGrowth, float64(b.Index)) * float64(time.Microsecond))
}

// Add counts one duration.
func (h *Histogram) Add(d time.Duration) {
	micros := max(float64(d)/float64(time.Microsecond), 1)
	h.addBin(Bin{Index: int32(math.Round(math.Log(micros) / logBinGrowth)), Count: 1})
	h.addTotals(1, d, d, d)
}

// Merge counts all of other's durations.
func (h *Histogram) Merge(other Histogram) {
	if other.Count == 0 {
		return
	}
	for _, bin := range other.Bins {
		h.addBin(bin)
	}
	h.addTotals(other.Count, other.Sum, other.Min, other.Max)
}

func (h *Histogram) addBin(bin Bin) {
	i, found := slices.BinarySearchFunc(h.Bins, bin.Index, func(b Bin, index int32) int { return cmp.Compare(b.Index, index) })
	if found {
		h.Bins[i].Count += bin.Count
		return
	}
	h.Bins = slices.Insert(h.Bins, i, bin)
}

func (h *Histogram) addTotals(count int64, sum, least, most time.Duration) {
	if h.Count == 0 {
		h.Min = least
	}
	h.Count += count
	h.Sum += sum
	h.Min, h.Max = min(h.Min, least), max(h.Max, most)
}

// Mean is the average duration, or 0 if there are none.
func (h Histogram) Mean() time.Duration {
	if h.Count == 0 {
		return 0
	}
	return h.Sum / time.Duration(h.Count)
}

// Quantile is the duration that a share q of the others don't exceed.
func (h Histogram) Quantile(q float64) time.Duration {
	rank := int64(math.Ceil(q * float64(h.Count)))
	if rank >= h.Count {
		return h.Max
	}
	var seen int64
	for _, bin := range h.Bins {
		if seen += bin.Count; seen >= rank {
			return min(max(bin.Value(), h.Min), h.Max)
		}
	}
	return h.Max
}
