package laghistory

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// A long history is thinned as it is read. Samples are kept in unbroken stretches, so that their spacing, the
// group's habit of committing and a freeze all look as they would in the whole.

// docs/inputs.md states the first two.
const (
	// mostRows is how many values of lag a file keeps: each takes about 300 bytes in the analysis.
	mostRows = 100_000
	// fewestSamples are left to each group, however many partitions there are: two hours at the usual 15 s.
	fewestSamples = 480
	// stretch is how many samples are kept or dropped together.
	stretch = 8
	// around is how many stretches show the calm before a rise in lag, and its start.
	around = 4
)

// timesToKeep yields each group's name and times.
func (h *history) timesToKeep() iter.Seq2[string, []int64] {
	return func(yield func(string, []int64) bool) {
		times, rows, cells := map[string][]int64{}, 0, 0
		for group, curves := range h.groups {
			times[group] = timesOf(curves)
			own := rowsOfSample(curves)
			rows, cells = rows+own, cells+own*len(times[group])
		}
		room := max(mostRows/max(rows, 1), fewestSamples)
		var read, kept int
		for _, group := range slices.Sorted(maps.Keys(times)) {
			own := times[group]
			if cells > mostRows && len(own) > room {
				own = h.thin(group, own, room)
			}
			read, kept = read+len(times[group]), kept+len(own)
			if !yield(group, own) {
				return
			}
		}
		if kept < read {
			h.result.Warn(fmt.Sprintf("it is long, so %s of its %s were kept: the latest, the start, peak and end of the largest "+
				"rises in lag, and some of all other times; export a shorter range to use every one",
				human.Number(kept), human.Count(read, "sample")))
		}
	}
}

// thin gives a quarter of the room to the latest samples, up to half to the rises, and spreads the rest.
func (h *history) thin(group string, times []int64, room int) []int64 {
	rises, showsLag := h.risesOf(group, times)
	if !showsLag {
		return times // nothing tells which matter, and another file's offsets must find theirs
	}
	s := selection{kept: make([]bool, (len(times)+stretch-1)/stretch)}
	room /= stretch
	s.keep(len(s.kept)-room/4, len(s.kept)-1)
	s.keep(0, 0)
	for _, r := range rises {
		if s.count < room*3/4 {
			s.keep(r.start-around, r.start+around)
			s.keep(r.peak-1, r.peak+1)
			s.keep(r.end, r.end+2)
		}
	}
	for _, r := range rises {
		if s.count+r.end-r.start <= room*3/4 {
			s.keep(r.start, r.end)
		}
	}
	for i, left := 0, room-s.count; i < left; i++ {
		s.keep(i*len(s.kept)/left, i*len(s.kept)/left)
	}
	var kept []int64
	for i, at := range times {
		if s.kept[i/stretch] {
			kept = append(kept, at)
		}
	}
	return kept
}

// selection marks stretches.
type selection struct {
	kept  []bool
	count int
}

func (s *selection) keep(first, last int) {
	for i := max(first, 0); i <= min(last, len(s.kept)-1); i++ {
		if !s.kept[i] {
			s.kept[i], s.count = true, s.count+1
		}
	}
}

// rise is a run of stretches in which a partition's lag is well above its usual.
type rise struct {
	start, peak, end int
	height           float64
}

// risesOf lists the highest first, and of equal ones the latest.
func (h *history) risesOf(group string, times []int64) (rises []rise, showsLag bool) {
	lags, peaks := make([]float64, len(times)), make([]float64, (len(times)+stretch-1)/stretch)
	for partition, curves := range byPartition(h.groups[group]) {
		if !h.lagOf(partition, curves, times, lags) {
			continue
		}
		clear(peaks)
		for i, value := range lags {
			if value > peaks[i/stretch] {
				peaks[i/stretch] = value
			}
		}
		rises, showsLag = append(rises, risesIn(peaks)...), true
	}
	slices.SortFunc(rises, func(a, b rise) int {
		return cmp.Or(cmp.Compare(b.height, a.height), b.start-a.start, b.peak-a.peak, b.end-a.end)
	})
	return rises, showsLag
}

// lagOf fills in a partition's lag at each time, as stated or from its offsets. It is NaN in a gap.
func (h *history) lagOf(partition evidence.Partition, curves []curve, times []int64, lags []float64) (known bool) {
	fill := func(into []float64, curves []curve, wanted quantity) (found bool) {
		for i := range into {
			into[i] = math.NaN()
		}
		for _, c := range curves {
			if c.quantity != wanted {
				continue
			}
			for i, at := range c.at(times) {
				into[at], found = c.values[i], true
			}
		}
		return found
	}
	if fill(lags, curves, lag) {
		return true
	}
	commits := make([]float64, len(times))
	known = fill(commits, curves, committed) && fill(lags, h.ends[partition], highWatermark)
	for i := range lags {
		lags[i] -= commits[i]
	}
	return known
}

func risesIn(peaks []float64) (rises []rise) {
	// Three times the level of the calmest fifth is more than a change in daily traffic. A handful of records is no backlog.
	const timesUsual, handful = 3, 10
	usual := slices.Clone(peaks)
	slices.Sort(usual)
	threshold := timesUsual*usual[len(usual)/5] + handful
	for i := 0; i < len(peaks); i++ {
		if peaks[i] <= threshold {
			continue
		}
		r := rise{start: i, peak: i}
		for r.start > 0 && peaks[r.start-1] < peaks[r.start] && peaks[r.start-1] > usual[len(usual)/2] {
			r.start--
		}
		for ; i < len(peaks) && peaks[i] > threshold; i++ {
			if r.end = i; peaks[i] > r.height {
				r.peak, r.height = i, peaks[i]
			}
		}
		rises = append(rises, r)
	}
	return rises
}
