package handling

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/config"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/membership"
	"github.com/lagmortem/lagmortem/analyze/internal/metrics"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// TimeSource says where a record time came from.
type TimeSource string

// The sources of a record time, best first.
const (
	FromFlag        TimeSource = "--record-time"
	FromTimingLines TimeSource = "the log's timing lines"
	FromRecordLines TimeSource = "the gaps between the log's per-record lines"
	FromListener    TimeSource = "the listener's timer"
	FromBatchLength TimeSource = "the length of a batch"
	FromCommitRate  TimeSource = "the commit rate of members with a backlog"
	FromEviction    TimeSource = "the eviction itself"
)

// RecordTime is how long one record keeps a consumer from its next poll.
type RecordTime struct {
	Mean   time.Duration // 0 if unknown
	Source TimeSource
	// Bound means that a record takes at least Mean.
	Bound bool
	// Samples holds single records' times; empty unless the log gives them.
	Samples evidence.Histogram
	Quotes  []cite.Quote
}

// Known reports whether there is a measurement or a bound.
func (r RecordTime) Known() bool { return r.Mean > 0 }

// Measured reports whether the time is more than a bound.
func (r RecordTime) Measured() bool { return r.Known() && !r.Bound }

// Meter holds what an episode's record time is measured from.
type Meter struct {
	Lines    *Lines
	Members  *membership.Changes
	Backlog  *lag.Backlog
	Stacks   *stacks.Profile
	Metrics  metrics.Lines
	Settings config.Settings
	// Window is the episode, and Worsening the part of it in which the lag did not drain.
	Window, Worsening timespan.Span
}

// RecordTime measures from the best source that there is. A time that the user gave wins.
func (m Meter) RecordTime(given time.Duration) RecordTime {
	if given > 0 {
		return RecordTime{Mean: given, Source: FromFlag}
	}
	stated, paced := m.timeFromTimingLines(), m.timeFromRecordLines()
	timed := m.timeFromListener()
	if m.linesSkipRecords() {
		paced = RecordTime{}
	}
	// Timing lines may cover only one step of the handler; the pace of the lines covers all of it.
	if stated.Known() && min(paced.Mean, paced.Samples.Quantile(0.5)) > stated.Mean*5/4 {
		stated = RecordTime{}
	}
	for _, logged := range []RecordTime{stated, paced, timed} {
		if logged.Known() && m.accountsForEvictions(logged) {
			return logged
		}
	}
	length := m.timeFromBatchLength()
	if length.Measured() {
		return length
	}
	if rate := m.timeFromCommitRate(); rate.Known() && len(m.Members.Evictions) == 0 {
		return rate
	}
	return length
}

// accountsForEvictions rejects a time so short that no batch of such records could have overrun.
func (m Meter) accountsForEvictions(r RecordTime) bool {
	if len(m.Members.Evictions) == 0 {
		return true
	}
	limit := m.Members.Evictions[len(m.Members.Evictions)-1].Limit
	longest := r.Samples.Max.Seconds() + r.Mean.Seconds()*float64(m.Settings.PollRecords.Value)
	if m.assumesSettings() { // what was logged is the firmer fact
		return true
	}
	const nearly = 0.8 // the lines leave out the time between records
	return longest >= nearly*limit.Seconds()
}

func (m Meter) assumesSettings() bool {
	return m.Settings.PollRecords.Assumed() || m.Settings.PollInterval.Assumed()
}

// mostBatches keeps the work bounded in a log with thousands of evictions.
const mostBatches = 50

// overrunBatches returns the latest evictions whose batch has times.
func (m Meter) overrunBatches() []*membership.Eviction {
	timed := lists.Filter(m.Members.Evictions, func(e *membership.Eviction) bool {
		return e.Batch().Known() && e.Consumer != nil
	})
	return timed[max(len(timed)-mostBatches, 0):]
}

