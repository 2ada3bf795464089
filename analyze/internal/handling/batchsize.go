package handling

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/config"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/membership"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/parallel"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// batch is the size of one batch that was seen whole.
type batch struct {
	records int64
	// full means that far more records were waiting, so that only the setting can have ended it.
	full  bool
	quote cite.Quote
}

// BatchSize is the most records that one poll returns. Where no setting says so, it is measured
// from the best source that there is, and otherwise stays assumed.
func (m Meter) BatchSize() config.Number {
	if !m.Settings.PollRecords.Assumed() {
		return m.Settings.PollRecords
	}
	sources := []func() []batch{m.loggedBatches, m.rereadBatches, m.countedBatches, m.bareBatches, m.committedBatches}
	for _, source := range sources {
		if largest, found := largestFull(source()); found {
			return config.Number{Value: largest.records, Provenance: diagnosis.Measured, Quote: largest.quote}
		}
	}
	return m.Settings.PollRecords
}

// largestFull takes the largest batch for the setting if it was full, or if another stopped at the very same size.
func largestFull(batches []batch) (batch, bool) {
	if len(batches) == 0 {
		return batch{}, false
	}
	largest := slices.MaxFunc(batches, func(a, b batch) int { return int(a.records - b.records) })
	same := lists.Filter(batches, func(b batch) bool { return b.records == largest.records })
	return largest, len(same) > 1 || largest.full
}

func (m Meter) overrun(e *membership.Eviction, records int64, quote cite.Quote) batch {
	return batch{records: records, full: m.Members.FilledBatch(e, 2*records), quote: quote}
}

// loggedBatches are those whose size the application logs: "Processed 100 records in 70 s".
func (m Meter) loggedBatches() []batch {
	var batches []batch
	for _, e := range m.overrunBatches() {
		for _, a := range m.Lines.linesOf(m.Lines.timed, e.Consumer, timespan.Of(e.At, e.Batch().To).Widen(0, time.Second)) {
			if a.Records > 0 && a.Lines == 1 {
				batches = append(batches, m.overrun(e, a.Records, ActivityQuote(a)))
			}
		}
	}
	return batches
}

// rereadBatches reach from the offset that a failed commit names back to the one that is read again.
func (m Meter) rereadBatches() []batch {
	var batches []batch
	for _, e := range m.overrunBatches() {
		if e.Return == nil || len(e.Partitions) != 1 {
			continue
		}
		next := func(kind evidence.EventKind) *clientlog.Event {
			i := slices.IndexFunc(e.Consumer.Events, func(other *clientlog.Event) bool {
				onIt := slices.Equal(other.Partitions, e.Partitions) && other.Offset.Known
				return other.Is(kind) && onIt && !other.At.Before(e.At) && other.At.Sub(e.Return.At) < e.Limit
			})
			if i < 0 {
				return nil
			}
			return e.Consumer.Events[i]
		}
		failed, resumed := next(evidence.CommitFailed), next(evidence.Resumed)
		if failed != nil && resumed != nil && failed.Offset.Value > resumed.Offset.Value {
			batches = append(batches, m.overrun(e, failed.Offset.Value-resumed.Offset.Value, failed.Quote()))
		}
	}
	return batches
}

// firstBatch is the time from a member's assignment to its return, if all of that was the batch that overran.
// Lines are summed up in buckets that end at a rejoin, so only such a batch can be counted exactly.
func firstBatch(e *membership.Eviction) (span timespan.Span, found bool) {
	if e.Return == nil || e.Return.Rough || e.Count > 1 {
		return span, false
	}
	for _, assigned := range slices.Backward(clientlog.OfKind(e.Consumer.Events, evidence.Assigned)) {
		if assigned.At.Before(e.At) {
			return timespan.Of(assigned.At, e.Return.At), e.At.Sub(assigned.At) <= e.Limit+max(e.Limit/20, 2*time.Second)
		}
	}
	return span, false
}

// countedBatches count the record lines between an assignment and the return from the batch after it.
func (m Meter) countedBatches() []batch {
	if m.linesSkipRecords() {
		return nil
	}
	var batches []batch
	for _, e := range m.overrunBatches() {
		span, found := firstBatch(e)
		if !found {
			continue
		}
		if work := m.Lines.WorkOf(e.Consumer, span); work.fills(span) && work.First.Records == 0 && !work.skipsRecords(e) {
			batches = append(batches, m.overrun(e, int64(work.Records), ActivityQuote(work.Last)))
		}
	}
	return batches
}

