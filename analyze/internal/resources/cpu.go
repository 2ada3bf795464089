package resources

import (
	"cmp"

	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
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
	Quote   cite.Quote
}

func readCPU(samples []evidence.CPUSample, threads []*stacks.Thread, span timespan.Span) []CPU {
	type sample = evidence.CPUSample
	samples = lists.Filter(samples, func(s sample) bool { return mayBeWithin(span, s.Stamp) })
	byTime := func(a, b sample) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Line, b.Line)) }
	var all []CPU
	for _, own := range lists.Series(samples, func(s sample) string { return s.Host }, byTime) {
		if settled := lists.Filter(own, func(s sample) bool { return !s.FirstFrame }); len(settled) > 0 {
			own = settled
		}
		cpu := CPU{Host: own[0].Host, Samples: own, Quote: cite.Of(own[len(own)/2].Origin, evidence.KindCPU)}
		cpu.Busy = lists.MedianOf(own, func(s sample) evidence.Maybe[float64] { return s.Busy })
		cpu.Stolen = lists.MedianOf(own, func(s sample) evidence.Maybe[float64] { return s.Stolen })
		cpu.Starved = lists.MedianOf(own, func(s sample) evidence.Maybe[float64] { return starvedShare(s, threads) })
		if cpu.Busy.Known || cpu.Starved.Known {
			all = append(all, cpu)
		}
	}
	return all
}

func readThrottling(samples []evidence.ThrottleSample, span timespan.Span) []CPU {
	type sample = evidence.ThrottleSample
	samples = lists.Filter(samples, func(s sample) bool { return mayBeWithin(span, s.Stamp) })
	byTime := func(a, b sample) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Periods, b.Periods)) }
	var all []CPU
	for _, own := range lists.Series(samples, func(s sample) string { return s.Host }, byTime) {
		first, last := own[0], own[len(own)-1]
		cpu := CPU{Host: last.Host, Lifetime: last.Periods <= first.Periods, Quote: cite.Of(last.Origin, evidence.KindCPU)}
		if cpu.Lifetime {
			first = sample{}
		}
		if periods := last.Periods - first.Periods; periods > 0 {
			cpu.Throttled = evidence.Known(float64(last.ThrottledPeriods-first.ThrottledPeriods) / float64(periods))
			all = append(all, cpu)
		}
	}
	return all
}

func starvedShare(sample evidence.CPUSample, threads []*stacks.Thread) evidence.Maybe[float64] {
	var most evidence.Maybe[float64]
	for _, thread := range threads {
		for _, task := range sample.Tasks {
			own := task.Thread && task.ID == thread.Stacks[0].NativeID
			if own && task.Starved.Known && task.Starved.Value >= most.Value {
				most = task.Starved
			}
		}
	}
	return most
}
