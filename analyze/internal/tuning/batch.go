package tuning

import (
	"cmp"
	"fmt"
	"time"

	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/human"
)

// slowQuantile picks the record that batches are sized for. Slow records come in runs (one key,
// one bad minute of a database), so a whole batch of them is a realistic worst case.
const slowQuantile = 0.99

// A pace says how long a batch takes: records × each + outlier.
type pace struct {
	each    time.Duration
	outlier time.Duration // what the slowest record seen takes beyond each
}

func (r RecordTime) mean() time.Duration { return cmp.Or(r.Mean, r.Samples.Mean()) }

func (r RecordTime) measured() bool { return r.mean() > 0 && !r.IsBound }

// typical is the pace of a batch of average records.
func (r RecordTime) typical() pace { return pace{each: r.mean()} }

// slow is the pace of a batch of slow records that also holds the slowest one seen.
func (r RecordTime) slow() pace {
	p := r.typical()
	// Less is jitter: it averages out, and the headroom covers even a whole batch of it.
	if tail := r.Samples.Quantile(slowQuantile); tail > p.each+p.each/2 {
		p.each = tail
	}
	if r.Samples.Max > 2*p.each {
		p.outlier = r.Samples.Max - p.each
	}
	return p
}

func (p pace) batch(records int64) time.Duration {
	return human.Seconds(float64(records)*p.each.Seconds()) + p.outlier
}

// fitting is the most records that take no longer than budget.
func (p pace) fitting(budget time.Duration) int64 {
	return max(int64((budget-p.outlier)/p.each), 0)
}

// sum shows the working of batch: "500 records × 700 ms = 350 s".
func (p pace) sum(records int64) string {
	text := fmt.Sprintf("%s × %s", human.Count(records, "record"), human.Duration(p.each))
	if p.outlier > 0 {
		text += fmt.Sprintf(" + %s for the slowest", human.Duration(p.outlier))
	}
	return text + " = " + human.Duration(p.batch(records))
}

// nearlyAll is the share of a batch that measured times must account for. The rest is put down to
// work around the timed part, such as logging and deserializing.
const nearlyAll = 0.8

// evictionTime returns the record time to reckon with where a batch is known to have outlasted
// the limit. Times that can't account for that give way to the bound that the eviction proves. Nothing is
// worked out from an assumed setting, so the time is then unknown.
func (in Input) evictionTime() RecordTime {
	r, records := in.RecordTime, in.records()
	// Without max.poll.records the size of a batch is the application's secret.
	if r.measured() && (!in.Client.Has(clients.MaxPollRecords) || r.slow().batch(records) >= in.limit()) {
		return r
	}
	if in.assumesSettings() || !in.Client.Has(clients.MaxPollRecords) {
		return RecordTime{IsBound: true}
	}
	outlasted := max(in.limit(), in.LongestBatch)
	bound := (outlasted + time.Duration(records) - 1) / time.Duration(records)
	switch {
	case r.IsBound && r.mean() >= bound:
		return r
	case r.measured() && r.typical().batch(records).Seconds() >= nearlyAll*outlasted.Seconds():
		return RecordTime{Mean: bound, Source: fmt.Sprintf("the length of a batch; %s of it is known from %s",
			human.Duration(r.mean()), r.Source)}
	}
	return RecordTime{Mean: bound, IsBound: true, Source: fmt.Sprintf("the eviction itself: %s took longer than %s",
		in.mark(clients.MaxPollRecords, human.Count(records, "record")), in.mark(in.Client.LimitKey(), human.Duration(outlasted)))}
}

// unexplained reports whether there are measured times, and they can't account for an eviction.
func (in Input) unexplained() bool { return in.RecordTime.measured() && in.evictionTime().IsBound }

// assumesSettings reports whether the batch size or the limit is only assumed.
func (in Input) assumesSettings() bool {
	return in.assumes(clients.MaxPollRecords) || in.assumes(in.Client.LimitKey())
}

// explainGap words why measured times are set aside.
func (in Input) explainGap() string {
	text := fmt.Sprintf("%s That does not account for the eviction: %s. The times cover only part of the work",
		in.RecordTime.describe(), in.mark(clients.MaxPollRecords, in.RecordTime.typical().sum(in.records())))
	if in.assumesSettings() {
		return text + ", or the settings are not the defaults; give them with --consumer-config."
	}
	return text + ", or miss the slow records."
}

// describe is the first line of the arithmetic.
func (r RecordTime) describe() string {
	text := "One record takes " + human.Duration(r.mean())
	switch slow := r.slow(); {
	case r.mean() == 0:
		return "The evidence does not show how long one record takes."
	case r.IsBound:
		text = "One record takes at least " + human.Duration(r.mean())
	case slow != r.typical():
		text += fmt.Sprintf(" on average, 99%% take up to %s, and the slowest took %s",
			human.Duration(r.Samples.Quantile(slowQuantile)), human.Duration(r.Samples.Max))
	}
	if r.Source != "" {
		text += " (from " + r.Source + ")"
	}
	return text + "."
}

func milliseconds(d time.Duration) *float64 {
	ms := float64(d) / float64(time.Millisecond)
	return &ms
}

// roundDown keeps the first digit: 214 is 200.
func roundDown(n int64) int64 {
	unit := int64(1)
	for n/unit >= 10 {
		unit *= 10
	}
	return n / unit * unit
}

// roundUp returns a timeout in milliseconds that a person would pick: whole seconds, then fives, then minutes.
func roundUp(d time.Duration) int64 {
	unit := time.Second
	switch {
	case d > 10*time.Minute:
		unit = 5 * time.Minute
	case d > time.Minute:
		unit = time.Minute
	case d > 10*time.Second:
		unit = 5 * time.Second
	}
	return ((d + unit - 1) / unit * unit).Milliseconds()
}
