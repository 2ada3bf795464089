package rules

import (
	"fmt"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/charts"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/handling"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/membership"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

var _ = register(Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.SlowProcessing,
		Title: "Batches outlast the poll interval",
		What: "The handler works, but one batch takes longer than max.poll.interval.ms. The member leaves its group, its commit fails, " +
			"and the same records are handed out again. A backlog makes every batch a full one, so the trouble sustains itself. " +
			"Where heartbeats wait for the handler, as in KafkaJS or on a blocked event loop, the limit is the session timeout.",
		How: "It needs proof that the handler returns: a late commit or a rejoin on the evicted thread, or per-record lines that advance. " +
			"A stuck handler shows the same frozen offset and often the same stack, but never comes back.",
		Do: "Lower max.poll.records until a batch takes at most half the interval, then make the slow step faster or add capacity. " +
			"Raising session.timeout.ms or request.timeout.ms does nothing, unless heartbeats wait for the handler: " +
			"then send them between records, or move the blocking call off the event loop.",
		GivesWayTo: causes(diagnosis.PollTimeout, diagnosis.SessionTimeout, diagnosis.HandlerSlowdown),
	},
	Harm:    causal.MembersDrop,
	Brings:  effects(stopsPolling, stopsConsumer),
	Shows:   effects(overrunsBatch),
	Remedy:  tuning.Remedy{Change: tuning.SizeBatch},
	Charts:  []charts.ID{charts.SlowBatches, charts.Members, charts.Threads},
	Applies: func(p clients.Profile) bool { return p.LimitKey() != "" },
	GivesWayOnly: map[diagnosis.Cause]func(clients.Profile) bool{
		diagnosis.SessionTimeout: clients.Profile.CanHoldUpHeartbeats,
	},
	Stopgap: Stopgap{Text: "Take fewer records in each poll, or allow a batch more time, and restart the consumers."},
	Detect:  withMetrics(detectSlowProcessing, slowInMetrics),
})

func detectSlowProcessing(g *episode.Episode) Result {
	slow := lists.Filter(g.Evictions, func(e *membership.Eviction) bool {
		return !wasFrozen(g, e) && !hungInOneCall(g, e).found() && (loggedItsReturn(e) || workedOn(g, e))
	})
	failed := g.EventsOf(evidence.CommitFailed)
	switch {
	case len(slow) > 0:
		return slowFromEvictions(g, slow)
	case len(g.Evictions) > 0:
		return cannotTell(needLongerWatch, needDumps)
	case len(g.Overruns) > 0:
		return slowFromOverruns(g)
	case g.Settings.LimitKey() != "" && !g.Settings.HasPollLimit():
		return withoutOverruns(g)
	case len(failed) > 0 && !g.Logged(evidence.SessionExpired) && fullBatchOverruns(g):
		return slowFromFailedCommits(g, failed)
	case fullBatchOverruns(g):
		return slowFromArithmetic(g)
	}
	if g.Starved(g.Lagging) {
		text, _ := waitingInPoll(g.ThreadsOf(g.Lagging))
		return ruledOut(text)
	}
	limitUnseen := g.RecordTime.Source == handling.FromListener && g.Settings.PollInterval.Assumed()
	if g.RecordTime.Measured() && !limitUnseen && len(failed) == 0 && g.FullBatch() <= g.Settings.PollInterval.Duration() {
		return ruledOut(fmt.Sprintf("%s, within the limit of %s.", batchArithmetic(g), g.Settings.LimitWords(g.Settings.PollInterval.Duration())))
	}
	return cannotTell(needLog, needDumps)
}

// loggedItsReturn needs a line of its own: an error that poll returned shows only that the application polled again at some time.
func loggedItsReturn(e *membership.Eviction) bool {
	return e.Return != nil && (e.Return.Origin != e.Origin || e.Return.At.After(e.At))
}

