package logs

import (
	"cmp"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/message"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

const (
	bucketSpan = 10 * layout.Second // well within a poll interval, so that a silence shows
	maxSample  = 600                // a header and the start of its message
	maxCuts    = 4096               // far more threads than one log has at a time
)

// activityKeeper sums up timing and per-record lines. Those of other threads,
// such as a web server's, can't push out those of consumers.
type activityKeeper struct {
	consumers, others *store[Activity, *Activity]
	cuts              map[uint64]int // the line at which a thread's last batch ended

	// bareUntil is the last line that is read whatever it says, and bareLines how many have been.
	bareUntil, bareLines int
}

// A log without thread names does not show which lines are a consumer's, so after an eviction
// all are read for a while: enough for a few batches, and too few to slow a big log down.
const bareAfterEviction, mostBareLines = 3000, 100_000

func (k *activityKeeper) readBareLinesAfter(number int) {
	if k.bareLines < mostBareLines {
		k.bareLines += number + bareAfterEviction - max(k.bareUntil, number)
		k.bareUntil = number + bareAfterEviction
	}
}

// readBareLinesBefore goes back over the last few lines, which show when a handler fell silent.
func (r *reducer) readBareLinesBefore(eviction int) {
	before := r.behind.lines()
	for i, raw := range before {
		var e entry
		r.examiner.examine(raw, &e)
		if number := eviction - len(before) + i; number > r.activities.bareUntil && r.isBareWork(&e) {
			e.line.Stamp = r.calendar.place(e.line.Stamp)
			r.addBareWork(&e, number)
		}
	}
}

// isBareWork reports whether a line that the search passed over may be one that a handler logs for each record.
func (r *reducer) isBareWork(e *entry) bool {
	tied := e.timed || e.place.Offset.Known || e.provesThread || r.threads[e.thread]
	return !tied && !e.line.Stamp.IsZero() && !e.kept && isWork(e, true)
}

// addBareWork drops what looks like a thread: where the client's lines name none, a word in brackets is a logger.
func (r *reducer) addBareWork(e *entry, number int) {
	e.line.Thread, e.thread = "", mix(0, "")
	r.activities.add(e, number, false, &r.examiner)
}

func newActivityKeeper() activityKeeper {
	return activityKeeper{
		consumers: newStore[Activity](4<<20, 1000),
		others:    newStore[Activity](2<<20, 1000),
		cuts:      map[uint64]int{},
	}
}

// isWork reports whether a line shows the application working on something.
func isWork(e *entry, onConsumerThread bool) bool {
	if e.kafkas || e.role != ordinary {
		return false
	}
	return e.timed || e.line.Level != layout.Error && (onConsumerThread || e.place.Offset.Known)
}

// endsBatch reports whether a thread that logs this has come back from its handler.
func endsBatch(kind evidence.EventKind) bool {
	switch kind {
	case evidence.CommitFailed, evidence.PollResumed, evidence.Joining, evidence.Joined, evidence.Assigned, evidence.Revoked,
		evidence.Lost, evidence.MemberRejected, evidence.Closed:
		return true
	}
	return false
}

func threadKey(e *entry) uint64 { return mix(e.thread, e.line.Stream) }

func (k *activityKeeper) cut(e *entry, number int) {
	if len(k.cuts) >= maxCuts {
		clear(k.cuts)
	}
	k.cuts[threadKey(e)] = number
}

func (k *activityKeeper) add(e *entry, number int, onConsumerThread bool, x *examiner) {
	s := k.others
	if onConsumerThread {
		s = k.consumers
	}
	line, thread := &e.line, threadKey(e)
	key := thread ^ e.shape
	previous := s.newest(key)
	if previous != nil && previous.Line > k.cuts[thread] && line.Stamp.Micros-previous.From.Micros < bucketSpan &&
		line.Stamp.Micros > previous.From.Micros-bucketSpan {
		previous.addLine(e, previous)
		return
	}
	bucket := Activity{Line: number, Sample: sampleOf(line), From: line.Stamp}
	if previous != nil {
		bucket.Stream, bucket.Thread, bucket.Shape = previous.Stream, previous.Thread, previous.Shape
	} else {
		bucket.Stream, bucket.Thread = strings.Clone(line.Stream), strings.Clone(message.ThreadName(line.Thread))
		bucket.Shape = strings.TrimSpace(string(x.workShape(e)))
	}
	bucket.addLine(e, previous)
	*s.place(key, bucket.size()) = bucket
}

// sampleOf is the line, or only its message if the line is too long to show that.
func sampleOf(line *layout.Line) string {
	if len(line.Text) > maxSample {
		return strings.Clone(shorten(line.Message, maxSample))
	}
	return strings.Clone(line.Text)
}

// addLine counts a line. previous holds the series' line before it, if there is one.
func (a *Activity) addLine(e *entry, previous *Activity) {
	stamp := e.line.Stamp
	if previous != nil {
		if gap := stamp.Micros - previous.To.Micros; !stamp.IsZero() && stamp.Clock == previous.To.Clock && gap >= 0 {
			a.Gaps.Add(time.Duration(gap) * time.Microsecond)
		}
		if previous.digest == e.digest {
			a.Identical++
		}
	}
	a.Lines, a.To, a.digest = a.Lines+1, stamp, e.digest
	if e.timed {
		a.Stated.Add(e.timing.Took)
		a.Records += e.timing.Records
	}
	if e.place.Offset.Known {
		a.FirstOffset, a.LastOffset = cmp.Or(a.FirstOffset, e.place.Offset), e.place.Offset
	}
	if partition := e.place.Partition; partition.Known {
		if partition.Value.Topic != a.LastPartition.Value.Topic {
			a.LastPartition.Value.Topic = strings.Clone(partition.Value.Topic)
		}
		a.LastPartition.Value.Number, a.LastPartition.Known = partition.Value.Number, true
	}
}

func (k *activityKeeper) kept() ([]Activity, int) {
	activities, dropped := gather(k.consumers, k.others)
	for i := range activities {
		activities[i].digest = 0
	}
	return inLineOrder(activities), dropped
}

func (a *Activity) absorb(later *Activity) {
	a.To, a.Lines = later.To, a.Lines+later.Lines
	a.Stated.Merge(later.Stated)
	a.Gaps.Merge(later.Gaps)
	a.Records, a.Identical = a.Records+later.Records, a.Identical+later.Identical
	a.FirstOffset, a.LastOffset = cmp.Or(a.FirstOffset, later.FirstOffset), cmp.Or(later.LastOffset, a.LastOffset)
	a.LastPartition = cmp.Or(later.LastPartition, a.LastPartition)
}

func (a *Activity) start() (line int, micros int64) { return a.Line, a.From.Micros }
func (a *Activity) count() int                      { return a.Lines }

// size allows for the bins that an open bucket has yet to fill.
func (a *Activity) size() int {
	const binSize, usualBins = 16, 16
	return 3*itemOverhead + len(a.Sample) + binSize*max(len(a.Stated.Bins)+len(a.Gaps.Bins), usualBins)
}
