package charts

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/downsample"
)

const (
	shortestMargin = 10 * time.Minute
	mostPoints     = 800 // about one for each pixel across
	mostSeries     = 5
	// shortestGap spares one slow run of a tool that is sampled every second or two.
	shortestGap = 15 * time.Second
)

// splitAtGaps cuts samples where several in a row are missing. The pace is
// judged nearby, as a sparse history may be followed by a dense capture.
func splitAtGaps[T any](samples []T, at func(T) time.Time) [][]T {
	if len(samples) == 0 {
		return nil
	}
	const neighbours, missed = 4, 4
	steps := make([]time.Duration, len(samples)-1)
	for i := range steps {
		steps[i] = at(samples[i+1]).Sub(at(samples[i]))
	}
	var runs [][]T
	start := 0
	for i, step := range steps {
		near := steps[max(i-neighbours, 0):min(i+neighbours+1, len(steps))]
		if step > max(shortestGap, missed*slices.Min(near)) && step > missed*lists.Median(near) {
			runs, start = append(runs, samples[start:i+1]), i+1
		}
	}
	return append(runs, samples[start:])
}

func line(name string, tone diagnosis.Tone, points []diagnosis.Point) diagnosis.Series {
	runs := splitAtGaps(points, func(p diagnosis.Point) time.Time { return p.At })
	return diagnosis.Series{Name: name, Tone: tone, Runs: downsample.Runs(runs, mostPoints)}
}

// steps draws each rate flat across the span that it was measured over.
func steps(name string, tone diagnosis.Tone, rates []lag.Rate) diagnosis.Series {
	var runs [][]diagnosis.Point
	for i, rate := range rates {
		if i == 0 || !rate.From.Equal(rates[i-1].To) {
			runs = append(runs, nil)
		}
		run := &runs[len(runs)-1]
		*run = append(*run, diagnosis.Point{At: rate.From, Value: rate.PerSecond}, diagnosis.Point{At: rate.To, Value: rate.PerSecond})
	}
	return diagnosis.Series{Name: name, Tone: tone, Runs: downsample.Runs(runs, mostPoints)}
}
