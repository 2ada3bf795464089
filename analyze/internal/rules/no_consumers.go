package rules

import (
	"fmt"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/membership"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

var noConsumers = Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.NoConsumers,
		Title: "The group has no members",
		What: "Records wait, and nobody is in the group to read them. The consumers were stopped, crashed, were refused, " +
			"or left because they did not poll.",
		How: "The group is empty and its offsets stand still. Applications that use assign(), such as Flink and Spark, " +
			"have no members either, but their offsets move.",
		Do: "See whether the processes are up. If they are, take thread dumps before a restart, and read their logs.",
	},
	Explains: causes(diagnosis.Stalled),
	Judge:    judgeNoConsumers,
}

func judgeNoConsumers(g *episode.Episode) Outcome {
	samples, empty := g.EpisodeMemberSamples(), emptyCensuses(g)
	stated := len(empty) > 0
	if !stated && !slices.ContainsFunc(samples, func(c membership.Sample) bool { return !c.Ownerless }) {
		empty = samples
	}
	emptied := g.EventsOf(evidence.GroupEmptied)
	switch {
	case g.AssignsManually():
		return ruledOut("The consumers use assign() and never join the group.")
	case len(samples) == 0 && len(emptied) > 0 && g.Events[len(g.Events)-1] == emptied[len(emptied)-1]:
		f := Finding{
			Confidence: diagnosis.Possible, Step: "The group is left without members",
			Summary: "The group's last member has left, and nobody is consuming.",
		}
		f.Unknown = "Why is not shown."
		f.claim("The broker says that the group is now empty.", emptied[len(emptied)-1].Quote())
		return found(f)
	case len(samples) == 0:
		return cannotTell(needMembers)
	case len(empty) == 0:
		return ruledOut("The group had members in every table.")
	case len(g.Tracks) > 0 && (g.Incident == nil || len(g.Lagging) == 0 || commitsMove(g)):
		return cannotTell()
	}
	// A group that is empty only between two evictions is no better off, but one that was empty for a moment is not the story.
	if last := samples[len(samples)-1]; !last.Empty() && !last.Ownerless && 4*len(empty) < len(samples) {
		return cannotTell()
	}
	f := Finding{Step: "The group is left without members"}
	f.addPartitions(lag.Partitions(g.Lagging)...)
	if stated {
		f.claim(fmt.Sprintf("The group had no members in %d of %s.",
			len(empty), human.Count(len(samples), "view")), empty[0].Quote, empty[len(empty)-1].Quote)
	} else {
		f.claim("No partition has an owner. The table does not say whether the group is empty or rebalancing.", empty[0].Quote)
	}
	f.claimStill(g, g.Tracks)
	f.Confidence = likelyIf(stated && (len(g.Frozen) > 0 || g.HadMembers()))
	f.Summary = "The group has no members"
	if backlog := g.TotalLag(); backlog.Known && g.Incident != nil && g.Incident.Status == diagnosis.Ongoing {
		f.Summary += ", and " + human.Count(backlog.Value, "record") + " wait"
	} else if len(g.Tracks) > 0 {
		f.Summary = "The group had no members while records came in"
	}
	f.Summary += "."
	if closes := orderlyCloses(g); len(closes) > 0 {
		f.claim("A consumer was closed "+timesBetween(closes)+", with no error before, and not started again.", ends(closes)...)
		f.Settled = true
		f.Summary += " The consumers whose logs were read were shut down in good order" + at(closes[len(closes)-1].At) + "."
		f.advise(diagnosis.Mitigate, "Start the consumers, and find out what stopped them: a deploy, a scale-down or a person.")
		return found(f)
	}
	f.Unknown = "Why they left is not shown."
	f.advise(diagnosis.Investigate, "See whether the consumer processes are up. If they are, take thread dumps before you restart them.")
	return found(f)
}

// orderlyCloses returns each consumer's close, if that is how every one of them ended.
func orderlyCloses(g *episode.Episode) []*clientlog.Event {
	if len(g.Evictions) > 0 || g.Logged(evidence.ConsumerDied, evidence.OutOfMemory, evidence.OtherError, evidence.HandlerFailed) {
		return nil
	}
	var closes []*clientlog.Event
	for _, consumer := range g.Consumers {
		changes := lists.Filter(consumer.Events, func(e *clientlog.Event) bool { return e.Is(evidence.Closed, evidence.Subscribed, evidence.Joined) })
		if len(changes) == 0 || !changes[len(changes)-1].Is(evidence.Closed) {
			return nil
		}
		closes = append(closes, changes[len(changes)-1])
	}
	slices.SortStableFunc(closes, func(a, b *clientlog.Event) int { return a.At.Compare(b.At) })
	return closes
}