// workedOn reports whether record lines went on until the eviction or past it.
func workedOn(g *episode.Episode, e *membership.Eviction) bool {
	if e.Consumer == nil || e.At.IsZero() {
		return false
	}
	batch := e.Batch().Widen(0, e.Limit)
	if !e.Restart.IsZero() {
		batch.To = e.Restart
	}
	work := g.WorkOf(e.Consumer, batch)
	// More lines than a batch has records are a loop's.
	loops := !g.Settings.PollRecords.Assumed() && int64(g.WorkOf(e.Consumer, e.Batch()).Records) > 2*g.Settings.PollRecords.Value+5
	return work.Records >= 3 && !loops && e.At.Sub(work.To) < e.Limit/4 && work.Duration() > e.Limit/2
}

// wasFrozen spots a process that was frozen: it logs the eviction on waking,
// and its handler is back in the same instant.
func wasFrozen(g *episode.Episode, e *membership.Eviction) bool {
	if e.Frozen {
		return true
	}
	if e.Return == nil || e.Return.Rough || e.At.IsZero() {
		return false
	}
	late := e.Return.At.Sub(e.At)
	if g.LogsRecords() && late < time.Second {
		return g.WorkOf(e.Consumer, e.Batch().Widen(0, time.Second)).Gaps.Max > e.Limit*4/5
	}
	return late < 100*time.Millisecond && e.Return.At.Nanosecond() != 0
}

func fullBatchOverruns(g *episode.Episode) bool {
	return g.Settings.HasPollLimit() && g.RecordTime.Measured() && g.RecordTime.Source != handling.FromCommitRate &&
		g.FullBatch() > g.Settings.PollInterval.Duration()
}

func batchArithmetic(g *episode.Episode) string {
	return fmt.Sprintf("A full batch takes %s × %s = %s",
		g.Settings.PollRecords.Mark(human.Number(g.Settings.PollRecords.Value)),
		human.Duration(g.RecordTime.Mean), human.Duration(g.FullBatch()))
}

func slowFromEvictions(g *episode.Episode, slow []*membership.Eviction) Result {
	f := &Finding{Step: "A batch takes longer than " + limitName(g)}
	f.Timing = slowTiming(g, slow)
	f.addEvictions(slow)
	last := slow[len(slow)-1]
	f.claimBatchTime(g, last.Limit)
	own := evictionEvents(lists.Filter(g.Evictions, func(e *membership.Eviction) bool {
		return slices.ContainsFunc(slow, func(other *membership.Eviction) bool { return other.Name == e.Name })
	}))
	f.claim(supports, fmt.Sprintf("%s for not polling in time, %s.", evictedWords(f.Members), timesBetween(own)), ends(own)...)
	f.claimReturn(g, slow)
	f.claimHotFrame(supports, evictedThreads(g, slow))
	f.claimReplay(g, slow)
	f.claimLag(g, g.Lagging)
	f.finishSlow(g, last.Limit)
	return found(f)
}

func (f *Finding) claimBatchTime(g *episode.Episode, limit time.Duration) {
	quotes := append(slices.Clone(g.RecordTime.Quotes), g.Settings.PollRecords.Quote, g.Settings.PollInterval.Quote)
	switch longest := g.RecordTime.Samples.Max; {
	case !g.RecordTime.Measured():
	case longest > limit:
		f.claim(supports, fmt.Sprintf("One record alone took %s, over the limit of %s.", human.Duration(longest), g.Settings.LimitWords(limit)), quotes...)
	case g.FullBatch() > limit:
		f.claim(supports, fmt.Sprintf("%s, over the limit of %s. The record time is from %s.",
			batchArithmetic(g), g.Settings.LimitWords(limit), g.RecordTime.Source), quotes...)
	case longest > 0:
		f.claim(supports, fmt.Sprintf("Records take %s on average and up to %s, so a batch with several slow ones passes the limit of %s.",
			human.Duration(g.RecordTime.Mean), human.Duration(longest), g.Settings.LimitWords(limit)), quotes...)
	}
}

