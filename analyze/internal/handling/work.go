package handling

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/config"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/membership"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// Work sums up record lines.
type Work struct {
	timespan.Span
	Records     int // one for each line, or the counts that lines about whole batches give
	Gaps        evidence.Histogram
	First, Last *evidence.Activity // nil if there are no lines
}

// ActivityQuote points to a sample of the application's own lines.
func ActivityQuote(a *evidence.Activity) cite.Quote { return cite.Of(a.Origin, evidence.KindLog) }

// Traceable reports whether record lines can be told to be this consumer's, so that their absence means something.
func (l *Lines) Traceable(c *clientlog.Consumer) bool {
	if c == nil || !l.LogsRecords() {
		return false
	}
	byThread := len(c.Threads) > 0 && l.each[0].Thread != ""
	return l.sole[c.Stream] || byThread
}

// LogsRecords reports whether the application logs the records that it handles.
func (l *Lines) LogsRecords() bool { return len(l.each) > 0 }

// WorkOf sums up a consumer's record lines within a span; a nil consumer stands for all.
// Lines that repeat one message or one offset are not work.
func (l *Lines) WorkOf(c *clientlog.Consumer, span timespan.Span) Work {
	var work Work
	for _, a := range l.linesOf(l.each, c, span) {
		sameOffset := a.Lines > 2 && a.FirstOffset.Known && a.FirstOffset == a.LastOffset && a.Identical > 0
		if !sameOffset {
			work.add(a)
		}
	}
	return work
}

// HighestHandled is the highest offset that a record line is known to give for a partition, whose topic it may leave out.
func (l *Lines) HighestHandled(partition evidence.Partition) evidence.Maybe[int64] {
	var highest evidence.Maybe[int64]
	for _, a := range l.each {
		named := a.LastPartition.Value
		its := a.LastPartition.Known && named.Number == partition.Number && (named.Topic == "" || named.Topic == partition.Topic)
		if its && a.LastOffset.Known {
			highest = evidence.Known(max(highest.Value, a.LastOffset.Value))
		}
	}
	return highest
}

func (w *Work) add(a *evidence.Activity) {
	if w.First == nil {
		w.First = a
	}
	if w.Last == nil || !a.To.Before(w.Last.To) {
		w.Last = a
	}
	w.Span = w.With(a.From).With(a.To)
	w.Records += max(a.Lines, int(a.Records))
	w.Gaps.Merge(a.Gaps)
}

// isBare reports whether nothing in a line ties it to a consumer. Such lines are kept only after an eviction.
func isBare(a *evidence.Activity) bool {
	return a.Thread == "" && a.Stated.Count == 0 && !a.FirstOffset.Known
}

// bareWork sums up, by wording, the bare lines within a span of a log that has only this consumer.
func (l *Lines) bareWork(c *clientlog.Consumer, span timespan.Span) map[string]Work {
	works := map[string]Work{}
	if !l.sole[c.Stream] {
		return works
	}
	for i := range l.activities {
		if a := &l.activities[i]; isBare(a) && a.Stream == c.Stream && span.Holds(a.From) && !retryWords.MatchString(a.Shape) {
			work := works[a.Shape]
			work.add(a)
			works[a.Shape] = work
		}
	}
	return works
}

// BareWorkAround sums up the bare lines before a time and after it, of the wording that is the most usual after it.
func (l *Lines) BareWorkAround(c *clientlog.Consumer, at time.Time, within timespan.Span) (before, after Work) {
	earlier, later := l.bareWork(c, timespan.Of(within.From, at)), l.bareWork(c, timespan.Of(at, within.To))
	for _, wording := range lists.SortedKeys(later) {
		if later[wording].Records > after.Records {
			before, after = earlier[wording], later[wording]
		}
	}
	return before, after
}

