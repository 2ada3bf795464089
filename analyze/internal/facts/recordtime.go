package facts

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// TimeSource says where a record time came from.
type TimeSource string

// The sources of a record time, best first.
const (
	FromFlag        TimeSource = "--record-time"
	FromTimingLines TimeSource = "the log's timing lines"
	FromRecordLines TimeSource = "the gaps between the log's per-record lines"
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
	Quotes  []Quote
}

// Known reports whether there is a measurement or a bound.
func (r RecordTime) Known() bool { return r.Mean > 0 }

// Measured reports whether the time is more than a bound.
func (r RecordTime) Measured() bool { return r.Known() && !r.Bound }

func (g *Group) measureRecordTime() RecordTime {
	if g.Hints.RecordTime > 0 {
		return RecordTime{Mean: g.Hints.RecordTime, Source: FromFlag}
	}
	stated, paced := g.timeFromTimingLines(), g.timeFromRecordLines()
	// Timing lines may cover only one step of the handler; the pace of the lines covers all of it.
	if stated.Known() && min(paced.Mean, paced.Samples.Quantile(0.5)) > stated.Mean*5/4 {
		stated = RecordTime{}
	}
	for _, logged := range []RecordTime{stated, paced} {
		if logged.Known() && g.accountsForEvictions(logged) {
			return logged
		}
	}
	length := g.timeFromBatchLength()
	if length.Measured() {
		return length
	}
	if rate := g.timeFromCommitRate(); rate.Known() && len(g.Evictions) == 0 {
		return rate
	}
	return length
}

// accountsForEvictions rejects a time so short that no batch of such records could have overrun.
func (g *Group) accountsForEvictions(r RecordTime) bool {
	if len(g.Evictions) == 0 {
		return true
	}
	limit := g.Evictions[len(g.Evictions)-1].Limit
	longest := r.Samples.Max.Seconds() + r.Mean.Seconds()*float64(g.Settings.PollRecords.Value)
	// Against a batch size and a limit that are both guesses, a stated time is the firmer fact.
	guessed := g.Settings.PollRecords.Assumed() && g.Settings.PollInterval.Assumed()
	return longest >= 0.8*limit.Seconds() || guessed && r.Source == FromTimingLines
}

// mostBatches keeps the work bounded in a log with thousands of evictions.
const mostBatches = 50

// overrunBatches returns the latest evictions whose batch has times.
func (g *Group) overrunBatches() []*Eviction {
	timed := Filter(g.Evictions, func(e *Eviction) bool { return e.Batch().Known() && e.Consumer != nil })
	return timed[max(len(timed)-mostBatches, 0):]
}

// episodeLines returns the activities of the overrun batches, where there are any.
func (g *Group) episodeLines(activities []*evidence.Activity) []*evidence.Activity {
	var lines []*evidence.Activity
	for _, e := range g.overrunBatches() {
		lines = append(lines, g.linesOf(activities, e.Consumer, e.Batch().Widen(0, time.Second))...)
	}
	if len(lines) > 0 {
		return lines
	}
	if lines = g.linesOf(activities, nil, g.Worsening()); len(lines) > 0 {
		return lines
	}
	return activities
}

func (g *Group) timeFromTimingLines() RecordTime {
	r := RecordTime{Source: FromTimingLines}
	lines := g.episodeLines(g.records.timed)
	var records int64
	for _, a := range lines {
		r.Samples.Merge(a.Stated)
		records += a.Records
	}
	if r.Samples.Count == 0 {
		return RecordTime{}
	}
	r.Mean, r.Quotes = r.Samples.Mean(), []Quote{ActivityQuote(lines[len(lines)/2])}
	if records > 0 {
		r.Mean, r.Samples = r.Samples.Sum/time.Duration(records), evidence.Histogram{}
	}
	return r
}