func (f *Finding) claimReturn(g *episode.Episode, slow []*membership.Eviction) {
	for _, e := range slices.Backward(slow) {
		if e.Return == nil {
			continue
		}
		when, outcome := "afterwards", "rejoined"
		if !e.At.IsZero() && !e.Return.Rough && e.Count <= 1 {
			when = human.Duration(e.Return.At.Sub(e.At)) + " after the eviction"
		}
		if e.Return.Is(evidence.CommitFailed) {
			outcome = "tried to commit, too late"
		}
		f.claim(proves, fmt.Sprintf("The handler is slow, not stuck: %s it finished its batch and %s.", when, outcome), e.Return.Quote())
		return
	}
	last := slow[len(slow)-1]
	work := g.WorkOf(last.Consumer, last.Batch().Widen(0, last.Limit))
	f.claim(proves, fmt.Sprintf("The handler is slow, not stuck: it logged %s, one after another, through the time of the eviction.",
		human.Count(work.Records, "record")),
		handling.ActivityQuote(work.First), handling.ActivityQuote(work.Last))
}

// claimReplay shows that work is thrown away, and counts the records of the batches whose commit was lost.
func (f *Finding) claimReplay(g *episode.Episode, slow []*membership.Eviction) {
	again := clientlog.SameOffsetAgain(lists.Filter(g.EventsOf(evidence.Resumed), func(e *clientlog.Event) bool {
		return len(f.Partitions) == 0 || len(e.Partitions) > 0 && slices.Contains(f.Partitions, e.Partitions[0])
	}))
	if len(again) < 2 || !again[len(again)-1].End().After(slow[0].At) && !slow[0].At.IsZero() {
		return
	}
	f.claim(supports, fmt.Sprintf("The same records are processed again and again: %s was started from offset %d %s.",
		again[0].Partitions[0], again[0].Offset.Value, human.Times(clientlog.Occurrences(again))), ends(again)...)
	for _, e := range slow {
		batch := int64(g.WorkOf(e.Consumer, e.Batch().Widen(0, time.Second)).Records)
		if batch == 0 && !g.Settings.PollRecords.Assumed() && g.BatchWasFull(e) {
			batch = g.Settings.PollRecords.Value
		}
		if !g.Settings.PollRecords.Assumed() {
			batch = min(batch, g.Settings.PollRecords.Value)
		}
		if e.Return != nil && batch > 0 {
			f.Repeats = evidence.Known(f.Repeats.Value + batch*int64(e.Times()))
		}
	}
}

func (f *Finding) finishSlow(g *episode.Episode, limit time.Duration) {
	where := ""
	if len(f.Partitions) == 1 {
		where = " of " + f.Partitions[0].String()
	}
	f.Summary = fmt.Sprintf("A batch%s takes longer than %s (%s)", where, limitName(g), g.Settings.LimitWords(limit))
	if fullBatchOverruns(g) && !g.Settings.PollRecords.Assumed() && g.RecordTime.Samples.Max <= limit {
		f.Summary = fmt.Sprintf("A batch%s takes %s (%s × %s), longer than %s (%s)", where, human.Duration(g.FullBatch()),
			g.Settings.PollRecords.Mark(human.Count(g.Settings.PollRecords.Value, "record")), human.Duration(g.RecordTime.Mean),
			limitName(g), g.Settings.LimitWords(limit))
	}
	f.Summary += ", so the consumer is evicted from the group"
	if f.Repeats.Known {
		f.Summary += " and the same records are processed again and again"
	}
	f.Summary += "."
	step := f.tellSlowStep()
	f.advise(diagnosis.Fix, "Make "+step+" faster: settings add no throughput.")
	metric := ""
	if name := g.Settings.Traits().PollGapMetric; name != "" {
		metric = " (" + name + ")"
	}
	f.advise(diagnosis.Prevent, "Alert when the time between polls"+metric+" passes half of "+limitName(g)+
		", and make the handler safe to run twice on a record.")
}

// tellSlowStep adds to the summary where the time goes, if that is known, and returns the step to make faster.
func (f *Finding) tellSlowStep() string {
	if f.Frame == "" {
		return "the handler's slowest step"
	}
	f.Summary += " The time goes to " + f.frameWords() + "."
	return f.frameWords()
}

// slowTiming reaches back to the start of the episode, as a handler falls behind before a batch overruns.
func slowTiming(g *episode.Episode, slow []*membership.Eviction) causal.Timing {
	timing := evictionTiming(g, slow)
	if timing.Onset.Known() && g.Window().Known() {
		timing.Onset.Earliest = timespan.Earlier(timing.Onset.Earliest, g.Window().From)
	}
	return timing
}
