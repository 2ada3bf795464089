package logs

import (
	"cmp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/literal"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/message"
)

const (
	maxConsumerThreads = 1000 // each one builds the literal search anew
	// firstStampWithin is how many lines are all parsed to find when the log starts.
	firstStampWithin = 1000
)

// reducer takes a log's lines in order. It passes over those that the search did
// not mark, except while something that a marked line began is still open.
type reducer struct {
	totals   Totals
	order    layout.DayOrder
	pasted   bool // see largestPaste
	examiner examiner
	calendar calendar
	behind   lookBack

	marks       atomic.Pointer[literal.Set] // grows with threadMarks; workers read it
	threads     map[uint64]bool             // known to be consumers'
	threadMarks []string

	continuations int // lines that start no record
	fragments     []fragment
	records       recordKeeper
	activities    activityKeeper
	context       contextKeeper
	dumps         dumpKeeper
	gcLines       []Excerpt
	statistics    statisticsKeeper
}

// newReducer looks through the log's head first, as a rotated log starts with a
// consumer's record lines, well before the line that shows whose they are.
func newReducer(head string) *reducer { return reducerFor(&block{text: head}) }

// reducerFor leaves the head searched.
func reducerFor(b *block) *reducer {
	r := &reducer{threads: map[uint64]bool{}, records: newRecordKeeper(), activities: newActivityKeeper()}
	r.pasted = len(b.text) <= largestPaste
	r.marks.Store(fixedMarkSet())
	b.search(fixedMarkSet(), layout.OrderUnknown)
	for i := range b.entries {
		if b.entries[i].provesThread {
			r.learnThread(&b.entries[i])
		}
	}
	r.order = b.examiner.parser.ProvenOrder()
	return r
}

func (r *reducer) learnThread(e *entry) {
	if r.threads[e.thread] || len(r.threads) >= maxConsumerThreads {
		return
	}
	name := strings.Clone(e.line.Thread)
	r.threads[e.thread] = true
	if len(name) >= literal.MinLength && r.marks.Load().Find(name) < 0 {
		r.threadMarks = append(r.threadMarks, name)
		r.marks.Store(literal.NewSet(slices.Concat(fixedMarks, r.threadMarks)))
	}
}

func (r *reducer) takeBlock(b *block) {
	r.examiner.reset(r.order)
	first, entries := r.totals.Lines, b.entries
	for index, start := 0, 0; index < b.lines; index++ {
		marks := r.marks.Load()
		stale := marks != b.marks // a thread was learnt after the block was searched
		if !stale && !r.wantsEveryLine() {
			if len(entries) == 0 {
				break
			}
			index, start = entries[0].index, entries[0].start
		}
		r.totals.Lines, r.behind.block = first+index+1, b.text[:start]
		if len(entries) > 0 && entries[0].index == index {
			r.takeLine(b.text[start:start+entries[0].length], &entries[0])
			start, entries = start+entries[0].length+1, entries[1:]
			continue
		}
		raw := lineAt(b.text, start)
		r.takeUnparsed(raw, stale && marks.Find(raw) >= 0)
		start += len(raw) + 1
	}
	r.totals.Lines = first + b.lines
	r.behind.endBlock(b.text)
}

func (r *reducer) takeUnparsed(raw string, marked bool) {
	if marked || r.wantsEveryLine() {
		e := entry{marked: marked}
		r.examiner.examine(raw, &e)
		r.takeLine(raw, &e)
	}
}

func (r *reducer) wantsEveryLine() bool {
	return len(r.records.open) > 0 || len(r.fragments) > 0 || r.dumps.open != nil || r.context.wanted > 0 ||
		r.totals.Lines <= r.activities.bareUntil || r.totals.First.IsZero() && r.totals.Lines < firstStampWithin
}

