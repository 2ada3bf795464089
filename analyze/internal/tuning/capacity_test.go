package tuning

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

func load(lag int64, produced float64, consumers, partitions int, change ...func(*Load)) Load {
	l := Load{Lag: evidence.Known(lag), ProduceRate: evidence.Known(produced), Consumers: consumers, Partitions: partitions}
	for _, apply := range change {
		apply(&l)
	}
	return l
}

func TestCapacity(t *testing.T) {
	type capacity = diagnosis.Capacity
	timed := func(d time.Duration, l Load) Input { return Input{RecordTime: each(d), Load: l} }
	tests := []struct {
		name string
		in   Input
		want capacity
	}{
		{"idle consumers add nothing", timed(700*ms, load(900, 2, 3, 1)),
			capacity{KeepsUp: new(false), ConsumersNeeded: new(2), PartitionsNeeded: new(2), EnoughRecordTimeMS: new(500.0)}},
		{"it drains", timed(500*ms, load(900, 1, 1, 1)),
			capacity{KeepsUp: new(true), ConsumersNeeded: new(1), PartitionsNeeded: new(1), EnoughRecordTimeMS: new(1000.0), DrainSeconds: new(900.0)}},
		{"a burst is backlog, not traffic", timed(500*ms, load(900, 21, 1, 1, func(l *Load) { l.ProduceRates = []float64{1, 1, 1, 100, 1} })),
			capacity{KeepsUp: new(true), ConsumersNeeded: new(1), PartitionsNeeded: new(1), EnoughRecordTimeMS: new(1000.0), DrainSeconds: new(900.0)}},
		{"a lasting rise is traffic", timed(500*ms, load(900, 3, 1, 1, func(l *Load) { l.ProduceRates = []float64{1, 1, 1, 5, 5, 5} })),
			capacity{KeepsUp: new(false), ConsumersNeeded: new(3), PartitionsNeeded: new(3), EnoughRecordTimeMS: new(200.0)}},
		{"level is not enough", timed(500*ms, load(900, 2, 1, 1)),
			capacity{KeepsUp: new(false), ConsumersNeeded: new(2), PartitionsNeeded: new(2), EnoughRecordTimeMS: new(500.0)}},
		{"fewer will do, with whole partitions at the peak", timed(10*ms, load(0, 1500, 48, 75, func(l *Load) { l.PeakProduceRate = evidence.Known(3000.0) })),
			capacity{KeepsUp: new(true), ConsumersNeeded: new(38), PartitionsNeeded: new(31), EnoughRecordTimeMS: new(16.0)}},
		{"the last consumer decides", timed(100*ms, load(1000, 10, 2, 2, func(l *Load) { l.Shares = []Share{{1000, 5}, {0, 5}} })),
			capacity{KeepsUp: new(true), ConsumersNeeded: new(2), PartitionsNeeded: new(2), EnoughRecordTimeMS: new(200.0), DrainSeconds: new(200.0)}},
		{"one consumer is overloaded", timed(100*ms, load(1000, 21, 3, 3, func(l *Load) { l.Shares = []Share{{1000, 20}, {0, 1}} })),
			capacity{KeepsUp: new(false), ConsumersNeeded: new(3), PartitionsNeeded: new(3), EnoughRecordTimeMS: new(50.0)}},
		{"those that kept up give a bound", Input{Load: load(5000, 480, 48, 75, func(l *Load) { l.MostKeptUp = 2 })},
			capacity{ConsumersNeeded: new(38), NeededIsBound: true, EnoughRecordTimeMS: new(100.0)}},
		{"a bound proves a shortfall", Input{RecordTime: RecordTime{Mean: time.Second, IsBound: true}, Load: load(10, 4, 1, 1)},
			capacity{KeepsUp: new(false), EnoughRecordTimeMS: new(250.0)}},
		{"a bound proves no more", Input{RecordTime: RecordTime{Mean: 100 * ms, IsBound: true}, Load: load(10, 4, 1, 1)},
			capacity{EnoughRecordTimeMS: new(250.0)}},
		{"the pace that was seen", Input{Load: load(600, 10, 0, 0, func(l *Load) { l.DrainTime = evidence.Known(200 * time.Second) })},
			capacity{DrainSeconds: new(200.0)}},
		{"retention of a stopped group", Input{Load: load(6000, 10, 0, 0, func(l *Load) { l.RetentionLeft = evidence.Known(3000 * time.Second) })},
			capacity{RetentionSeconds: new(3000.0)}},
		{"a stuck group has no pace", Input{Remedy: WontFix("the handler never returns.").AtAnySpeed(), RecordTime: each(5 * ms), Load: load(6000, 10, 3, 3, func(l *Load) { l.RetentionLeft = evidence.Known(3000 * time.Second) })},
			capacity{RetentionSeconds: new(3000.0)}},
	}
	echoes := cmpopts.IgnoreFields(capacity{}, "Summary", "Figures", "ProduceRate", "PeakProduceRate", "ConsumerRate", "Consumers", "Partitions")
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			got := Capacity(test.in)
			if diff := cmp.Diff(&test.want, got, echoes, cmpopts.EquateApprox(1e-6, 0)); diff != "" {
				t.Fatalf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestCapacityNeedsEvidence(t *testing.T) {
	if got := Capacity(Input{Load: load(100, 5, 2, 2)}); got != nil {
		t.Errorf("got %+v from rates alone", got)
	}
	keptUp := load(100, 5, 2, 2, func(l *Load) { l.MostKeptUp = 1 })
	if got := Capacity(Input{Client: java, Remedy: Remedy{Change: SizeBatchIfSlow}, Load: keptUp}); got != nil {
		t.Errorf("got %+v from a member that was evicted", got)
	}
}
