package rules

import (
	"cmp"
	"fmt"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/handling"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/membership"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/analyze/internal/timespan"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// One call that hangs past the limit and then returns looks like a slow batch, and no batch size would have helped.

// hungCall is the evidence that one call took up most of a batch that overran.
type hungCall struct {
	thread *stacks.Thread // nil if only the log shows it
	stay   []stacks.Stack
	length time.Duration
	quotes []cite.Quote
}

func (h hungCall) found() bool { return h.length > 0 }

func hungInOneCall(g *episode.Episode, e *membership.Eviction) hungCall {
	// A handler that overruns time after time is slow, however its time is spread.
	const occasional = 2
	if e.Return == nil || e.Frozen || e.At.IsZero() || membership.EvictionCount(g.Evictions) > occasional*max(g.MemberCount().Value, 1) {
		return hungCall{}
	}
	if hung := hungWithin(g, lists.Filter(g.Threads, func(t *stacks.Thread) bool { return t.MayBe(e.Consumer) }), e.Batch(), e.Limit/2); hung.found() {
		return hung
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
			return hungCall{thread, stay, length, []cite.Quote{first.Quote(), last.Quote()}}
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
	const fewestLines = 10 // to show what is usual
	outOfLine := work.Gaps.Count >= fewestLines && work.Gaps.Max >= silentRecords*work.Gaps.Quantile(0.75)
	if !outOfLine || work.Gaps.Max < e.Limit || work.First.Records > 0 || work.Gaps.Max > 2*e.Batch().Duration() {
		return hungCall{}
	}
	quietBatch := g.WorkOf(e.Consumer, timespan.Of(e.At.Add(-e.Limit/2), e.At)).Records == 0
	if !quietBatch {
		return hungCall{}
	}
	return hungCall{length: work.Gaps.Max, quotes: []cite.Quote{handling.ActivityQuote(work.First), handling.ActivityQuote(work.Last)}}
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
	f.Summary = fmt.Sprintf("%s hung for longer than %s (%s), so the consumer was evicted; then it returned. "+
		"No batch size would have helped, and a timeout would.", call, limitName(g), g.Settings.LimitWords(last.Limit))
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
	if hung.thread == nil {
		f.claim(proves, "The handler logged no record for "+human.Duration(hung.length)+", and was quick before and after.", hung.quotes...)
		return "One call in the handler"
	}
	f.claim(proves, fmt.Sprintf("Thread %s %s, so that was one call, and not a batch of slow ones.",
		hung.thread.Name, hung.stay[0].UnchangedWords(hung.length)), hung.quotes...)
	f.claimHotFrame(showsImpact, []*stacks.Thread{{Name: hung.thread.Name, Host: hung.thread.Host, Stacks: hung.stay}})
	return "One call in " + cmp.Or(stacks.ShortFrame(f.Frame), "the handler") + inBrackets(waitWords(hung.stay))
}

func (f *Finding) adviseTimeout(g *episode.Episode) {
	f.advise(diagnosis.Fix, "Give the call in "+cmp.Or(stacks.ShortFrame(f.Frame), "the handler")+" "+
		cmp.Or(timeoutFor(f.WaitsOn), "a timeout")+" well below "+limitName(g)+".")
	f.Remedy = new(tuning.WontFix("a single call took that long, as it would in a batch of one. Give it a timeout.").AtAnySpeed())
}
