package rules

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/metrics"
	"github.com/lagmortem/lagmortem/analyze/internal/resources"
	"github.com/lagmortem/lagmortem/analyze/internal/workloads"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// What metrics show of the consumer's process: its pool, its collector, and its restarts and rebalances.

func poolInMetrics(g *episode.Episode) Result {
	lines := ofLaggingMembers(g, g.Metrics[evidence.PoolWaiters])
	// A pool that is starting or has lost its database has waiters too, and no connections in use.
	full := signOf(g, lines, gauge{from: 1, mean: 1, accept: func(s metrics.Spell) bool {
		inUse, size := poolUse(g, s)
		const allButOneInTen = 0.9
		return len(s.During(s.Span)) > 1 && (!inUse.Known || inUse.Value > 0 && inUse.Value >= allButOneInTen*size.Value)
	}})
	if _, low := staysLow(g, g.Metrics[evidence.PoolWaiters], 1); low {
		return ruledOut("By the pool's metrics, no thread waited for a connection.")
	}
	if !full.seen() || hasTimeToSpare(g).Value {
		return cannotTell()
	}
	spell := full.worst()
	f := full.finding(g, "The connection pool runs out")
	f.WaitsOn = evidence.Dependency{Kind: evidence.OnConnectionPool, Name: spell.Of}
	waiters := human.Count(int64(spell.Peak.Value), "thread")
	quote := spell.Quote(spell.Peak, waiters)
	text := fmt.Sprintf("Up to %s waited for a connection of %s%s%s", waiters, poolName(spell), full.where(), full.since())
	inUse, size := poolUse(g, spell)
	if inUse.Known && size.Known {
		text += fmt.Sprintf(", with all %s in use", human.Number(int64(math.Round(size.Value))))
	}
	// With no more connections than consumers, it may be the handlers that hold them all.
	consumers := max(len(g.Metrics.Beside(spell.Line, evidence.HandlerTime)), len(g.Metrics.Beside(spell.Line, evidence.SinceLastPoll)))
	heldUp := handlerHeldUp(g, spell.Who())
	f.claim(provesIf(heldUp && inUse.Known && size.Value > float64(consumers)), text+".", quote)
	f.claimCallsSlowed(g)
	f.Summary = fmt.Sprintf("Up to %s wait for a connection of %s%s.", waiters, poolName(spell), full.where())
	if f.Unknown = "Who holds the connections is not shown."; !heldUp {
		f.Unknown = "Neither who holds the connections nor that the handler is among those who wait is shown."
	}
	f.advise(diagnosis.Mitigate, "Take a thread dump, then stop what holds the pool or restart the process. Skip no record: none is at fault.")
	f.advise(diagnosis.Prevent, "Give the consumers a pool of their own, and alert on threads that wait for a connection.")
	return full.conclude(g, f, quote, needDumps)
}

func poolName(s metrics.Spell) string {
	if s.Of == "" {
		return "the pool"
	}
	return s.Of
}

func poolUse(g *episode.Episode, s metrics.Spell) (inUse, size evidence.Maybe[float64]) {
	if line := g.Metrics.Twin(s.Line, evidence.PoolInUse); line != nil {
		inUse = line.Mean(s.Span)
	}
	if line := g.Metrics.Twin(s.Line, evidence.PoolSize); line != nil {
		size = line.Mean(s.Span)
	}
	return inUse, size
}

// handlerHeldUp reports whether a process's handler slowed or stopped as the lag began to grow.
func handlerHeldUp(g *episode.Episode, process string) bool {
	calls, _ := slowerCalls(g)
	away := overLimit(g, evidence.SinceLastPoll, g.Settings.PollInterval.Duration(), nil)
	return slices.ContainsFunc([]sign{calls, away}, func(s sign) bool {
		return s.inTime() && slices.ContainsFunc(s.spells, func(spell metrics.Spell) bool { return spell.Who() == process })
	})
}

