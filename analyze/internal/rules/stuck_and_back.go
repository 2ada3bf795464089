package rules

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/handling"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/membership"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// One call that hangs past the limit and then returns looks like a slow batch, and no batch size would have helped.

// hungCall is the evidence that one call took up most of a batch that overran.
type hungCall struct {
	thread *stacks.Thread // nil if only the log shows it
	stay   []stacks.Stack
	length time.Duration
	quotes []cite.Quote
	// unproved means that a few very slow calls would look the same.
	unproved bool
}

// fewestUsualLines is how many lines show what is usual.
const fewestUsualLines = 10

func (h hungCall) found() bool { return h.length > 0 }

func hungInOneCall(g *episode.Episode, e *membership.Eviction) hungCall {
	// A handler that overruns time after time is slow, however its time is spread.
	const occasional = 2
	if e.Return == nil || e.Frozen || e.At.IsZero() || membership.EvictionCount(g.Evictions) > occasional*max(g.MemberCount().Value, 1) {
		return hungCall{}
	}
	threads := lists.Filter(g.Threads, func(t *stacks.Thread) bool { return t.MayBe(e.Consumer) })
	// A limit that is only assumed may be far too long, and the last commits then bound it.
	limit := e.At.Sub(e.Batch().From)
	if hung := hungWithin(g, threads, e.Batch(), limit/2); hung.found() {
		return hung
	}
	if !g.LogsRecords() {
		return bareLinesPause(g, e, threads)
	}
	return silentForOneRecord(g, e)
}

// hungWithin finds a thread that the dumps of a span show in one call for some time at least.
func hungWithin(g *episode.Episode, threads []*stacks.Thread, span timespan.Span, least time.Duration) hungCall {
	for _, thread := range threads {
		during := lists.Filter(stacks.Busy(thread.Stacks), func(s stacks.Stack) bool { return s.Dump.Exact() && span.Holds(s.Dump.At) })
		if len(during) < 2 {
			continue
		}
		stay := stacks.Unchanged(during)
		first, last := stay[0], stay[len(stay)-1]
		waitsForWorkers := last.WaitsOn().Kind == "" && g.HandsOn([]*stacks.Thread{thread})
		if length := stacks.Between(first, last); length >= least && !waitsForWorkers {
			return hungCall{thread: thread, stay: stay, length: length, quotes: []cite.Quote{first.Quote(), last.Quote()}}
		}
	}
	return hungCall{}
}

// silentForOneRecord needs a line for each record, and records that are otherwise quick.
func silentForOneRecord(g *episode.Episode, e *membership.Eviction) hungCall {
	if !g.Traceable(e.Consumer) || wasFrozen(g, e) {
		return hungCall{}
	}
	work := g.WorkOf(e.Consumer, e.Batch().Widen(e.Limit, e.Limit))
	outOfLine := work.Gaps.Count >= fewestUsualLines && work.Gaps.Max >= silentRecords*work.Gaps.Quantile(0.75)
	if !outOfLine || work.Gaps.Max < e.Limit || work.First.Records > 0 || work.Gaps.Max > 2*e.Batch().Duration() {
		return hungCall{}
	}
	quietBatch := g.WorkOf(e.Consumer, timespan.Of(e.At.Add(-e.Limit/2), e.At)).Records == 0
	if !quietBatch {
		return hungCall{}
	}
	return hungCall{length: work.Gaps.Max, quotes: []cite.Quote{handling.ActivityQuote(work.First), handling.ActivityQuote(work.Last)}}
}

// bareLinesPause is for lines that name no thread, time or offset. One may stand for many records, and the commits tell how many.
func bareLinesPause(g *episode.Episode, e *membership.Eviction, threads []*stacks.Thread) hungCall {
	if e.Consumer == nil || wasFrozen(g, e) {
		return hungCall{}
	}
	before, after := g.BareWorkAround(e.Consumer, e.At, timespan.Of(e.At.Add(-2*e.Limit), g.Span.To))
	if before.Last == nil || after.Records < fewestUsualLines {
		return hungCall{}
	}
	pause := timespan.Of(before.To, after.From)
	recordsPerLine := lag.CommitRate(g.Tracks, after.Span).Value * after.Duration().Seconds() / float64(after.Records)
	fillsBatch := pause.Holds(e.At) && pause.Duration() >= e.Batch().Duration()*3/4
	outOfLine := pause.Duration() >= silentRecords*after.Gaps.Quantile(0.75)
	tooLongForRecords := recordsPerLine > 0 && pause.Duration().Seconds() >= recordsPerLine*slowestPlausible.Seconds()
	if !fillsBatch || !outOfLine || !tooLongForRecords {
		return hungCall{}
	}
	hung := hungCall{
		length: pause.Duration(), unproved: true,
		quotes: []cite.Quote{handling.ActivityQuote(before.Last), handling.ActivityQuote(after.First)},
	}
	for _, thread := range threads {
		stay := lists.Filter(stacks.Busy(thread.Stacks), func(s stacks.Stack) bool { return pause.Holds(s.Dump.At) })
		if slices.ContainsFunc(stay, func(s stacks.Stack) bool { return !slices.Equal(s.Own, stay[0].Own) }) {
			return hungCall{}
		}
		if len(stay) > len(hung.stay) {
			hung.thread, hung.stay = thread, stay
		}
	}
	return hung
}