// take handles the line whose number is r.totals.Lines.
func (r *reducer) take(raw string, e *entry) {
	number := r.totals.Lines
	r.context.add(raw)
	r.records.closeStale(number)
	if (e.line.Partial || len(r.fragments) > 0) && !r.joinFragment(e) {
		r.continuations++
		return
	}
	if r.note(e); e.role == statisticsLine {
		r.statistics.add(&e.line, number)
		return
	}
	if r.takeDumpLine(e) || r.records.attach(e, number, &r.examiner) || e.role == blank || e.role == frame {
		r.continuations++
		return
	}
	if number <= r.activities.bareUntil && r.isBareWork(e) {
		r.addBareWork(e, number)
		return
	}
	if !e.marked {
		return
	}
	if e.role == gcLine {
		r.keepGCLine(e)
		return
	}
	if e.provesThread {
		r.learnThread(e)
	}
	if e.kept {
		r.startRecord(raw, e)
	}
	if onConsumer := !e.kafkas && r.threads[e.thread]; isWork(e, onConsumer) {
		r.activities.add(e, number, onConsumer, &r.examiner)
	}
}

// note counts a bad line, and places the line's stamp in the log's calendar.
func (r *reducer) note(e *entry) {
	t := &r.totals
	if e.line.Damaged {
		t.BadLines++
		t.FirstBadLine = cmp.Or(t.FirstBadLine, t.Lines)
	}
	if e.line.AmbiguousDate {
		t.AmbiguousLine = cmp.Or(t.AmbiguousLine, t.Lines)
	}
	isUntimedWork := e.marked && !e.timed && !e.kafkas && len(r.records.open) == 0
	if t.UnitlessLine == 0 && t.Lines < firstStampWithin && isUntimedWork && message.StatesBareTime(e.line.Message) {
		t.UnitlessLine = t.Lines
	}
	// A stamp alone on its line may be a thread dump's, which is in the JVM's zone.
	if !e.line.Stamp.IsZero() && e.line.Message != "" {
		e.line.Stamp = r.calendar.place(e.line.Stamp)
		if t.Last = e.line.Stamp; t.First.IsZero() {
			t.First = t.Last
		}
	}
}

func (r *reducer) startRecord(raw string, e *entry) {
	number, at := r.totals.Lines, e.line.Stamp
	rough := at.IsZero() && !r.totals.First.IsZero()
	if rough {
		at = r.latestStamp()
	}
	r.records.start(e, number, at, rough)
	if endsBatch(e.kind) {
		r.activities.cut(e, number)
	}
	if e.evicts {
		r.context.start(number, &r.behind, raw)
		if e.line.Thread == "" && !e.match.ByBroker() {
			r.readBareLinesBefore(number)
			r.activities.readBareLinesAfter(number)
		}
	}
}

// latestStamp is the time of the nearest earlier line that has one.
func (r *reducer) latestStamp() layout.Stamp {
	var line layout.Line
	for _, raw := range slices.Backward(r.behind.lines()) {
		if r.examiner.parser.Parse(raw, &line); !line.Stamp.IsZero() && line.Message != "" {
			return r.calendar.place(line.Stamp)
		}
	}
	return r.totals.Last
}

func (r *reducer) finish() *Reduced {
	r.totals.BadLines += len(r.fragments)
	r.records.closeAll()
	return r.kept()
}

// kept returns what is kept so far. The reducer can go on afterwards.
func (r *reducer) kept() *Reduced {
	reduced := &Reduced{Totals: r.totals, Context: r.context.excerpts(), GC: newest(r.gcLines, maxGCLines)}
	totals := &reduced.Totals
	totals.Last = r.latestStamp()
	totals.First, totals.Records = cmp.Or(totals.First, totals.Last), totals.Lines-r.continuations

	dumps := r.dumps
	dumps.kept = slices.Clone(dumps.kept)
	dumps.close()
	reduced.Dumps, totals.DroppedDumps = dumps.kept, dumps.dropped
	reduced.Statistics = r.statistics.condensed(totals)
	reduced.Activities, totals.DroppedLines = r.activities.kept()
	reduced.Records, totals.DroppedRecords = r.records.kept()
	reduced.mapText(func(text string) string { return strings.ToValidUTF8(text, "\uFFFD") })
	return reduced
}