// timeFromRecordLines uses only time in which the consumer had work in hand:
// otherwise the gaps are the producer's.
func (g *Group) timeFromRecordLines() RecordTime {
	r := RecordTime{Source: FromRecordLines}
	var busy time.Duration
	var steps int
	for _, e := range g.overrunBatches() {
		work := g.WorkOf(e.Consumer, e.Batch())
		if work.Records < 3 || work.First.Records > 0 {
			continue
		}
		// An excerpt, or a line for every hundredth record, leaves most records out.
		offsets := work.Last.LastOffset.Value - work.First.FirstOffset.Value
		onePartition := len(e.Partitions) <= 1 && work.First.FirstOffset.Known
		busy += work.Duration()
		if onePartition && offsets > 2*int64(work.Records) && offsets < g.Settings.PollRecords.Value {
			steps += int(offsets)
		} else {
			steps += work.Records - 1
			r.Samples.Merge(work.Gaps)
		}
		r.Quotes = []Quote{ActivityQuote(work.First), ActivityQuote(work.Last)}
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

func (g *Group) timeFromBatchLength() RecordTime {
	if len(g.Evictions) == 0 {
		return RecordTime{}
	}
	records := time.Duration(g.Settings.PollRecords.Value)
	last := g.Evictions[len(g.Evictions)-1]
	best := RecordTime{Mean: last.Limit / records, Source: FromEviction, Bound: true, Quotes: []Quote{last.Quote()}}
	for _, e := range g.overrunBatches() {
		if e.Return == nil || e.Return.Rough || e.Count > 1 {
			continue
		}
		r := RecordTime{
			Mean: e.Batch().Duration() / records, Source: FromBatchLength, Bound: !g.BatchWasFull(e),
			Quotes: []Quote{e.Quote(), e.Return.Quote()},
		}
		if best.Bound && !r.Bound || best.Bound == r.Bound && r.Mean > best.Mean {
			best = r
		}
	}
	return best
}

// BatchWasFull reports whether enough records were waiting to fill the batch that overran.
func (g *Group) BatchWasFull(e *Eviction) bool {
	if g.Settings.PollRecords.Value == 1 {
		return true
	}
	tracks := g.TracksWhere(func(t *Track) bool { return slices.Contains(e.Partitions, t.Partition) })
	if len(e.Partitions) == 0 && g.MemberCount().Value <= 1 {
		tracks = g.Tracks
	}
	var waiting int64
	for _, track := range tracks {
		if before := track.During(Span{g.Span.From, e.Batch().From.Add(ClockSkew)}); len(before) > 0 {
			waiting += before[len(before)-1].Lag.Value
		}
	}
	return waiting >= g.Settings.PollRecords.Value
}

// timeFromCommitRate holds only for members that are never short of records.
func (g *Group) timeFromCommitRate() RecordTime {
	behind := g.TracksWhere(func(t *Track) bool {
		_, found := t.Spell(g.Window(), Growing, Standing, Draining)
		return found && t.Owner.Member != ""
	})
	if len(behind) == 0 || g.Now() == Frozen || g.Rejoins() > 1 || WaitsInPoll(g.ThreadsOf(behind)) {
		return RecordTime{}
	}
	owned, spans := map[string][]*Track{}, map[string]Span{}
	for _, track := range g.Tracks {
		owned[track.Owner.Member] = append(owned[track.Owner.Member], track)
	}
	for _, track := range behind {
		spell, _ := track.Spell(g.Window(), Growing, Standing, Draining)
		if spell.Span().Duration() > spans[track.Owner.Member].Duration() {
			spans[track.Owner.Member] = spell.Span()
		}
	}
	var rates []float64
	for member, span := range spans {
		if rate := CommitRate(owned[member], span); rate.Value > 0 {
			rates = append(rates, rate.Value)
		}
	}
	if len(rates) == 0 {
		return RecordTime{}
	}
	// Where a member that keeps up does more, those that lag are held back by something other than the handler.
	for member, tracks := range owned {
		if _, lags := spans[member]; !lags && CommitRate(tracks, g.Window()).Value > 1.5*slices.Max(rates) {
			return RecordTime{}
		}
	}
	spell, _ := behind[0].Spell(g.Window(), Growing, Standing, Draining)
	return RecordTime{Mean: human.Seconds(1 / Median(rates)), Source: FromCommitRate, Quotes: []Quote{spell.First.Quote(), spell.Last.Quote()}}
}

// FullBatch is how long max.poll.records take at the mean record time.
func (g *Group) FullBatch() time.Duration {
	return human.Seconds(g.RecordTime.Mean.Seconds() * float64(g.Settings.PollRecords.Value))
}