// callCameBack is nil unless the group got past the call: a record that is slow is slow again.
func callCameBack(g *episode.Episode) *Finding {
	switch {
	case g.Incident == nil:
		return nil
	case len(g.Evictions) > 0:
		return evictedForOneCall(g)
	case g.Incident.Status == diagnosis.Resolved && len(g.Still) > 0:
		return stalledForOneCall(g)
	}
	return nil
}

func evictedForOneCall(g *episode.Episode) *Finding {
	var hung hungCall
	for _, e := range g.Evictions {
		own := hungInOneCall(g, e)
		if !own.found() {
			return nil
		}
		if hung.thread == nil {
			hung = own
		}
	}
	last := g.Evictions[len(g.Evictions)-1]
	rejoined := timespan.Later(last.Return.At, clientlog.SpanOf(g.EventsOf(evidence.Joined, evidence.Assigned)).To)
	stayedIn := !g.HasOffsetSeries() && g.Span.To.Sub(rejoined) > last.Limit+timespan.ClockSkew
	if g.Incident.Status != diagnosis.Resolved && !stayedIn {
		return nil
	}
	f := &Finding{Step: "One call hangs for longer than " + limitName(g), Timing: evictionTiming(g, g.Evictions)}
	f.addEvictions(g.Evictions)
	call := f.claimHungCall(hung)
	f.claim(supports, "The member was evicted "+timesBetween(evictionEvents(g.Evictions))+", and came back when the call returned.",
		last.Quote(), last.Return.Quote())
	f.claimLag(g, g.Lagging)
	howLong := fmt.Sprintf("longer than %s (%s)", limitName(g), g.Settings.LimitWords(last.Limit))
	if last.Batch().Duration() < last.Limit { // the commits refute the limit that was assumed
		howLong = "at least " + human.Duration(hung.length) + ", longer than " + limitName(g)
	}
	f.Summary = fmt.Sprintf("%s hung for %s, so the consumer was evicted; then it returned. "+
		"No batch size would have helped, and a timeout would.", call, howLong)
	f.adviseTimeout(g)
	return f
}

func stalledForOneCall(g *episode.Episode) *Finding {
	still := longestStill(g, worst(g, g.Still))
	hung := hungWithin(g, g.ThreadsOf(g.Still), timespan.Of(still.Since, still.Last.At.Add(g.CommitCadence)), still.Span().Duration()/2)
	if !hung.found() {
		return nil
	}
	f := &Finding{Step: "One call hangs"}
	f.timeByOffsets(g, g.Still)
	f.addTracks(g.Still)
	call := f.claimHungCall(hung)
	f.claimStill(showsImpact, g, g.Still)
	f.Summary = fmt.Sprintf("%s hung for %s or more, and held up %s. No batch size would have helped, and a timeout would.",
		call, human.Duration(hung.length), trackNames(g.Still))
	f.adviseTimeout(g)
	return f
}

// claimHungCall returns the call as a sentence's subject.
func (f *Finding) claimHungCall(hung hungCall) string {
	f.Title = "One call hung for a while"
	switch {
	case hung.unproved:
		f.claim(supports, "The application's most frequent line stopped for "+human.Duration(hung.length)+
			", which is nearly the whole batch. That fits one call, or a few very slow ones.", hung.quotes...)
	case hung.thread == nil:
		f.claim(proves, "The handler logged no record for "+human.Duration(hung.length)+", and was quick before and after.", hung.quotes...)
	default:
		f.claim(proves, fmt.Sprintf("Thread %s %s, so that was one call, and not a batch of slow ones.",
			hung.thread.Name, hung.stay[0].UnchangedWords(hung.length)), hung.quotes...)
	}
	if hung.thread == nil {
		return "One call in the handler"
	}
	f.claimHotFrame(showsImpact, []*stacks.Thread{{Name: hung.thread.Name, Host: hung.thread.Host, Stacks: hung.stay}})
	return "One call in " + f.handlerName() + inBrackets(waitWords(hung.stay))
}

func (f *Finding) adviseTimeout(g *episode.Episode) {
	f.advise(diagnosis.Fix, "Give the call in "+f.handlerName()+" "+
		cmp.Or(timeoutFor(f.WaitsOn), "a timeout")+" well below "+limitName(g)+".")
	f.Remedy = new(tuning.WontFix("a single call took that long, as it would in a batch of one. Give it a timeout.").AtAnySpeed())
}
