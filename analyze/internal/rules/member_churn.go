package rules

import (
	"fmt"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/timespan"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

var memberChurn = Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.MemberChurn,
		Title: "The group keeps rebalancing",
		What: "Members come and go so often that the group spends its time rebalancing: a crash loop, an autoscaler, " +
			"consumers built per request, or two processes with one group.instance.id.",
		How: "One consumer starts again and again, members are fenced, or there are more rebalances than a deploy brings. " +
			"A rolling deploy replaces each member once and is no incident.",
		Do: "Stop what restarts the members, or give each its own instance id. " +
			"Static membership and a cooperative assignor make a restart cheaper.",
	},
	Explains: causes(diagnosis.Stalled, diagnosis.NoConsumers, diagnosis.UnderProvisioned, diagnosis.RetentionLoss, diagnosis.TooFewPartitions,
		diagnosis.UnevenAssignment, diagnosis.FetchStarved),
	Judge: judgeMemberChurn,
}

func restartLoops(g *episode.Episode) []*clientlog.Consumer {
	return lists.Filter(g.Consumers, func(c *clientlog.Consumer) bool {
		starts := c.RestartLoop()
		return starts != nil && g.Window().Overlaps(timespan.Span{From: starts[0], To: starts[len(starts)-1]})
	})
}

func judgeMemberChurn(g *episode.Episode) Outcome {
	f := Finding{Confidence: diagnosis.Likely, Step: "The group rebalances again and again"}
	fenced, loops := g.EventsOf(evidence.InstanceFenced), restartLoops(g)
	switch {
	case g.Incident == nil:
		return cannotTell(needLog)
	case len(fenced) > 0:
		f.blameInstanceID(fenced)
	case len(loops) > 0:
		f.blameRestarts(loops[0])
	case g.RebalancesOften(g.Events):
		joins := g.EventsOf(evidence.Joined, evidence.GroupStabilized)
		f.Confidence = likelyIf(g.Rebalances() >= 10 && len(g.Lagging) > 0)
		f.claim(fmt.Sprintf("The group rebalanced %s%s.", human.Times(g.Rebalances()), generationWords(joins[len(joins)-1])), ends(joins)...)
		f.Summary = "The group keeps rebalancing, and consumes little while it does."
		f.Unknown = "Why its members come and go is not shown."
	case g.ReplacedOften():
		f.Confidence = diagnosis.Possible
		f.Summary = "The group's members are replaced again and again, and it consumes little while it rebalances."
		f.Unknown = "Whether they restart or are evicted is not shown."
		if mostlyStalled(g) {
			f.Role = diagnosis.Symptom // members that only restart get some work done in between
		}
	case logCovers(g) && len(g.Evictions)+g.Rebalances() == 0:
		return ruledOut("The log shows no rebalance around the episode.")
	case logCovers(g) && len(g.Evictions) == 0:
		return ruledOut("The log shows " + human.Count(g.Rebalances(), "rebalance") + " around the episode, which a start or a deploy explains.")
	default:
		return cannotTell(needLog)
	}
	if g.ReplacedOften() {
		f.claim(fmt.Sprintf("In the tables, a member is replaced or drops out and comes back %s.",
			human.Times(g.Rejoins())), g.MemberSamples[len(g.MemberSamples)-1].Quote)
	}
	f.claimLag(g, g.Lagging)
	if len(f.Actions) == 0 {
		f.advise(diagnosis.Investigate, "Find out why members leave: restarts (exit codes, liveness probes), an autoscaler, "+
			"or consumers that are built and closed for each job.")
	}
	f.advise(diagnosis.Prevent, "Use static membership and a cooperative assignor, so that one member's restart does not stop the others.")
	f.adviseSplitting(g)
	return f.corroborated()
}

func mostlyStalled(g *episode.Episode) bool {
	return slices.ContainsFunc(g.Tracks, func(t *lag.Track) bool {
		return slices.ContainsFunc(t.Phases, func(s lag.Phase) bool {
			return s.IsStill() && 2*s.Span().Duration() > g.Worsening().Duration()
		})
	})
}

func generationWords(e *clientlog.Event) string {
	if !e.Generation.Known {
		return ""
	}
	return ", reaching generation " + human.Number(e.Generation.Value)
}

func (f *Finding) blameInstanceID(fenced []*clientlog.Event) {
	f.addEvents(fenced)
	id := human.List(lists.Distinct(fenced, func(e *clientlog.Event) string { return e.InstanceID }))
	f.Step, f.Explains = "Two processes share one group.instance.id", causes(diagnosis.ConsumerDied, diagnosis.SessionTimeout, diagnosis.PoisonRecord)
	f.claim("A member was fenced "+timesBetween(fenced)+", as another process joined with its instance id.", ends(fenced)...)
	f.Summary = "Two processes use the same group.instance.id" + inBrackets(id) + ", so each throws the other out of the group."
	f.advise(diagnosis.Fix, "Give every consumer its own group.instance.id, and stop the duplicate.")
}

func (f *Finding) blameRestarts(c *clientlog.Consumer) {
	starts := c.RestartLoop()
	lines := lists.Filter(c.Events, func(e *clientlog.Event) bool {
		return e.Is(evidence.Subscribed, evidence.ClientStarted) && !e.At.Before(starts[0])
	})
	if len(lines) == 0 {
		lines = c.Events
	}
	f.addEvents(lines)
	// The broker sees a killed process as a lost session.
	f.Step, f.Explains = "A consumer restarts again and again", causes(diagnosis.SessionTimeout)
	how := fmt.Sprintf("%s in %s", human.Times(len(starts)), human.Duration(starts[len(starts)-1].Sub(starts[0])))
	f.claim(sentence(c.Name)+" was started "+how+".", ends(lines)...)
	f.Summary = sentence(c.Name) + " keeps restarting (" + how + "), and the group rebalances each time."
}
