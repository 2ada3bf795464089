package rules

import (
	"fmt"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/metrics"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// What the consumer's polls and its listener's timer show of the handler.

// reachingBack is for a measure whose value is the time that has passed.
func reachingBack(lines []*metrics.Line) (stretched []*metrics.Line) {
	for _, line := range lines {
		stretched = append(stretched, line.Map(func(s metrics.Sample) (metrics.Sample, bool) { return s.ReachingBack(), true }))
	}
	return stretched
}

// overLimit finds the times between polls, or since the last, that pass a limit. One follows the other after a rebalance.
func overLimit(g *episode.Episode, measure evidence.Measure, limit time.Duration, accept func(metrics.Spell) bool) sign {
	return signOf(g, reachingBack(g.Metrics[measure]), gauge{from: limit.Seconds(), pause: 2 * limit, accept: accept})
}

func rebalancesOf(g *episode.Episode, s metrics.Spell) int {
	if line := g.Metrics.Twin(s.Line, evidence.Rebalances); line != nil {
		return line.Count(s.Widen(0, metrics.Smoothing))
	}
	return 0
}

// keptItsPlace reports whether a consumer is seen not to rebalance, as it must after an eviction. Its limit is then a longer one.
func keptItsPlace(g *episode.Episode, s metrics.Spell) bool {
	return g.Metrics.Twin(s.Line, evidence.Rebalances) != nil && rebalancesOf(g, s) == 0
}

func slowInMetrics(g *episode.Episode) Result {
	limit, assumed := g.Settings.PollInterval.Duration(), g.Settings.PollInterval.Assumed()
	gaps := overLimit(g, evidence.PollGap, limit, func(s metrics.Spell) bool { return !assumed || !keptItsPlace(g, s) })
	if !gaps.seen() {
		return slowUnderUnseenLimit(g)
	}
	spell := gaps.worst()
	f := gaps.finding(g, "A batch takes longer than "+limitName(g))
	quote := spell.Quote(spell.Peak, seconds(spell.Peak.Value))
	// One long gap may be one call that hung.
	repeated := spell.Duration() > spell.Peak.Duration()+limit+metrics.Smoothing || workedThrough(g, spell)
	rebalances := rebalancesOf(g, spell)
	f.claim(provesIf(repeated && (!assumed || rebalances > 0)), fmt.Sprintf(
		"The handler is slow, not stuck: the consumer%s polled again after up to %s, over the limit of %s.",
		gaps.where(), seconds(spell.Peak.Value), g.Settings.LimitWords(limit)), quote, g.Settings.PollInterval.Quote)
	if rebalances > 0 {
		f.claim(supports, "It rebalanced "+human.Times(rebalances)+" meanwhile.")
	}
	f.claimCallsSlowed(g)
	f.finishSlow(g, limit)
	return gaps.conclude(g, f, quote, needLog, needDumps)
}

// slowUnderUnseenLimit is for a limit that was set below its default, where each long batch is followed by a rebalance.
func slowUnderUnseenLimit(g *episode.Episode) Result {
	const shortestLimit = 10 * time.Second // an idle consumer's own polls last up to 5 s
	if !g.Settings.PollInterval.Assumed() {
		return cannotTell()
	}
	gaps := overLimit(g, evidence.PollGap, shortestLimit, func(s metrics.Spell) bool {
		// Where members only come and go, the rebalances are further apart than the batches are long.
		count := rebalancesOf(g, s)
		return count >= retries && 2*time.Duration(count)*s.Peak.Duration() >= s.Duration()
	})
	if !gaps.seen() {
		return cannotTell()
	}
	spell := gaps.worst()
	f := gaps.finding(g, "A batch takes longer than "+limitName(g))
	quote := spell.Quote(spell.Peak, seconds(spell.Peak.Value))
	f.Summary = fmt.Sprintf("The consumer%s polls up to %s apart, and rebalances about as often: %s in %s.",
		gaps.where(), seconds(spell.Peak.Value), human.Times(rebalancesOf(g, spell)), human.Duration(spell.Duration()))
	f.claim(supports, f.Summary, quote)
	f.Summary += " If " + limitName(g) + " is set below that, each batch gets it evicted."
	f.claimCallsSlowed(g)
	f.advise(diagnosis.Investigate, "Look up "+limitName(g)+", and give the consumer's settings with --consumer-config.")
	return gaps.conclude(g, f, quote, needLog)
}

func (f *Finding) claimCallsSlowed(g *episode.Episode) {
	if calls, was := slowerCalls(g); calls.inTime() {
		spell := calls.worst()
		f.claim(supports, "By the listener's timer, "+callChange(spell, was)+".", spell.Quote(spell.Peak, seconds(spell.Peak.Value)+" a call"))
	}
}

// listenersIn sorts a process's listeners that were at work before a span into those that end calls within it, and those that don't.
func listenersIn(g *episode.Episode, s metrics.Spell, span timespan.Span) (working, silent []*metrics.Line) {
	span = span.Widen(-min(metrics.Smoothing, span.Duration()/4), -min(metrics.Smoothing, span.Duration()/4))
	for _, line := range g.Metrics.Beside(s.Line, evidence.HandlerCalls) {
		switch {
		case line.Count(span) >= retries:
			working = append(working, line)
		case line.Mean(span) == evidence.Known(0.0) && line.Mean(timespan.Of(line.Span().From, span.From)).Value > 0:
			silent = append(silent, line)
		}
	}
	return working, silent
}

// workedThrough reports whether all of a process's listeners went on ending calls in a consumer's longest time away from poll.
func workedThrough(g *episode.Episode, s metrics.Spell) bool {
	working, silent := listenersIn(g, s, timespan.Of(s.Peak.From, s.Peak.At))
	return len(working) > 0 && len(silent) == 0
}

// polledAgain reports whether a consumer came back from a spell away from poll. A restart records no gap.
func polledAgain(g *episode.Episode, s metrics.Spell) bool {
	gap := g.Metrics.Twin(s.Line, evidence.PollGap)
	if gap == nil {
		return !s.Over.IsZero()
	}
	return slices.ContainsFunc(gap.During(s.Widen(0, 2*metrics.Smoothing)), func(sample metrics.Sample) bool {
		return sample.Duration() >= g.Settings.PollInterval.Duration()
	})
}

func stuckInMetrics(g *episode.Episode) Result {
	limit := g.Settings.PollInterval.Duration()
	away := overLimit(g, evidence.SinceLastPoll, missedIntervals*limit, func(s metrics.Spell) bool {
		return !polledAgain(g, s) && !workedThrough(g, s)
	})
	if !away.seen() {
		return cannotTell()
	}
	spell := away.worst()
	f := away.finding(g, "The handler never returns")
	quote := spell.Quote(spell.Peak, seconds(spell.Peak.Value))
	f.claim(supports, fmt.Sprintf("The process%s is up, and its consumer has not polled for %s, although the limit is %s.",
		away.where(), seconds(spell.Peak.Value), g.Settings.LimitWords(limit)), quote)
	f.Summary = fmt.Sprintf("The handler%s has not returned in %s. Tuning will not fix this.", away.where(), seconds(spell.Peak.Value))
	if _, silent := listenersIn(g, spell, timespan.Of(spell.Peak.From, spell.Peak.At)); len(silent) > 0 {
		last := silent[0].During(spell.Span)
		f.claim(proves, "The handler is stuck, not slow: the listener's timer counts no call that ended in that time.",
			silent[0].Quote(last[len(last)-1], "no further call"))
	} else {
		f.Summary = fmt.Sprintf("The consumer%s has not polled in %s, as when its handler never returns.", away.where(), seconds(spell.Peak.Value))
		f.Unknown = "A thread that died would look the same."
	}
	f.advise(diagnosis.Mitigate, "Take a thread dump"+away.where()+", which shows where the handler is, and then restart the process.")
	f.advise(diagnosis.Prevent, "Give the handler and its calls a timeout.")
	return away.conclude(g, f, quote, needDumps, needLog)
}

func pollTimeoutInMetrics(g *episode.Episode) Result {
	limit := g.Settings.PollInterval.Duration()
	away := overLimit(g, evidence.SinceLastPoll, limit, nil)
	if !away.inTime() {
		return cannotTell()
	}
	spell := away.worst()
	f := away.finding(g, "The member is evicted, and its partitions move")
	quote := spell.Quote(spell.Peak, seconds(spell.Peak.Value))
	f.Summary = fmt.Sprintf("The consumer%s did not poll for %s, and %s is %s.",
		away.where(), seconds(spell.Peak.Value), limitName(g), g.Settings.LimitWords(limit))
	f.claim(provesIf(!g.Settings.PollInterval.Assumed()), f.Summary, quote, g.Settings.PollInterval.Quote)
	f.Unknown = "Whether the handler is slow or stuck is not shown."
	return away.conclude(g, f, quote, needDumps, needLog)
}

// mostOfItsTime is the share in the handler at which that, and not the supply of records, sets a consumer's pace.
const mostOfItsTime = 0.7

// slowerCalls finds the listeners whose calls take clearly longer than all replicas' did before, and nearly all their time.
func slowerCalls(g *episode.Episode) (found sign, was float64) {
	const beginsToSlow = 1.3 // a handler that slows by degrees falls behind before its time has doubled
	before := beforeLag(g)
	byListener := func(l *metrics.Line) string { return l.Of }
	for _, lines := range lists.Series(g.Metrics.CallTimes(), byListener, func(_, _ *metrics.Line) int { return 0 }) {
		usual := metrics.Mean(lines, before).Value
		if usual <= 0 {
			continue
		}
		own := signOf(g, ofLaggingMembers(g, lines), gauge{from: beginsToSlow * usual, mean: clearlySlower * usual, accept: func(s metrics.Spell) bool {
			return g.Metrics.Twin(s.Line, evidence.HandlerTime).Mean(s.Span).Value >= mostOfItsTime
		}})
		switch {
		case own.inTime() && found.inTime():
			found.spells = append(found.spells, own.spells...)
		case own.inTime(), own.seen() && !found.seen():
			found, was = own, usual
		}
	}
	return found, was
}

func callChange(s metrics.Spell, was float64) string {
	return fmt.Sprintf("a call took %s, and now takes %s", seconds(was), seconds(s.Level()))
}

// paceChange is how many times as many records a consumer takes in a spell as before the trouble.
func paceChange(g *episode.Episode, s metrics.Spell) evidence.Maybe[float64] {
	was := metrics.Mean(g.Metrics[evidence.RecordsPolled], beforeLag(g))
	is := metrics.Mean(g.Metrics.Beside(s.Line, evidence.RecordsPolled), s.Span)
	if (!was.Known || !is.Known) && beforeLag(g).Known() {
		was, is = lag.CommitRate(g.Lagging, beforeLag(g)), lag.CommitRate(g.Lagging, duringLag(g))
	}
	if !is.Known || was.Value <= 0 {
		return evidence.Maybe[float64]{}
	}
	return evidence.Known(is.Value / was.Value)
}

func slowdownInMetrics(g *episode.Episode) Result {
	if len(g.Evictions) > 0 || overLimit(g, evidence.PollGap, g.Settings.PollInterval.Duration(), nil).inTime() {
		return cannotTell()
	}
	calls, was := slowerCalls(g)
	if !calls.seen() {
		return slowdownInPolls(g)
	}
	spell := calls.worst()
	// A call may take a whole batch, which grows with the backlog. Then it is the time for a record that counts.
	busy, wasBusy := g.Metrics.Twin(spell.Line, evidence.HandlerTime).Mean(spell.Span), metrics.Mean(
		lists.Filter(g.Metrics[evidence.HandlerTime], func(l *metrics.Line) bool { return l.Of == spell.Of }), beforeLag(g))
	pace := paceChange(g, spell)
	const clearlyMoreEach = 1.5 // under clearlySlower, as two rough rates go into it
	if pace.Known && busy.Value < clearlyMoreEach*wasBusy.Value*pace.Value {
		return ruledOut("The listener's calls take longer only as each has more records.")
	}
	f := slowdownFinding(g, calls, callChange(spell, was))
	quote := spell.Quote(spell.Peak, seconds(spell.Peak.Value)+" a call")
	f.claim(provesIf(pace.Known), "By the listener's timer"+calls.where()+", "+callChange(spell, was)+
		". It is in the handler "+human.Percent(min(busy.Value, 1))+" of the time.", quote)
	if !pace.Known {
		f.Unknown = "If a call takes a whole batch, the backlog alone would make it longer; the committed offsets would tell."
	}
	return calls.conclude(g, f, quote, needDumps, needOffsets)
}

// hardlyIdle is the poll-idle ratio of a consumer that is always in its handler. That of one with time to spare is
// near 0.5 and not 1, as the client counts a poll's time twice.
const hardlyIdle, oftenIdle = 0.1, 0.35

// slowdownInPolls is for an application without a timer: the same consumers get less done, with no time to spare.
func slowdownInPolls(g *episode.Episode) Result {
	var lines []*metrics.Line
	for _, idle := range ofLaggingMembers(g, g.Metrics[evidence.PollIdleShare]) {
		lines = append(lines, idle.Map(func(s metrics.Sample) (metrics.Sample, bool) {
			s.Value = max(1-s.Value/oftenIdle, 0)
			return s, true
		}))
	}
	busy := signOf(g, lines, gauge{from: 1 - hardlyIdle/oftenIdle, accept: func(s metrics.Spell) bool {
		pace := paceChange(g, s)
		return pace.Value > 0 && pace.Value <= clearlyLess
	}})
	if !busy.seen() || membersLeft(g, beforeLag(g), duringLag(g)) {
		return cannotTell()
	}
	spell := busy.worst()
	change := "it gets through " + human.Percent(paceChange(g, spell).Value) + " of the records that it did"
	f := slowdownFinding(g, busy, change)
	quote := spell.Quote(spell.Peak, human.Decimal((1-spell.Peak.Value)*oftenIdle))
	f.claim(provesIf(len(g.Metrics[evidence.RecordsPolled]) > 0), "The consumer"+busy.where()+" no longer waits in poll, and "+change+".", quote)
	return busy.conclude(g, f, quote, needDumps)
}

func slowdownFinding(g *episode.Episode, s sign, change string) *Finding {
	f := s.finding(g, "Each record takes longer than it did")
	f.is(causal.General)
	f.Summary, f.Unknown = "The handler"+s.where()+" has slowed: "+change+".", "Where the time goes is not shown."
	f.advise(diagnosis.Fix, "Find what changed for the handler at about "+human.Clock(f.Onset.Latest)+
		": a deploy, the data, or what it calls. More consumers help only if that can take more load.")
	return f
}

// hasTimeToSpare says whether the lagging members' consumers mostly wait for records. The listener's timer knows it best.
func hasTimeToSpare(g *episode.Episode) evidence.Maybe[bool] {
	var busiest, leastIdle evidence.Maybe[float64]
	during := duringLag(g)
	for _, line := range ofLaggingMembers(g, g.Metrics[evidence.HandlerTime]) {
		if mean := line.Mean(during); mean.Value > busiest.Value {
			busiest = mean
		}
	}
	for _, line := range ofLaggingMembers(g, g.Metrics[evidence.PollIdleShare]) {
		if mean := line.Mean(during); mean.Known && (!leastIdle.Known || mean.Value < leastIdle.Value) {
			leastIdle = mean
		}
	}
	const half = 0.5
	switch {
	case busiest.Value >= mostOfItsTime, leastIdle.Known && leastIdle.Value <= hardlyIdle:
		return evidence.Known(false)
	case overLimit(g, evidence.SinceLastPoll, g.Settings.PollInterval.Duration(), nil).inTime():
		return evidence.Known(false)
	case busiest.Known && busiest.Value < half, !busiest.Known && leastIdle.Value >= oftenIdle:
		return evidence.Known(true)
	}
	return evidence.Maybe[bool]{}
}
