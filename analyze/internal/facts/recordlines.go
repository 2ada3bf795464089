package facts

import (
	"cmp"
	"regexp"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// recordLines are the lines that the application logs for each record.
type recordLines struct {
	each    []*evidence.Activity // of the shape that is logged once a record, in time order
	timed   []*evidence.Activity // of the shape that best states the time taken
	threads map[[2]string]*Consumer
}

// Work sums up record lines.
type Work struct {
	Span
	Records     int // one for each line, or the counts that lines about whole batches give
	Gaps        evidence.Histogram
	First, Last *evidence.Activity // nil if there are no lines
}

// ActivityQuote points to a sample of the application's own lines.
func ActivityQuote(a *evidence.Activity) Quote { return quote(a.Origin, evidence.KindLog) }

// retryWords mark lines that a handler logs while it gets nowhere.
var retryWords = regexp.MustCompile(`(?i)retr(y|ies|ied)|attempt|again|waiting|still |fail|error|exception|重试|失败`)

func (g *Group) readRecordLines() {
	g.records.threads = map[[2]string]*Consumer{}
	for _, consumer := range g.Consumers {
		for _, thread := range consumer.Threads {
			g.records.threads[[2]string{consumer.Stream, thread}] = consumer
		}
	}
	type shape struct {
		lines      int
		stated     evidence.Histogram
		activities []*evidence.Activity
	}
	shapes := map[string]*shape{}
	for i := range g.seen.Activities {
		a := &g.seen.Activities[i]
		if !g.onConsumerThread(a) || retryWords.MatchString(a.Shape) || !g.scope().Overlaps(Span{a.From, a.To}) {
			continue
		}
		if shapes[a.Shape] == nil {
			shapes[a.Shape] = &shape{}
		}
		s := shapes[a.Shape]
		s.lines, s.activities = s.lines+a.Lines, append(s.activities, a)
		s.stated.Merge(a.Stated)
	}
	var busiest, slowest shape
	for _, name := range sortedKeys(shapes) {
		s := shapes[name]
		slices.SortStableFunc(s.activities, func(a, b *evidence.Activity) int {
			return cmp.Or(a.From.Compare(b.From), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
		})
		if s.lines > busiest.lines {
			busiest = *s
		}
		// A line that times a step is outdone by the one that times the whole record.
		if s.stated.Sum > slowest.stated.Sum && (s.activities[0].Records == 0 || slowest.lines == 0) || s.stated.Count > 0 && slowest.lines > 0 && slowest.activities[0].Records > 0 && s.activities[0].Records == 0 && 2*s.stated.Sum > slowest.stated.Sum {
			slowest = *s
		}
	}
	g.records.timed = slowest.activities
	const fewestLines = 5 // start-up lines are logged on the same thread
	if busiest.lines >= fewestLines {
		g.records.each = busiest.activities
	}
	if 2*slowest.lines >= busiest.lines && slowest.lines > 0 {
		g.records.each = slowest.activities
	}
}

func (g *Group) onConsumerThread(a *evidence.Activity) bool {
	if a.Thread == "" || g.records.threads[[2]string{a.Stream, a.Thread}] != nil || springThreadName.MatchString(a.Thread) {
		return true
	}
	return slices.ContainsFunc(g.Threads, func(t *Thread) bool { return sameThread(t.Name, a.Thread) })
}

// LogsRecords reports whether the application logs the records that it handles.
func (g *Group) LogsRecords() bool { return len(g.records.each) > 0 }

// WorkOf sums up a consumer's record lines within a span; a nil consumer stands for all.
// Lines that repeat one message or one offset are not work.
func (g *Group) WorkOf(c *Consumer, span Span) Work {
	var work Work
	for _, a := range g.linesOf(g.records.each, c, span) {
		sameOffset := a.Lines > 2 && a.FirstOffset.Known && a.FirstOffset == a.LastOffset && a.Identical > 0
		if sameOffset {
			continue
		}
		if work.First == nil {
			work.First = a
		}
		if work.Last == nil || !a.To.Before(work.Last.To) {
			work.Last = a
		}
		work.Span = work.With(a.From).With(a.To)
		work.Records += max(a.Lines, int(a.Records))
		work.Gaps.Merge(a.Gaps)
	}
	return work
}

// linesOf keeps the activities whose middle lies in the span.
func (g *Group) linesOf(activities []*evidence.Activity, c *Consumer, span Span) []*evidence.Activity {
	if span.Known() {
		const longestBucket = 24 * time.Hour
		at := func(a *evidence.Activity, t time.Time) int { return a.From.Compare(t) }
		from, _ := slices.BinarySearchFunc(activities, span.From.Add(-longestBucket), at)
		to, _ := slices.BinarySearchFunc(activities, span.To.Add(time.Nanosecond), at)
		activities = activities[from:to]
	}
	return Filter(activities, func(a *evidence.Activity) bool {
		if !span.Holds(a.From.Add(a.To.Sub(a.From) / 2)) {
			return false
		}
		return c == nil || a.Stream == c.Stream && (a.Thread == "" || len(c.Threads) == 0 || slices.Contains(c.Threads, a.Thread))
	})
}

// UsualRecordTime is the time within which nearly all of the logged records were handled; 0 if unknown.
func (g *Group) UsualRecordTime() time.Duration {
	var stated evidence.Histogram
	for _, a := range g.records.timed {
		stated.Merge(a.Stated)
	}
	if stated.Count > 0 {
		return stated.Quantile(0.99)
	}
	return g.WorkOf(nil, Span{}).Gaps.Quantile(0.9)
}
