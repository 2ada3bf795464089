package laghistory

import (
	"iter"
	"math"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// curve is a series packed so that a week fits in memory: eight bytes a point, where the series of an answer share their times.
type curve struct {
	labels labels
	times  []int64 // milliseconds since the epoch, in order
	values []float64
	places []place // one for each point, or one for all

	knownSeries
	partition evidence.Partition
	split     bool // the partition has a number
}

// place is where a point was read.
type place struct {
	index int32
	rough bool
}

func curveOf(s series) curve {
	c := curve{labels: s.labels}
	for _, p := range slices.SortedStableFunc(slices.Values(s.points), func(a, b point) int { return a.at.Compare(b.at) }) {
		c.times, c.values = append(c.times, p.at.UnixMilli()), append(c.values, p.value)
		c.places = append(c.places, place{int32(p.index), p.rough})
	}
	return c
}

func (c *curve) point(i int) point {
	where := c.places[min(i, len(c.places)-1)]
	return point{at: time.UnixMilli(c.times[i]).UTC(), value: c.values[i], index: int(where.index), rough: where.rough}
}

// isGap reports whether a point holds no value. Exporters give -1 or NaN where nothing is committed.
func (c *curve) isGap(value float64) bool {
	mayBeNegative := c.quantity == lag && value != -1 || c.quantity == leader
	return math.IsNaN(value) || math.Abs(value) > math.MaxInt64/2 || value < 0 && !mayBeNegative
}

func (c *curve) dropGaps() {
	if !slices.ContainsFunc(c.values, c.isGap) {
		return
	}
	var times []int64
	var places []place
	for i, value := range c.values {
		if !c.isGap(value) {
			times = append(times, c.times[i])
			if len(c.places) > 1 {
				places = append(places, c.places[i])
			}
		}
	}
	if len(c.places) > 1 {
		c.places = places
	}
	c.times, c.values = times, slices.DeleteFunc(c.values, c.isGap)
}

// at yields, for each point whose time is among the sorted times, its index and that of its time.
func (c *curve) at(times []int64) iter.Seq2[int, int] {
	return func(yield func(point, time int) bool) {
		j, _ := slices.BinarySearch(times, c.times[0])
		for i, at := range c.times {
			for j < len(times) && times[j] < at {
				j++
			}
			if j == len(times) || times[j] == at && !yield(i, j) {
				return
			}
		}
	}
}

// timesOf lists each time that some curve has a point at, in order.
func timesOf(curves []curve) []int64 {
	all := curves[0].times
	for _, c := range curves[1:] {
		covered := 0
		for range c.at(all) {
			covered++
		}
		if covered < len(c.times) {
			all = slices.Concat(all, c.times)
			slices.Sort(all)
			all = slices.Compact(all)
		}
	}
	return all
}

// byPartition sorts a group's series by what they are of: a partition, or else a topic or the whole group.
func byPartition(curves []curve) map[evidence.Partition][]curve {
	sorted := map[evidence.Partition][]curve{}
	for _, c := range curves {
		key := c.partition
		if !c.split {
			key.Number = -1
		}
		sorted[key] = append(sorted[key], c)
	}
	return sorted
}