func gcInMetrics(g *episode.Episode) Result {
	if highest, low := staysLow(g, g.Metrics[evidence.GCTime], ordinaryGC); low {
		return ruledOut("By the JVM's metrics, collections took at most " + human.Percent(highest) + " of the time.")
	}
	paused := signOf(g, ofLaggingMembers(g, g.Metrics[evidence.GCTime]), gauge{from: ordinaryGC, mean: thrashing})
	if !paused.seen() {
		return cannotTell()
	}
	spell := paused.worst()
	share := human.Percent(min(spell.Level(), 1))
	f := paused.finding(g, "The JVM spends "+share+" of its time collecting garbage")
	quote := spell.Quote(spell.Peak, "up by "+seconds(spell.Peak.Value*spell.Peak.At.Sub(spell.Peak.From).Seconds())+
		" in "+human.Duration(spell.Peak.At.Sub(spell.Peak.From)))
	f.claim(provesIf(spell.Duration() >= metrics.Smoothing),
		fmt.Sprintf("Collections took %s of %s%s%s.", share, human.Duration(spell.Duration()), paused.where(), paused.since()), quote)
	if line := g.Metrics.Twin(spell.Line, evidence.GCLongest); line != nil && len(line.During(spell.Span)) > 0 {
		longest := lists.Most(line.During(spell.Span), metrics.Sample.Duration)
		f.Silence = longest.Duration()
		f.claim(supports, "The longest stop was "+seconds(longest.Value)+".", line.Quote(longest, seconds(longest.Value)))
	}
	f.Summary = fmt.Sprintf("The JVM%s spends %s of its time collecting garbage, and no record is handled meanwhile.", paused.where(), share)
	f.adviseOnGC(g, resources.GC{Host: spell.Host})
	return paused.conclude(g, f, quote)
}

// happens is the level of a counter that rises at all.
const happens = math.SmallestNonzeroFloat64

func churnInMetrics(g *episode.Episode) Result {
	restarts := signOf(g, g.Metrics[evidence.Restarts], gauge{from: happens, pause: workloads.LongestBackOff, accept: func(s metrics.Spell) bool {
		return s.Count(s.Span) >= retries
	}})
	// A rolling deploy makes the group rebalance twice for each pod, and twice that with a cooperative assignor.
	const deployRebalances, fewest, quiet = 2, 5, 3 * time.Minute
	mostInDeploy := max(deployRebalances*len(g.Metrics.Processes(g.Worsening())), fewest)
	rebalances := signOf(g, g.Metrics[evidence.Rebalances], gauge{from: happens, pause: quiet, accept: func(s metrics.Spell) bool {
		return s.Count(s.Span) > mostInDeploy
	}})
	switch {
	case restarts.inTime(), restarts.seen() && !rebalances.inTime():
		return restartsOften(g, restarts)
	case !rebalances.seen():
		return cannotTell()
	}
	spell := lists.Most(rebalances.spells, func(s metrics.Spell) int { return s.Count(s.Span) })
	f, count := rebalances.finding(g, "The group rebalances again and again"), spell.Count(spell.Span)
	f.Hosts = nil // every member takes part
	quote := spell.Quote(spell.During(spell.Span)[len(spell.During(spell.Span))-1], "up by "+human.Number(count))
	// Members get their work done between rebalances that are minutes apart.
	often := spell.Duration() <= time.Duration(count)*time.Minute
	f.claim(provesIf(count >= rebalanceStorm && often), fmt.Sprintf("The group rebalanced %s in %s, from %s on.",
		human.Times(count), human.Duration(spell.Duration()), human.Clock(spell.From)), quote)
	f.Summary = fmt.Sprintf("The group keeps rebalancing (%s in %s).", human.Times(count), human.Duration(spell.Duration()))
	f.Unknown = "Why its members come and go is not shown."
	f.advise(diagnosis.Investigate, "Find out why members leave: evictions, restarts (exit codes, liveness probes), or an autoscaler.")
	return rebalances.conclude(g, f, quote, needLog)
}

func restartsOften(g *episode.Episode, restarts sign) Result {
	spell := lists.Most(restarts.spells, func(s metrics.Spell) int { return s.Count(s.Span) })
	f, count := restarts.finding(g, ""), spell.Count(spell.Span)
	f.namesTheReason("A consumer restarts again and again", losesHeartbeats)
	f.Shows = effects(stopsConsumer)
	quote := spell.Quote(spell.During(spell.Span)[len(spell.During(spell.Span))-1], "up by "+human.Number(count))
	how := human.Times(count) + " in " + human.Duration(spell.Duration())
	f.claim(proves, "Kubernetes restarted the container of pod "+spell.Pod+" "+how+".", quote)
	f.Summary = "Pod " + spell.Pod + " keeps restarting (" + how + "), and the group rebalances each time."
	f.Unknown = "Why it ends is not shown."
	if k, ended := killsOf(g, evidence.ContainerExited); ended {
		f.adviseLastLog(k)
	}
	return restarts.conclude(g, f, quote, needLog)
}

// claimKilledLate needs the count of restarts, which shows that there was no earlier kill.
func (f *Finding) claimKilledLate(g *episode.Episode) {
	if len(g.Metrics[evidence.Restarts]) > 0 && len(g.Lag) > 0 && g.Worsening().Known() && beganLate(f.Onset.Earliest, lagTiming(g).Onset) {
		f.claimLate(g, f.Onset.Latest)
	}
}
