// Package downsample thins a line to what a chart can show.
package downsample

import (
	"cmp"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
)

// Runs thins runs, which are in order of time, to about limit points. The
// highest and lowest point of each stretch stay, and so do the gaps, except
// those too short to see where there are more runs than points.
func Runs(runs [][]diagnosis.Point, limit int) [][]diagnosis.Point {
	runs = slices.DeleteFunc(slices.Clone(runs), func(run []diagnosis.Point) bool { return len(run) == 0 })
	total := 0
	for _, run := range runs {
		total += len(run)
	}
	if total <= limit {
		return runs
	}
	if len(runs) > limit/2 {
		runs = closeShortGaps(runs, limit/2)
	}
	stretch := 2*total/limit + 1 // Each keeps two points.
	for i, run := range runs {
		runs[i] = extremes(run, stretch)
	}
	return runs
}

// closeShortGaps joins neighbours that begin within the same one of slots equal spans of time.
func closeShortGaps(runs [][]diagnosis.Point, slots int) [][]diagnosis.Point {
	slot := runs[len(runs)-1][0].At.Sub(runs[0][0].At).Seconds() / float64(slots)
	var joined [][]diagnosis.Point
	for _, run := range runs {
		if last := len(joined) - 1; last >= 0 && run[0].At.Sub(joined[last][0].At).Seconds() <= slot {
			joined[last] = append(joined[last], run...)
		} else {
			joined = append(joined, slices.Clone(run))
		}
	}
	return joined
}

func extremes(run []diagnosis.Point, stretch int) []diagnosis.Point {
	byValue := func(a, b diagnosis.Point) int { return cmp.Compare(a.Value, b.Value) }
	kept := []diagnosis.Point{run[0]}
	for points := range slices.Chunk(run, stretch) {
		first, second := slices.MinFunc(points, byValue), slices.MaxFunc(points, byValue)
		if second.At.Before(first.At) {
			first, second = second, first
		}
		kept = append(kept, first, second)
	}
	return slices.Compact(append(kept, run[len(run)-1]))
}
