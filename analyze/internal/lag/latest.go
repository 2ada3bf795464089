package lag

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// judgeLatest lets what is known of the very end overrule a trend that was seen at the commits before it.
// groupEnd is the last sample of any of the group's partitions.
func (t *Track) judgeLatest(groupEnd time.Time) {
	status, waiting := t.Last.Detail().Status, t.Last.Lag.Value > SmallLag
	stopped := status == evidence.BurrowStop || status == evidence.BurrowStall
	switch {
	case t.Overshoots():
		t.Now = Unknown
	case stopped && waiting:
		t.noteStopped()
	case t.Now > Draining:
		if t.EndsUntimed && !waiting {
			t.Now = CaughtUp
		}
	case t.wentUnseen(groupEnd), status != "" && waiting, t.EndsUntimed && t.outgrewSamples():
		t.Now = Unknown
	}
}

// noteStopped takes Burrow's word for a stall, as it knows the commits in between and the time of its answer.
func (t *Track) noteStopped() {
	first := t.Last
	for _, point := range slices.Backward(t.Samples) {
		if point.Committed() != t.Last.Committed {
			break
		}
		first = point.Point()
	}
	t.Phases = lists.Filter(t.Phases, func(p Phase) bool { return p.First.At.Before(first.At) })
	t.Phases, t.Now = append(t.Phases, Phase{Trend: Frozen, First: first, Last: t.Last, Since: first.At}), Frozen
}

// outgrewSamples reports whether a last sample without a time shows more lag than those with one account for.
// Lag that is read at a commit is the low point of a sawtooth, so the records of a commit interval are allowed on top.
func (t *Track) outgrewSamples() bool {
	if !t.showsCommits() {
		return t.Last.Lag.Value > SmallLag
	}
	interval := min(t.pace.spacing, ShortestStall)
	if t.pace.waits > 0 {
		interval = min(t.pace.usualWait, LongestCommitInterval)
	}
	arriving := t.ProduceRate(timespan.Span{}).Value * (interval + inFlight).Seconds()
	return t.Last.Lag.Value > t.positions[len(t.positions)-1].Lag().Value+int64(arriving)+SmallLag
}

// wentUnseen reports whether a partition's lag stopped being known while that of others still was, as when its
// leader does not answer or an exporter drops it.
func (s *Series) wentUnseen(groupEnd time.Time) bool {
	if !s.Last.Lag.Known {
		return s.Last.Committed.Known
	}
	if s.EndsUntimed || len(s.Samples) == 0 {
		return false
	}
	latest := s.Samples[len(s.Samples)-1]
	lacksEnd := latest.Committed().Known && latest.At().Sub(s.Last.At) >= ShortestStall
	unseen := groupEnd.Sub(s.Last.At)
	return lacksEnd || unseen > LongestCommitInterval && unseen > 2*s.pace.spacing
}

// lastSampled is when any partition's lag was last known.
func lastSampled(all []*Series) time.Time {
	var end time.Time
	for _, s := range all {
		if len(s.Samples) > 0 && s.Last.Lag.Known {
			end = timespan.Later(end, s.Last.At)
		}
	}
	return end
}
