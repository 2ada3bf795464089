package rules

import (
	"fmt"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/charts"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/membership"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

var _ = register(Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.NoConsumers,
		Title: "The group has no members",
		What: "Records wait, and nobody is in the group to read them. The consumers were stopped, crashed, were refused, " +
			"or left because they did not poll.",
		How: "The group is empty and its offsets stand still. Applications that use assign(), such as Flink and Spark, " +
			"have no members either, but their offsets move.",
		Do: "See whether the processes are up. If they are, take thread dumps before a restart, and read their logs.",
	},
	Nature: causal.General,
	Harm:   causal.Standstill,
	Brings: effects(stopsCommits),
	Shows:  effects(emptiesGroup),
	Remedy: tuning.NotYet("first bring the members back, and find out why they went."),
	Charts: []charts.ID{charts.Members, charts.EmptyGroup},
	Detect: detectNoConsumers,
})

// briefAbsence is the share of samples in which a group may be empty in passing, as in a deploy.
const briefAbsence = 1.0 / 4

func detectNoConsumers(g *episode.Episode) Result {
	samples, empty := g.EpisodeMemberSamples(), emptySamples(g)
	if len(empty) == 0 && !slices.ContainsFunc(samples, func(s membership.Sample) bool { return !s.Ownerless }) {
		empty = samples
	}
	switch {
	case g.AssignsManually():
		return ruledOut("The consumers use assign() and never join the group.")
	case len(samples) == 0:
		return emptiedInLog(g)
	case len(empty) == 0:
		return ruledOut("The group had members in every table.")
	}
	last := samples[len(samples)-1]
	nothingWaits := g.Incident == nil || len(g.Lagging) == 0 || commitsMove(g)
	inPassing := !last.Empty() && !last.Ownerless && float64(len(empty)) < briefAbsence*float64(len(samples))
	if inPassing || len(g.Tracks) > 0 && nothingWaits {
		return cannotTell()
	}

	f := &Finding{Step: "The group is left without members", Timing: emptyTiming(g, empty)}
	f.addPartitions(lag.Partitions(g.Lagging)...)
	if empty[0].Empty() {
		f.claim(provesIf(len(g.Frozen) > 0 || g.HadMembers()),
			fmt.Sprintf("The group had no members in %d of %s.", len(empty), human.Count(len(samples), "sample")),
			empty[0].Quote, empty[len(empty)-1].Quote)
	} else {
		f.claim(supports, "No partition has an owner. The table does not say whether the group is empty or rebalancing.", empty[0].Quote)
	}
	f.claimStill(showsImpact, g, g.Tracks)
	if back := last.At.Sub(empty[len(empty)-1].At); back > 2*lag.ShortestStall && g.Now() == lag.Frozen && !last.Ownerless {
		f.claim(contradicts, "It has had members again for "+human.Duration(back)+", and offsets still stand still.", last.Quote)
		f.Harm = evidence.Known(causal.NoHarm)
	}
	switch total := g.TotalLag(); {
	case total.Known && isOngoing(g):
		f.Summary = "The group has no members, and " + human.Count(total.Value, "record") + " " + human.Verb(int(total.Value), "waits.", "wait.")
	case len(g.Tracks) > 0:
		f.Summary = "The group had no members while records came in."
	default:
		f.Summary = "The group has no members."
	}
	if !f.claimOrderlyCloses(g) {
		f.Unknown = "Why they left is not shown."
		f.advise(diagnosis.Mitigate, "Start the consumers if they are down. If they are up, take thread dumps and then restart them.")
	}
	return found(f)
}

// emptiedInLog is for a broker's log that ends with the last member's leaving.
func emptiedInLog(g *episode.Episode) Result {
	if len(g.Events) == 0 || !g.Events[len(g.Events)-1].Is(evidence.GroupEmptied) {
		return cannotTell(needMembers)
	}
	emptied := g.Events[len(g.Events)-1]
	f := &Finding{Step: "The group is left without members", Timing: seenAt(emptied.At)}
	f.Summary, f.Unknown = "The group's last member has left, and nobody is consuming.", "Why is not shown."
	f.claim(supports, "The broker says that the group is now empty.", emptied.Quote())
	return found(f)
}

// claimOrderlyCloses makes the finding the whole story: no fault hides behind a shutdown.
func (f *Finding) claimOrderlyCloses(g *episode.Episode) bool {
	closes := orderlyCloses(g)
	if len(closes) == 0 {
		return false
	}
	f.is(causal.Exact)
	f.claim(supports, "A consumer was closed "+timesBetween(closes)+", with no error before, and not started again.", ends(closes)...)
	f.Summary += " The consumers whose logs were read were shut down cleanly" + at(closes[len(closes)-1].At) + "."
	f.advise(diagnosis.Mitigate, "Start the consumers, and find out what stopped them: a deploy, a scale-down or a person.")
	return true
}

// orderlyCloses returns each consumer's close, if that is how every one of them ended.
func orderlyCloses(g *episode.Episode) []*clientlog.Event {
	errors := ownErrors(g, evidence.ConsumerDied, evidence.OutOfMemory, evidence.OtherError, evidence.HandlerFailed)
	var closes []*clientlog.Event
	for _, consumer := range g.Consumers {
		changes := clientlog.OfKind(consumer.Events, evidence.Closed, evidence.Subscribed, evidence.Joined)
		if len(g.Evictions) > 0 || len(changes) == 0 || !changes[len(changes)-1].Is(evidence.Closed) {
			return nil
		}
		closed := changes[len(changes)-1]
		around := timespan.At(closed.At).Widen(promptly, promptly)
		if slices.ContainsFunc(errors, func(e *clientlog.Event) bool { return around.Overlaps(e.Span()) }) {
			return nil // a consumer that dies is closed too
		}
		closes = append(closes, closed)
	}
	slices.SortStableFunc(closes, clientlog.InOrder)
	return closes
}
