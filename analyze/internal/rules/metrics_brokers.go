package rules

import (
	"cmp"
	"fmt"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/metrics"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// What the consumer's fetches and the brokers' own metrics show of the way that records come.

const (
	// feltThrottle is the mean delay of a fetch, in seconds, above that of a client that only touches its quota.
	feltThrottle = 0.05
	// slowFetch is twice the half second that a fetch waits for data by default. With a backlog, it does not wait at all.
	slowFetch = 1.0
	// overloaded is the share of their time that a broker's request handlers are busy when requests queue for them.
	overloaded = 0.8
)

func throttledInMetrics(g *episode.Episode) Result {
	if _, low := staysLow(g, g.Metrics[evidence.FetchThrottle], happens); low {
		return ruledOut("By the consumers' metrics, no fetch was throttled.")
	}
	held := signOf(g, ofLaggingMembers(g, g.Metrics[evidence.FetchThrottle]), gauge{from: happens, mean: feltThrottle})
	if !held.seen() {
		return cannotTell()
	}
	spell := held.worst()
	f := held.finding(g, "The broker throttles the fetches")
	if hasTimeToSpare(g) == evidence.Known(false) {
		f.is(causal.Circumstance) // the handler would be behind without the quota too
	}
	quote := spell.Quote(spell.Peak, seconds(spell.Peak.Value))
	f.claim(provesIf(len(spell.During(spell.Span)) >= retries), fmt.Sprintf("The broker held each fetch%s back for %s on average%s.",
		held.where(), seconds(spell.Level()), held.since()), quote)
	f.Summary = "A broker quota holds back the fetches" + held.where() + ". The poll settings are not the problem."
	f.adviseOnQuota(g)
	return held.conclude(g, f, quote)
}

func slowFetches(g *episode.Episode) sign {
	return signOf(g, ofLaggingMembers(g, g.Metrics[evidence.FetchLatency]), gauge{from: slowFetch, mean: slowFetch})
}

func starvedInMetrics(g *episode.Episode) Result {
	spare, slow := hasTimeToSpare(g), slowFetches(g)
	switch {
	case spare == evidence.Known(false):
		// A fetch's answer is read only in the next poll, so a slow handler raises its latency too.
		return ruledOut("By their metrics, the consumers are busy in the handler.")
	case !slow.seen():
		return cannotTell()
	}
	spell := slow.worst()
	f := slow.finding(g, "Records reach the consumers too slowly")
	quote := spell.Quote(spell.Peak, seconds(spell.Peak.Value))
	text := fmt.Sprintf("A fetch%s took %s on average%s", slow.where(), seconds(spell.Level()), slow.since())
	if was := metrics.Mean(g.Metrics[evidence.FetchLatency], beforeLag(g)); was.Known {
		text += ", and " + seconds(was.Value) + " before"
	}
	f.Summary, f.Unknown = text+".", "Neither what holds the fetches back, nor that the handler has time to spare, is shown."
	if spare.Value {
		text += ", while the handler had time to spare"
		f.Summary = "The consumers" + slow.where() + " wait for data: a fetch takes " + seconds(spell.Level()) +
			". The handler and the poll settings are not the problem."
		f.Unknown = "What holds the fetches back is not shown."
	}
	f.claim(provesIf(spare.Value), text+".", quote)
	f.advise(diagnosis.Investigate, "Check the network link"+prefixed(" of ", human.List(f.Hosts))+", then the broker's quotas and load.")
	return slow.conclude(g, f, quote, needDumps)
}

// fallsFrom turns lines upside down, so that a fall from a level is a spell.
func fallsFrom(lines []*metrics.Line, level func(*metrics.Line) float64) (turned []*metrics.Line) {
	for _, line := range lines {
		top := level(line)
		turned = append(turned, line.Map(func(s metrics.Sample) (metrics.Sample, bool) {
			s.Value = max(top-s.Value, 0)
			return s, true
		}))
	}
	return turned
}

func brokerSlowInMetrics(g *episode.Episode) Result {
	all := g.Metrics[evidence.BrokerFetchTime]
	slow := signOf(g, all, gauge{from: slowFetch, mean: slowFetch})
	busy := signOf(g, fallsFrom(g.Metrics[evidence.BrokerIdleShare], func(*metrics.Line) float64 { return 1 }), gauge{from: overloaded})
	felt := slowFetches(g).inTime()
	_, unfelt := staysLow(g, g.Metrics[evidence.FetchLatency], slowFetch)
	if !slow.inTime() && !busy.inTime() || hasTimeToSpare(g) == evidence.Known(false) || unfelt {
		return cannotTell()
	}
	shown := busy
	if slow.inTime() {
		shown = slow
	}
	brokers := lists.Distinct(shown.spells, func(s metrics.Spell) string { return brokerName(s.Line) })
	name := human.List(brokers)
	f, spell := shown.finding(g, "Records come too slowly from "+name), shown.worst()
	if len(brokers) > 1 {
		f.Title = "Brokers serve their partitions too slowly"
	}
	for _, each := range shown.spells {
		f.addBroker(each.BrokerID)
	}
	quote := spell.Quote(spell.Peak, human.Decimal(1-spell.Peak.Value))
	if slow.inTime() {
		quote = spell.Quote(spell.Peak, seconds(spell.Peak.Value))
		f.Summary = fmt.Sprintf("The slowest fetches take %s inside %s%s.", seconds(spell.Level()), name, slow.since())
		// A broker's time counts another client's long wait for data too, so this group must feel it.
		f.claim(provesIf(felt && hasTimeToSpare(g).Value), f.Summary, quote)
	}
	if busy.inTime() {
		load := busy.worst()
		text := fmt.Sprintf("The request handlers of %s are busy %s of the time.", brokerName(load.Line), human.Percent(load.Level()))
		f.claim(supports, text, load.Quote(load.Peak, human.Decimal(1-load.Peak.Value)))
		f.Summary = cmp.Or(f.Summary, text)
	}
	if !felt {
		f.Unknown = "That this group's fetches are among the slow ones is not shown."
	}
	f.advise(diagnosis.Mitigate, "Look at the disk, network, request queue and quotas of "+name+", and move leadership off it if it can't be mended.")
	return shown.conclude(g, f, quote, needLeaders)
}

func brokerName(line *metrics.Line) string {
	if line.BrokerID.Known {
		return "broker " + human.Number(line.BrokerID.Value)
	}
	return "broker" + prefixed(" ", line.Who())
}

func unavailableInMetrics(g *episode.Episode) Result {
	offline := signOf(g, g.Metrics[evidence.OfflinePartitions], gauge{from: 1})
	gone := signOf(g, fallsFrom(g.Metrics[evidence.BrokersUp], func(l *metrics.Line) float64 {
		return lists.Most(l.Samples, func(s metrics.Sample) float64 { return s.Value }).Value
	}), gauge{from: 1})
	shown := offline
	if !offline.seen() && len(g.Metrics[evidence.OfflinePartitions]) == 0 {
		shown = gone // where all partitions are seen to keep a leader, it is an ordinary restart
	}
	if !shown.seen() || commitsMove(g) || hasTimeToSpare(g) == evidence.Known(false) {
		return cannotTell()
	}
	f, spell := shown.finding(g, "A broker can't be reached"), shown.worst()
	quote := spell.Quote(spell.Peak, human.Decimal(spell.Peak.Value)+" fewer than at most")
	if offline.seen() {
		quote = spell.Quote(spell.Peak, human.Decimal(spell.Peak.Value))
		f.Summary = fmt.Sprintf("%s of the cluster had no leader%s.", human.Count(int64(spell.Peak.Value), "partition"), offline.since())
		// The count does not say whose they are. Commits that stop with them, on no more partitions than that, do.
		f.claim(provesIf(len(g.Frozen) > 0 && len(g.Frozen) <= int(spell.Peak.Value) && !spell.Calm.IsZero()), f.Summary, quote)
	}
	if gone.seen() && gone.late == shown.late {
		lost := gone.worst()
		text := fmt.Sprintf("The cluster was short of %s%s.", human.Count(int64(lost.Peak.Value), "broker"), gone.since())
		f.claim(supports, text, lost.Quote(lost.Peak, human.Decimal(lost.Peak.Value)+" fewer than at most"))
		f.Summary = cmp.Or(f.Summary, text)
	}
	if behind := signOf(g, g.Metrics[evidence.UnderReplicated], gauge{from: 1}); behind.inTime() {
		worst := behind.worst()
		f.claim(supports, "Replicas fell out of sync"+behind.since()+".", worst.Quote(worst.Peak, human.Decimal(worst.Peak.Value)))
	}
	f.Unknown = "Which partitions that concerns is not shown."
	f.adviseOnBroker(g, "a broker")
	return shown.conclude(g, f, quote, needLeaders, needLog)
}
