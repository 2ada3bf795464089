package facts

import (
	"regexp"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// recordLines are the lines that the application logs for each record.
type recordLines struct {
	each    []*evidence.Activity // of the shape that is logged once a record, in time order
	timed   []*evidence.Activity // of the shape that best states the time taken
	threads map[inStream]*Consumer
	// sole marks the logs of a single consumer on a single thread, whose lines need no thread name.
	sole    map[string]bool
	longest time.Duration // of any activity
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

// shape is all the lines of one wording.
type shape struct {
	lines      int
	stated     evidence.Histogram
	activities []*evidence.Activity
}

// weight ranks timing lines: one that times the whole record outdoes one that
// times a step, and one that times a whole batch must be clearly greater to win.
func (s shape) weight() time.Duration {
	if len(s.activities) > 0 && s.activities[0].Records > 0 {
		return s.stated.Sum / 2
	}
	return s.stated.Sum
}

func (g *Group) readRecordLines() {
	g.records.threads, g.records.sole = map[inStream]*Consumer{}, map[string]bool{}
	for _, consumer := range g.Consumers {
		for _, thread := range consumer.Threads {
			g.records.threads[inStream{consumer.Stream, thread}] = consumer
		}
	}
	var busiest, slowest shape
	for _, s := range g.shapes() {
		if s.lines > busiest.lines {
			busiest = s
		}
		if s.weight() > slowest.weight() {
			slowest = s
		}
	}
	g.records.timed = slowest.activities
	const fewestLines = 5 // start-up lines are logged on the same thread
	if 2*slowest.lines >= busiest.lines {
		g.records.each = slowest.activities
	} else if busiest.lines >= fewestLines {
		g.records.each = busiest.activities
	}
	for _, consumer := range g.Consumers {
		_, shared := g.records.sole[consumer.Stream]
		own := Filter(g.records.each, func(a *evidence.Activity) bool { return !shared && a.Stream == consumer.Stream })
		g.records.sole[consumer.Stream] = !shared && len(Distinct(own, func(a *evidence.Activity) string { return a.Thread })) <= 1
	}
}

func (g *Group) shapes() []shape {
	byWording := map[string][]*evidence.Activity{}
	for i := range g.seen.Activities {
		if a := &g.seen.Activities[i]; g.scope().Overlaps(Span{a.From, a.To}) && g.onConsumerThread(a) {
			byWording[a.Shape] = append(byWording[a.Shape], a)
		}
	}
	var shapes []shape
	for _, wording := range Filter(sortedKeys(byWording), func(w string) bool { return !retryWords.MatchString(w) }) {
		s := shape{activities: byWording[wording]}
		slices.SortStableFunc(s.activities, func(a, b *evidence.Activity) int {
			return inOrder(a.From, b.From, a.Origin, b.Origin)
		})
		for _, a := range s.activities {
			s.lines, g.records.longest = s.lines+a.Lines, max(g.records.longest, a.To.Sub(a.From))
			s.stated.Merge(a.Stated)
		}
		shapes = append(shapes, s)
	}
	return shapes
}

// onConsumerThread leaves out the timing lines of web and other threads. Where
// no log line names a consumer's thread, a line that names an offset is taken for one of its own.
func (g *Group) onConsumerThread(a *evidence.Activity) bool {
	if a.Thread == "" || g.records.threads[inStream{a.Stream, a.Thread}] != nil || clients.NamedAsConsumer(a.Thread) {
		return true
	}
	return len(g.records.threads) == 0 && a.FirstOffset.Known ||
		slices.ContainsFunc(g.Threads, func(t *Thread) bool { return sameThread(t.Name, a.Thread) })
}

// Traceable reports whether record lines can be told to be this consumer's, so that their absence means something.
func (g *Group) Traceable(c *Consumer) bool {
	if c == nil || !g.LogsRecords() {
		return false
	}
	return g.records.sole[c.Stream] || len(c.Threads) > 0 && g.records.each[0].Thread != ""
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
		at := func(a *evidence.Activity, t time.Time) int { return a.From.Compare(t) }
		from, _ := slices.BinarySearchFunc(activities, span.From.Add(-g.records.longest), at)
		to, _ := slices.BinarySearchFunc(activities, span.To.Add(time.Nanosecond), at)
		activities = activities[from:to]
	}
	alone := c != nil && g.records.sole[c.Stream]
	return Filter(activities, func(a *evidence.Activity) bool {
		if !span.Holds(a.From.Add(a.To.Sub(a.From) / 2)) {
			return false
		}
		if c == nil || a.Stream != c.Stream {
			return c == nil
		}
		return slices.Contains(c.Threads, a.Thread) || alone && (a.Thread == "" || len(c.Threads) == 0)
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
