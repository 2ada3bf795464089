// Package handling measures the application's work on records, from the lines that it logs and from its commits.
package handling

import (
	"regexp"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// Lines are those that the application logs for each record.
type Lines struct {
	each  []*evidence.Activity // of the shape that is logged once a record, in time order
	timed []*evidence.Activity // of the shape that best states the time taken
	// sole marks the logs of a single consumer on a single thread, whose lines need no thread name.
	sole    map[string]bool
	longest time.Duration // of any activity

	activities []evidence.Activity
	consumers  []*clientlog.Consumer
}

// ReadLines finds the record lines in the whole evidence.
func ReadLines(activities []evidence.Activity, log *clientlog.Log) *Lines {
	return (&Lines{activities: activities, consumers: log.Consumers}).Within(timespan.Span{}, nil)
}

// fewestLines is more than the start-up lines of one wording that are logged on the same thread.
const fewestLines = 5

// Within finds the record lines of a span, also on the consumers' threads that only dumps show.
// A span with too few lines to tell keeps those of the whole evidence.
func (l *Lines) Within(span timespan.Span, threads []*stacks.Thread) *Lines {
	lines := &Lines{each: l.each, longest: l.longest, activities: l.activities, consumers: l.consumers}
	var busiest, slowest shape
	for _, s := range l.shapes(span, threads) {
		if s.lines > busiest.lines {
			busiest = s
		}
		if s.weight() > slowest.weight() {
			slowest = s
		}
		lines.longest = max(lines.longest, s.longest)
	}
	lines.timed = slowest.activities
	if 2*slowest.lines >= busiest.lines {
		lines.each = slowest.activities
	} else if busiest.lines >= fewestLines {
		lines.each = busiest.activities
	}
	lines.sole = soleStreams(l.consumers, lines.each)
	return lines
}

func soleStreams(consumers []*clientlog.Consumer, lines []*evidence.Activity) map[string]bool {
	sole := map[string]bool{}
	for _, consumer := range consumers {
		if _, shared := sole[consumer.Stream]; shared {
			sole[consumer.Stream] = false
			continue
		}
		own := lists.Filter(lines, func(a *evidence.Activity) bool { return a.Stream == consumer.Stream })
		sole[consumer.Stream] = len(lists.Distinct(own, func(a *evidence.Activity) string { return a.Thread })) <= 1
	}
	return sole
}

// retryWords mark lines that a handler logs while it gets nowhere.
var retryWords = regexp.MustCompile(`(?i)retr(y|ies|ied)|attempt|again|waiting|still |fail|error|exception|重试|失败`)

// shape is all the lines of one wording.
type shape struct {
	lines      int
	longest    time.Duration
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

func (l *Lines) shapes(span timespan.Span, threads []*stacks.Thread) []shape {
	onConsumerThread := consumerThreadTest(l.consumers, threads)
	byWording := map[string][]*evidence.Activity{}
	for i := range l.activities {
		if a := &l.activities[i]; span.Overlaps(timespan.Of(a.From, a.To)) && !isBare(a) && onConsumerThread(a) {
			byWording[a.Shape] = append(byWording[a.Shape], a)
		}
	}
	var shapes []shape
	wordings := lists.Filter(lists.SortedKeys(byWording), func(w string) bool { return !retryWords.MatchString(w) })
	for _, wording := range wordings {
		s := shape{activities: byWording[wording]}
		slices.SortStableFunc(s.activities, func(a, b *evidence.Activity) int {
			return cite.InOrder(a.From, b.From, a.Origin, b.Origin)
		})
		for _, a := range s.activities {
			s.lines, s.longest = s.lines+a.Lines, max(s.longest, a.To.Sub(a.From))
			s.stated.Merge(a.Stated)
		}
		shapes = append(shapes, s)
	}
	return shapes
}

// consumerThreadTest returns a test that leaves out the timing lines of web and other threads. Where
// no log line names a consumer's thread, a line that names an offset is taken for one of its own.
func consumerThreadTest(consumers []*clientlog.Consumer, inDumps []*stacks.Thread) func(*evidence.Activity) bool {
	polls := map[clientlog.InStream]bool{}
	for _, consumer := range consumers {
		for _, thread := range consumer.Threads {
			polls[clientlog.InStream{Stream: consumer.Stream, Name: thread}] = true
		}
	}
	return func(a *evidence.Activity) bool {
		switch {
		case a.Thread == "", polls[clientlog.InStream{Stream: a.Stream, Name: a.Thread}], clients.NamedAsConsumer(a.Thread):
			return true
		case len(polls) == 0 && a.FirstOffset.Known:
			return true
		}
		return slices.ContainsFunc(inDumps, func(t *stacks.Thread) bool { return evidence.SameThread(t.Name, a.Thread) })
	}
}