// linesOf keeps the activities whose middle lies in the span.
func (l *Lines) linesOf(activities []*evidence.Activity, c *clientlog.Consumer, span timespan.Span) []*evidence.Activity {
	if span.Known() {
		at := func(a *evidence.Activity, t time.Time) int { return a.From.Compare(t) }
		from, _ := slices.BinarySearchFunc(activities, span.From.Add(-l.longest), at)
		to, _ := slices.BinarySearchFunc(activities, span.To.Add(time.Nanosecond), at)
		activities = activities[from:to]
	}
	alone := c != nil && l.sole[c.Stream]
	return lists.Filter(activities, func(a *evidence.Activity) bool {
		if !span.Holds(a.From.Add(a.To.Sub(a.From) / 2)) {
			return false
		}
		if c == nil || a.Stream != c.Stream {
			return c == nil
		}
		if a.Thread == "" || len(c.Threads) == 0 {
			return alone
		}
		return slices.Contains(c.Threads, a.Thread)
	})
}

// UsualRecordTime is the time within which nearly all of the logged records were handled; 0 if unknown.
func (l *Lines) UsualRecordTime() time.Duration {
	var stated evidence.Histogram
	for _, a := range l.timed {
		stated.Merge(a.Stated)
	}
	if stated.Count > 0 {
		return stated.Quantile(0.99)
	}
	return l.WorkOf(nil, timespan.Span{}).Gaps.Quantile(0.9)
}

// shortestLogged is the least time that timing lines must cover for their share of it to mean something.
const shortestLogged = 10 * time.Second

// BusyShare is the part of a span that a consumer spent in its handler, going by the timing lines.
func (l *Lines) BusyShare(c *clientlog.Consumer, span timespan.Span) evidence.Maybe[float64] {
	var busy time.Duration
	var logged timespan.Span
	for _, a := range l.linesOf(l.timed, c, span) {
		busy, logged = busy+a.Stated.Sum, logged.With(a.From).With(a.To)
	}
	if logged.Duration() < shortestLogged {
		return evidence.Maybe[float64]{}
	}
	return evidence.Known(float64(busy) / float64(logged.Duration()))
}

// MidBatchTest returns a test that excuses a wait for a commit while record lines show a batch
// that is long and still within its limit, as a batch sized for slow records is.
func MidBatchTest(
	lines *Lines, offsets *lag.Offsets, evictions []*membership.Eviction, settings config.Settings,
) func(s *lag.Series, from, to lag.Point) bool {
	return func(s *lag.Series, from, to lag.Point) bool {
		span := timespan.Of(from.At, to.At)
		if !lines.LogsRecords() || from.Row == nil || span.Duration() >= settings.PollInterval.Duration() {
			return false
		}
		overran := slices.ContainsFunc(evictions, func(e *membership.Eviction) bool { return e.Batch().Overlaps(span) })
		owner := slices.IndexFunc(lines.consumers, func(c *clientlog.Consumer) bool {
			return slices.Contains(c.Members, to.Row.Member())
		})
		if overran || owner < 0 {
			return false
		}
		triesAgain := slices.ContainsFunc(lines.consumers[owner].Events, func(e *clientlog.Event) bool {
			return e.Is(evidence.Sought) && e.End().After(span.To.Add(-lag.ShortestStall)) && e.At.Before(span.To)
		})
		if triesAgain { // lines of one record that fails are no progress
			return false
		}
		work := lines.WorkOf(lines.consumers[owner], span.Widen(0, timespan.ClockSkew))
		stillWorking := work.Records > 0 && span.To.Sub(work.To) < lag.ShortestStall
		return stillWorking && int64(work.Records) <= offsets.LargestPoll(s, from.At, settings.PollRecords.Value)
	}
}

// StatedTime is the mean time of a record that the timing lines within a span give.
func (l *Lines) StatedTime(span timespan.Span) RecordTime {
	if span.Duration() <= 0 {
		return RecordTime{}
	}
	return statedTime(l.linesOf(l.timed, nil, span))
}
