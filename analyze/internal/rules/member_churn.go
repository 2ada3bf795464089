package rules

import (
	"fmt"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/charts"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/incident"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

var _ = register(Rule{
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
	Nature: causal.General,
	Harm:   causal.MembersDrop,
	Brings: effects(rebalances),
	Shows:  effects(rebalances),
	Remedy: tuning.NotThePollSettings("members keep coming and going. Stop the restarts, and give each " +
		"instance an id of its own."),
	Charts:  []charts.ID{charts.Members, charts.Restarts},
	Stopgap: Stopgap{Text: "Pause rollouts and autoscaling, and stop any member that keeps restarting. The others then keep their partitions."},
	Detect:  withMetrics(detectMemberChurn, churnInMetrics),
})

// rebalanceStorm is more rebalances than any start or deploy of a group brings.
const rebalanceStorm = 10

func restartLoops(g *episode.Episode) []*clientlog.Consumer {
	return lists.Filter(g.Consumers, func(c *clientlog.Consumer) bool {
		starts := g.RestartsOf(c)
		return starts != nil && g.Window().Overlaps(timespan.Span{From: starts[0], To: starts[len(starts)-1]})
	})
}

func detectMemberChurn(g *episode.Episode) Result {
	f := &Finding{Step: "The group rebalances again and again"}
	fenced, loops := g.EventsOf(evidence.InstanceFenced), restartLoops(g)
	switch {
	case g.Incident == nil:
		return cannotTell(needLog)
	case len(fenced) > 0:
		f.blameInstanceID(g, fenced)
	case len(loops) > 0:
		f.blameRestarts(g, loops[0])
		f.claimExits(g)
	case g.RebalancesOften(g.Events):
		joins := g.EventsOf(evidence.Joined, evidence.GroupStabilized)
		f.Timing = churnTiming(g, clientlog.SpanOf(joins))
		often := human.Times(g.Rebalances()) + generationWords(joins[len(joins)-1])
		f.claim(provesIf(g.Rebalances() >= rebalanceStorm && len(g.Lagging) > 0),
			"The group rebalanced "+often+".", ends(joins)...)
		f.Summary = "The group keeps rebalancing, and consumes little while it does."
		f.Unknown = "Why its members come and go is not shown."
	case g.ReplacedOften():
		f.Timing = churnTiming(g, g.OwnerChanges())
		f.Summary = "The group's members are replaced again and again, and it consumes little while it rebalances."
		f.Unknown = "Whether they restart or are evicted is not shown."
		if mostlyStalled(g) {
			f.claim(contradicts,
				"Commits stood still for most of the time, and members that only restart get some work done in between.")
		}
	case logCovers(g) && len(g.Evictions)+g.Rebalances() == 0:
		return ruledOut("The log shows no rebalance around the incident.")
	case logCovers(g) && len(g.Evictions) == 0:
		return ruledOut("The log shows " + human.Count(g.Rebalances(), "rebalance") +
			" around the incident, which a start or a deploy explains.")
	default:
		return cannotTell(needLog)
	}
	if g.ReplacedOften() {
		f.claim(supports, fmt.Sprintf("In the tables, a member is replaced or drops out and comes back %s.",
			human.Times(g.Rejoins())), g.MemberSamples[len(g.MemberSamples)-1].Quote)
	}
	f.claimLag(g, g.Lagging)
	if len(f.Actions) == 0 {
		f.advise(diagnosis.Investigate, "Find out why members leave: restarts (exit codes, liveness probes), an autoscaler, "+
			"or consumers that are built and closed for each job.")
	}
	f.advise(diagnosis.Prevent,
		"Use static membership and a cooperative assignor, so that one member's restart does not stop the others.")
	f.adviseSplitting(g)
	return found(f)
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

func (f *Finding) blameInstanceID(g *episode.Episode, fenced []*clientlog.Event) {
	f.addEvents(fenced)
	id := human.List(lists.Distinct(fenced, func(e *clientlog.Event) string { return e.InstanceID }))
	f.namesTheReason("Two processes share one group.instance.id", stopsConsumer, failsRecords)
	f.Timing = errorTiming(g, fenced)
	f.claim(proves, "A member was fenced "+timesBetween(fenced)+", as another process joined with its instance id.",
		ends(fenced)...)
	f.Summary = "Two processes use the same group.instance.id" + inBrackets(id) + ", so each fences the other."
	f.advise(diagnosis.Mitigate, "Stop one of the processes that share a group.instance.id.")
	f.advise(diagnosis.Fix, "Give every consumer its own group.instance.id, such as its pod's or host's name.")
}

func (f *Finding) blameRestarts(g *episode.Episode, c *clientlog.Consumer) {
	starts, name := g.RestartsOf(c), sentence(c.Name)
	if !c.Named() && len(g.Consumers) == 1 && g.UsualSize() > 1 { // only its log tells it from the other members
		name += prefixed(" in ", c.Stream)
	}
	lines := lists.Filter(c.Events, func(e *clientlog.Event) bool {
		return e.Is(evidence.Subscribed, evidence.ClientStarted, evidence.ProcessStarted) && !e.At.Before(starts[0])
	})
	if len(lines) == 0 {
		lines = c.Events
	}
	f.addEvents(lines)
	f.namesTheReason("A consumer restarts again and again", losesHeartbeats) // the broker sees a kill as a lost session
	f.Shows = effects(stopsConsumer)
	// The first start is an ordinary one, and the second may be a deploy.
	f.Timing = causal.Timing{Onset: causal.Interval{Earliest: starts[0], Latest: starts[2]}, LastSeen: starts[len(starts)-1]}
	how := fmt.Sprintf("%s in %s", human.Times(len(starts)), human.Duration(starts[len(starts)-1].Sub(starts[0])))
	f.claim(proves, name+" was started "+how+".", ends(lines)...)
	f.Summary = name + " keeps restarting (" + how + "), and the group rebalances each time."
}

// claimExits tells what a supervisor saw of processes that did not end in good order.
func (f *Finding) claimExits(g *episode.Episode) {
	exits := g.EventsOf(evidence.ProcessExited)
	failed := lists.Filter(exits, func(e *clientlog.Event) bool {
		return e.Reason == evidence.FailedExit || e.Reason == evidence.Killed
	})
	if len(failed) == 0 {
		return
	}
	last, how := failed[len(failed)-1], "fail"
	if last.Reason == evidence.Killed {
		how = "get killed"
	} else if last.ExitCode.Known {
		how = fmt.Sprintf("exit with status %d", last.ExitCode.Value)
	}
	text := "Its supervisor saw the process " + how + " " + timesBetween(failed)
	if exits[len(exits)-1].Reason == evidence.GaveUp {
		text += ", and no longer restarts it"
	}
	f.claim(supports, text+".", ends(failed)...)
}

// namesTheReason is for churn that is no symptom of dropped members, but what drops them.
func (f *Finding) namesTheReason(step string, brings ...causal.Effect) {
	f.Step, f.Brings, f.Shows = step, brings, []causal.Effect{}
}

// churnTiming can't tell the first rebalances from a start or a deploy, so it is sure of them only halfway through.
func churnTiming(g *episode.Episode, span timespan.Span) causal.Timing {
	if !span.Known() {
		return causal.Timing{}
	}
	onset := causal.Interval{Earliest: span.From.Add(-incident.Lead(g.Settings)), Latest: span.From.Add(span.Duration() / 2)}
	return causal.Timing{Onset: onset, LastSeen: span.To}
}
