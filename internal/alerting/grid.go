package alerting

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

const (
	// lookback is how long Prometheus keeps a sample current. Samples further apart are no series to it.
	lookback = 5 * time.Minute
	// finestStep is finer than anyone scrapes.
	finestStep = 2 * time.Second
	// leadUp is how much of the time before the onset is replayed, and longestReplay how much in all.
	leadUp, longestReplay = time.Hour, 6 * time.Hour
)

// grid is the evenly spaced times at which Prometheus is taken to scrape and to evaluate, as promtool's tests need.
// Its zero value has no times.
type grid struct {
	start time.Time
	step  time.Duration
	ticks int
}

// column holds a series' value at each tick of a grid.
type column []evidence.Maybe[int64]

// gridOver covers the samples around an onset, or the latest if there is none.
func gridOver(samples []Point, onset time.Time) grid {
	if len(samples) == 0 {
		return grid{}
	}
	from := samples[len(samples)-1].At.Add(-longestReplay)
	if !onset.IsZero() {
		from = onset.Add(-leadUp)
	}
	samples = slices.DeleteFunc(slices.Clone(samples), func(p Point) bool { return p.At.Before(from) })
	if len(samples) == 0 {
		return grid{}
	}
	start := samples[0].At
	samples = slices.DeleteFunc(samples, func(p Point) bool { return p.At.Sub(start) > longestReplay })
	step := usualGap(samples)
	if step == 0 {
		return grid{}
	}
	return grid{start: start, step: step, ticks: int(samples[len(samples)-1].At.Sub(start).Round(step)/step) + 1}
}

// usualGap weighs each gap by its length, so that a minute of quick samples does not set the pace for an hour of slow ones.
func usualGap(samples []Point) time.Duration {
	var gaps []time.Duration
	var total, sum time.Duration
	for i := 1; i < len(samples); i++ {
		if gap := samples[i].At.Sub(samples[i-1].At).Round(time.Second); gap <= lookback {
			gaps, total = append(gaps, gap), total+gap
		}
	}
	slices.Sort(gaps)
	for _, gap := range gaps {
		if sum += gap; 2*sum >= total {
			return max(gap, finestStep)
		}
	}
	return 0
}

func (g grid) since(tick int) time.Duration { return time.Duration(tick) * g.step }

func (g grid) at(tick int) time.Time { return g.start.Add(g.since(tick)) }

func (g grid) length() time.Duration { return g.since(max(g.ticks-1, 0)) }

// ticksIn is how many ticks back "offset d" reaches, and how many "for: d" takes.
func (g grid) ticksIn(d time.Duration) int { return int((d + g.step - 1) / g.step) }

// resample gives each tick the latest sample. A hole in the evidence stays a hole: a value held across it would look like a stall.
func (g grid) resample(points []Point) column {
	jitter := min(g.step/4, time.Second)
	values, next := make(column, g.ticks), 0
	for tick := range values {
		for next < len(points) && !points[next].At.After(g.at(tick).Add(jitter)) {
			next++
		}
		if next > 0 && g.at(tick).Sub(points[next-1].At) < g.step*3/2 {
			values[tick] = evidence.Known(points[next-1].Value)
		}
	}
	return values
}

// pair returns the values at a tick and some ticks before it.
func (c column) pair(tick, back int) (now, then int64, known bool) {
	if tick < back {
		return 0, 0, false
	}
	return c[tick].Value, c[tick-back].Value, c[tick].Known && c[tick-back].Known
}

// window returns the values that are known from some ticks before a tick up to it.
func (c column) window(tick, back int) (values []int64) {
	for _, value := range c[max(tick-back, 0) : tick+1] {
		if value.Known {
			values = append(values, value.Value)
		}
	}
	return values
}

func (c column) isEmpty() bool {
	return !slices.ContainsFunc(c, func(value evidence.Maybe[int64]) bool { return value.Known })
}
