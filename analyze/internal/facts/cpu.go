package facts

import (
	"cmp"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// CPU is one host's or container's processor during the episode. Shares run from 0 to 1.
type CPU struct {
	Host         string
	Busy, Stolen evidence.Maybe[float64] // medians over the samples
	// Throttled is the share of scheduler periods in which the cgroup ran out of quota.
	Throttled evidence.Maybe[float64]
	// Lifetime means that Throttled is from one reading, and so covers the container's whole life.
	Lifetime bool
	// Starved is the most that a consumer's thread was ready to run and had no core.
	Starved evidence.Maybe[float64]
	Samples []evidence.CPUSample
	Quote   Quote
}

func (g *Group) readCPU() []CPU {
	var all []CPU
	bears := g.duringTrouble()
	samples := Filter(g.seen.CPU, func(s evidence.CPUSample) bool { return bears(s.Stamp) })
	for _, own := range series(samples, func(s evidence.CPUSample) string { return s.Host },
		func(a, b evidence.CPUSample) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Line, b.Line)) }) {
		if settled := Filter(own, func(s evidence.CPUSample) bool { return !s.FirstFrame }); len(settled) > 0 {
			own = settled
		}
		cpu := CPU{Host: own[0].Host, Samples: own, Quote: quote(own[len(own)/2].Origin, evidence.KindCPU)}
		cpu.Busy = medianOf(own, func(s evidence.CPUSample) evidence.Maybe[float64] { return s.Busy })
		cpu.Stolen = medianOf(own, func(s evidence.CPUSample) evidence.Maybe[float64] { return s.Stolen })
		cpu.Starved = medianOf(own, g.starvedShare)
		if cpu.Busy.Known || cpu.Starved.Known {
			all = append(all, cpu)
		}
	}
	throttles := Filter(g.seen.Throttles, func(s evidence.ThrottleSample) bool { return bears(s.Stamp) })
	for _, own := range series(throttles, func(s evidence.ThrottleSample) string { return s.Host },
		func(a, b evidence.ThrottleSample) int {
			return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Periods, b.Periods))
		}) {
		first, last := own[0], own[len(own)-1]
		cpu := CPU{Host: last.Host, Lifetime: last.Periods <= first.Periods, Quote: quote(last.Origin, evidence.KindCPU)}
		if cpu.Lifetime {
			first = evidence.ThrottleSample{}
		}
		if periods := last.Periods - first.Periods; periods > 0 {
			cpu.Throttled = evidence.Known(float64(last.ThrottledPeriods-first.ThrottledPeriods) / float64(periods))
			all = append(all, cpu)
		}
	}
	return all
}

// duringTrouble returns a test for readings that show the trouble, or can't be placed.
func (g *Group) duringTrouble() func(evidence.Stamp) bool {
	span := g.underWay()
	return func(stamp evidence.Stamp) bool { return !stamp.Exact() || span.Holds(stamp.At) }
}

func (g *Group) starvedShare(sample evidence.CPUSample) evidence.Maybe[float64] {
	var most evidence.Maybe[float64]
	for _, thread := range g.Threads {
		for _, task := range sample.Tasks {
			if task.Thread && task.ID == thread.Sightings[0].NativeID && task.Starved.Known && task.Starved.Value >= most.Value {
				most = task.Starved
			}
		}
	}
	return most
}