// fills reports whether the lines cover a batch from end to end, as those of an excerpt do not.
func (w Work) fills(span timespan.Span) bool {
	if w.Records < 2 {
		return false
	}
	slack := 3*w.Duration()/time.Duration(w.Records-1) + time.Second
	return w.From.Sub(span.From) < slack && span.To.Sub(w.To) < slack
}

// skipsRecords spots a line for every hundredth record, where the offsets of one partition can show it.
func (w Work) skipsRecords(e *membership.Eviction) bool {
	return len(e.Partitions) <= 1 && w.First.FirstOffset.Known && w.offsets() > 2*int64(w.Records)
}

func (w Work) offsets() int64 { return w.Last.LastOffset.Value - w.First.FirstOffset.Value }

// bareBatches count lines that name no thread, time or offset. Any part of the process may log such lines,
// so a wording counts only if it comes the same round number of times in two batches.
func (m Meter) bareBatches() []batch {
	byWording := map[string][]batch{}
	for _, e := range m.overrunBatches() {
		span, found := firstBatch(e)
		if !found {
			continue
		}
		for wording, work := range m.Lines.bareWork(e.Consumer, span) {
			if work.fills(span) {
				byWording[wording] = append(byWording[wording], batch{records: int64(work.Records), quote: ActivityQuote(work.Last)})
			}
		}
	}
	var fewest []batch // a handler may log several lines of one wording for a record, and that would make records seem quick
	for _, wording := range lists.SortedKeys(byWording) {
		largest, found := largestFull(byWording[wording])
		if found && isRound(largest.records) && (fewest == nil || largest.records < fewest[0].records) {
			largest.full = true
			fewest = []batch{largest}
		}
	}
	return fewest
}

// isRound reports whether a person would pick the number for a setting.
func isRound(n int64) bool { return n%10 == 0 || n%25 == 0 || n >= 16 && n&(n-1) == 0 }

// fewestSteps is how many commits of one size show a habit.
const fewestSteps = 3

// committedBatches are the steps of a member's commits while it has a backlog. They count only where each sample
// holds one commit at most, and each commit one batch.
func (m Meter) committedBatches() []batch {
	owned := m.tracksByMember()
	steps := map[int64][]batch{}
	const membersInBatch = 16 // enough work to be worth another core
	stepsOf := func(member string) []batch { return m.commitSteps(m.summed(owned[member])) }
	for _, step := range slices.Concat(parallel.MapBatches(lists.SortedKeys(owned), membersInBatch, stepsOf)...) {
		steps[step.records] = append(steps[step.records], step)
	}
	if len(steps) == 0 {
		return nil
	}
	if largest := slices.Max(lists.SortedKeys(steps)); len(steps[largest]) >= fewestSteps && isRound(largest) {
		return steps[largest]
	}
	return nil
}

// sum is a member's partitions together, at the time of one's sample.
type sum struct {
	first          lag.Sample
	committed, lag int64
}

// summed adds up a member's partitions, as one poll may hold records of any of them. It is empty unless they were sampled together.
func (m Meter) summed(tracks []*lag.Track) []sum {
	first := tracks[0].During(m.Worsening)
	sums := make([]sum, len(first))
	for _, track := range tracks {
		points := track.During(m.Worsening)
		if !slices.EqualFunc(first, points, func(a, b lag.Sample) bool { return a.At().Equal(b.At()) }) {
			return nil
		}
		for i, point := range points {
			sums[i] = sum{first[i], sums[i].committed + point.Committed().Value, sums[i].lag + point.Lag().Value}
		}
	}
	return sums
}

func (m Meter) commitSteps(points []sum) []batch {
	var steps []batch
	period := m.Settings.CommitPeriod()
	still := 0 // still is the first sample at the present offset
	for i := 1; i+1 < len(points); i++ {
		before, step := points[i-1], points[i].committed-points[i-1].committed
		if step == 0 {
			continue
		}
		// Quick commits add up between two samples, and so do quick batches between two commits on a timer.
		alone := still < i-1 && points[i+1].committed == points[i].committed
		outlastsTimer := before.first.At().Sub(points[still].first.At()) > 2*period
		if step > 0 && alone && outlastsTimer && before.lag >= 2*step {
			steps = append(steps, batch{records: step, quote: points[i].first.Quote()})
		}
		still = i
	}
	return steps
}