// episodeLines returns the activities of the overrun batches, where there are any.
func (m Meter) episodeLines(activities []*evidence.Activity) []*evidence.Activity {
	var lines []*evidence.Activity
	for _, e := range m.overrunBatches() {
		lines = append(lines, m.Lines.linesOf(activities, e.Consumer, e.Batch().Widen(0, time.Second))...)
	}
	if len(lines) > 0 {
		return lines
	}
	if lines = m.Lines.linesOf(activities, nil, m.Worsening); len(lines) > 0 {
		return lines
	}
	return activities
}

func (m Meter) timeFromTimingLines() RecordTime { return statedTime(m.episodeLines(m.Lines.timed)) }

func statedTime(lines []*evidence.Activity) RecordTime {
	r := RecordTime{Source: FromTimingLines}
	var records int64
	for _, a := range lines {
		r.Samples.Merge(a.Stated)
		records += a.Records
	}
	if r.Samples.Count == 0 {
		return RecordTime{}
	}
	r.Mean, r.Quotes = r.Samples.Mean(), []cite.Quote{ActivityQuote(lines[len(lines)/2])}
	if records > 0 {
		r.Mean, r.Samples = r.Samples.Sum/time.Duration(records), evidence.Histogram{}
	}
	return r
}

// timeFromRecordLines uses only time in which the consumer had work in hand:
// otherwise the gaps are the producer's.
func (m Meter) timeFromRecordLines() RecordTime {
	r := RecordTime{Source: FromRecordLines}
	var busy time.Duration
	var steps int
	for _, e := range m.overrunBatches() {
		work := m.Lines.WorkOf(e.Consumer, e.Batch())
		if work.Records < 3 || work.First.Records > 0 {
			continue
		}
		// An excerpt, or a line for every hundredth record, leaves most records out.
		busy += work.Duration()
		if work.skipsRecords(e) && work.offsets() < m.Settings.PollRecords.Value {
			steps += int(work.offsets())
		} else {
			steps += work.Records - 1
			r.Samples.Merge(work.Gaps)
		}
		r.Quotes = []cite.Quote{ActivityQuote(work.First), ActivityQuote(work.Last)}
	}
	if steps == 0 {
		return RecordTime{}
	}
	r.Mean = busy / time.Duration(steps)
	r.Samples = withoutPauses(r.Samples, busy)
	return r
}

// withoutPauses drops the longest gaps until the rest fit the time that was
// worked: each batch's first gap is the wait before it.
func withoutPauses(gaps evidence.Histogram, busy time.Duration) evidence.Histogram {
	gaps.Bins = slices.Clone(gaps.Bins)
	for len(gaps.Bins) > 1 {
		last := gaps.Bins[len(gaps.Bins)-1]
		sum := last.Value() * time.Duration(last.Count)
		if gaps.Sum-sum/2 <= busy {
			break
		}
		gaps.Bins = gaps.Bins[:len(gaps.Bins)-1]
		gaps.Count, gaps.Sum, gaps.Max = gaps.Count-last.Count, gaps.Sum-sum, gaps.Bins[len(gaps.Bins)-1].Value()
	}
	return gaps
}

// timeFromBatchLength divides by the batch size and counts from the limit, so it assumes neither.
func (m Meter) timeFromBatchLength() RecordTime {
	if len(m.Members.Evictions) == 0 || m.assumesSettings() {
		return RecordTime{}
	}
	records := time.Duration(m.Settings.PollRecords.Value)
	last := m.Members.Evictions[len(m.Members.Evictions)-1]
	best := RecordTime{Mean: last.Limit / records, Source: FromEviction, Bound: true, Quotes: []cite.Quote{last.Quote()}}
	for _, e := range m.overrunBatches() {
		if e.Return == nil || e.Return.Rough || e.Count > 1 {
			continue
		}
		r := RecordTime{
			Mean: e.Batch().Duration() / records, Source: FromBatchLength,
			Bound:  !m.Members.FilledBatch(e, m.Settings.PollRecords.Value),
			Quotes: []cite.Quote{e.Quote(), e.Return.Quote()},
		}
		firmer, longer := best.Bound && !r.Bound, best.Bound == r.Bound && r.Mean > best.Mean
		if firmer || longer {
			best = r
		}
	}
	return best
}
