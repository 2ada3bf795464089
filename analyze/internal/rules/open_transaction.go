package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

var _ = register(Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.OpenTransaction,
		Title: "A producer's open transaction blocks the reader",
		What:  "A read_committed consumer may not read past the first record of an open transaction, however much is written after it.",
		How: "The committed offset equals the last stable offset, which stands still below the high watermark. " +
			"Only a live capture has that offset.",
		Do: "Find the producer and let it commit, abort or time out; abort a hanging transaction with kafka-transactions.sh. " +
			"Nothing in the consumer helps.",

		GivesWayTo: causes(diagnosis.Stalled),
	},
	Harm:   causal.Standstill,
	Brings: effects(blocksPartition),
	Remedy: tuning.WontFix("a read_committed consumer can't pass an open transaction. End it at the " +
		"producer.").AtAnySpeed(),
	Stopgap: Stopgap{Text: "If a producer holds a transaction open, have it commit or abort, or restart it."},
	Detect:  detectOpenTransaction,
})

func detectOpenTransaction(g *episode.Episode) Result {
	isolation := g.Settings.Values["isolation.level"]
	if strings.EqualFold(isolation.Text, "read_uncommitted") && isolation.Provenance == diagnosis.Seen {
		return ruledOut("The consumers read uncommitted records, so transactions don't hold them up.")
	}
	view := func(t *lag.Track) lag.Point {
		if phase, still := g.StillPhase(t); still {
			return phase.Last
		}
		return t.Last
	}
	known := lists.Filter(g.Lagging, func(t *lag.Track) bool { return view(t).Detail().LastStable.Known })
	blocked := lists.Filter(known, func(t *lag.Track) bool {
		point := view(t)
		gap := point.Detail().LastStable.Value - point.Committed.Value
		if g.StoodStill(t) && gap >= 0 && gap <= evidence.MarkerLag && gap < point.Lag.Value {
			return true
		}
		return gap == 0 && t.Now == lag.Unknown && !t.Moved() // too brief a look to see a stall
	})
	switch unstable := g.EventsOf(evidence.UnstableOffsets); {
	case len(blocked) == 0 && len(unstable) > 0 && g.Incident != nil && !commitsMove(g):
		return unstableOffsets(g, unstable)
	case len(blocked) == 0 && len(known) > 0:
		return ruledOut("No lagging partition is waiting at its last stable offset.")
	case len(blocked) == 0 && commitsMove(g):
		return ruledOut(offsetsMove)
	case len(blocked) == 0 && strings.EqualFold(isolation.Text, "read_committed") && waitsOnSome(g):
		return found(transactionSuspected(g, isolation.Quote), needLiveCapture)
	case len(blocked) == 0:
		return cannotTell(needLiveCapture)
	}
	track := worst(g, blocked)
	point := view(track)
	f := &Finding{Step: "A producer leaves a transaction open"}
	f.timeByOffsets(g, blocked)
	f.addPartitions(lag.Partitions(blocked)...)
	f.claim(provesIf(slices.ContainsFunc(blocked, g.StoodStill)),
		fmt.Sprintf("The group has read %s up to its last stable offset, %d; the %s after it wait for a transaction to end.",
			track, point.Detail().LastStable.Value, human.Count(point.Lag.Value, "record")), point.Quote())
	f.claimStill(showsImpact, g, blocked)
	if isolation.Text != "" {
		f.claim(supports, "The consumers read only committed records.", isolation.Quote)
	}
	f.Summary = fmt.Sprintf("A producer's transaction has been left open at offset %d of %s, "+
		"and a read_committed consumer may not read past it. The consumers are not at fault.",
		point.Detail().LastStable.Value, track)
	f.adviseFindingProducer(g, track)
	f.advise(diagnosis.Mitigate, "Have that producer commit or abort, or restart it, which aborts the transaction.")
	f.advise(diagnosis.Prevent, "Lower the producer's transaction.timeout.ms.")
	return found(f)
}

// unstableOffsets is the other way to wait: the group's own commit is part of the open transaction.
func unstableOffsets(g *episode.Episode, events []*clientlog.Event) Result {
	f := &Finding{Step: "A producer leaves a transaction open"}
	f.addPartitions(events[0].Partitions...)
	f.Timing = errorTiming(g, events)
	f.claim(supports, "The client was told that its offsets are still part of a transaction "+timesBetween(events)+".", ends(events)...)
	f.Summary = "The consumer can't start" + prefixed(" on ", partitionNames(f.Partitions)) +
		", as its last commit is part of a transaction that is still open."
	f.adviseCommand(diagnosis.Mitigate, "Find the open transaction, and have its producer commit or abort it.",
		kafkaTool(g, "transactions", "list"))
	return found(f)
}

func (f *Finding) adviseFindingProducer(g *episode.Episode, track *lag.Track) {
	f.adviseCommand(diagnosis.Investigate, "Find the producer that holds the transaction.",
		kafkaTool(g, "transactions", fmt.Sprintf("describe-producers --topic %s --partition %d", topicArgument(track.Topic), track.Number)))
}

// waitsOnSome reports whether members wait in poll, and get records from some of their partitions and none from others.
func waitsOnSome(g *episode.Episode) bool {
	servedElsewhere := func(still *lag.Track) bool {
		return slices.ContainsFunc(g.Tracks, func(t *lag.Track) bool { return t.Owner.Member == still.Owner.Member && t.KeepsCommitting() })
	}
	sampled := stacks.Of(g.Doers(g.ThreadsOf(g.Frozen)))
	return len(g.Frozen) > 0 && servedElsewhere(worst(g, g.Frozen)) && len(stacks.Idle(sampled)) > 2*len(stacks.Busy(sampled))
}

func transactionSuspected(g *episode.Episode, isolation cite.Quote) *Finding {
	f := &Finding{Title: "A producer's open transaction may block the reader", Step: "A producer may have left a transaction open"}
	f.timeByOffsets(g, g.Frozen)
	f.addTracks(g.Frozen)
	f.claim(supports, "The consumer reads only committed records, waits in poll, and gets on with its other partitions.", isolation)
	f.claimStill(showsImpact, g, g.Frozen)
	f.Summary = "A read_committed consumer polls and gets nothing from " + trackNames(g.Frozen) + ", as it would behind an open transaction."
	f.Unknown = "The last stable offset, which would prove it, is not shown."
	f.adviseFindingProducer(g, worst(g, g.Frozen))
	return f
}
