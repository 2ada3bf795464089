package rules

import (
	"fmt"
	"slices"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/workloads"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// What the rules about Kubernetes share.

var needPods = Need{
	Specific: true,
	Evidence: fixed("on Kubernetes, the pods' status and events"),
	Command:  fixed("kubectl get pods,replicasets,events -n NAMESPACE -o json > kubernetes.json"),
	Met: func(g *episode.Episode) bool {
		logSaysWhy := g.Logged(evidence.ConsumerDied, evidence.InstanceFenced)
		return g.Pods.Known() || len(restartLoops(g)) == 0 || logSaysWhy
	},
}

// kills are the times that Kubernetes ended the consumers' containers, for one reason.
type kills struct {
	events []*workloads.Event
	last   *workloads.Event
	pods   []string
	// container is the last one's.
	container evidence.Container
}

func killsOf(g *episode.Episode, kinds ...evidence.WorkloadEventKind) (k kills, exist bool) {
	if k.events = g.Pods.Of(g.PodWindow(), kinds...); len(k.events) == 0 {
		return k, false
	}
	k.last, k.pods = k.events[len(k.events)-1], lists.Distinct(k.events, func(e *workloads.Event) string { return e.Pod })
	k.container = g.Pods.ContainerOf(k.last)
	return k, true
}

// count is how many are known of. A pod's status keeps only its last.
func (k kills) count() (total int) {
	for _, e := range k.events {
		total += max(e.Count, 1)
	}
	return total
}

func (k kills) repeated() bool { return k.count() > 1 || k.container.Restarts > 1 }

// bearing takes a single restart, with no trouble in sight, for no more than a lead.
func (k kills) bearing(g *episode.Episode) causal.Bearing {
	return provesIf(k.repeated() || g.Incident != nil)
}

func (k kills) quotes() []cite.Quote { return []cite.Quote{k.events[0].Quote(), k.last.Quote()} }

// who starts a sentence: "Pod orders-0 was".
func (k kills) who() string {
	return human.Plural(len(k.pods), "Pod") + " " + human.List(k.pods) + human.Verb(len(k.pods), " was", " were")
}

func (k kills) when() string {
	span := workloads.SpanOf(k.events)
	switch {
	case k.count() == 1:
		return at(span.To)
	case !span.Known():
		return " " + human.Times(k.count())
	}
	return " " + human.Times(k.count()) + ", last" + at(span.To)
}

// restarts is a sentence of its own, where the pod's count says more than the kills do.
func (k kills) restarts() string {
	if k.container.Restarts <= k.count() {
		return ""
	}
	who := "It"
	if len(k.pods) > 1 {
		who = "Pod " + k.last.Pod
	}
	return fmt.Sprintf(" %s has had %s.", who, human.Count(k.container.Restarts, "restart"))
}

// comeBack is how long after a kill its consumer may still be missed: it starts, and its old session runs out.
const comeBack = 2 * time.Minute

// finding places the kills, and adds what the logs and the offsets show of them.
func (k kills) finding(g *episode.Episode, step string) *Finding {
	f := &Finding{Step: step, Brings: effects(endsProcess)}
	// A pod that is down owns nothing, and its going rebalances the whole group.
	ownsSome := slices.ContainsFunc(g.Lagging, func(t *lag.Track) bool { return slices.Contains(k.pods, t.Owner.Host) })
	if ownsSome || len(g.Tracks) == 0 {
		f.Hosts = k.pods
	}
	if span := workloads.SpanOf(k.events); span.Known() {
		f.Timing = causal.Timing{Onset: causal.Interval{Earliest: span.From.Add(-k.last.Slack), Latest: span.From}, LastSeen: span.To}
		if slices.ContainsFunc(k.events, func(e *workloads.Event) bool { return e.First.IsZero() }) {
			f.Onset.Earliest = time.Time{}
		}
		if !k.repeated() {
			f.Over = span.To.Add(comeBack)
		}
	}
	return f
}

// claimRestarts adds the log's side of the kills.
func (f *Finding) claimRestarts(g *episode.Episode, k kills) {
	after := workloads.SpanOf(k.events).Widen(timespan.ClockSkew, comeBack)
	starts := lists.Filter(g.EventsOf(evidence.Subscribed), func(e *clientlog.Event) bool {
		return after.Known() && after.Holds(e.At) && (e.Pod == "" || slices.Contains(k.pods, e.Pod))
	})
	if len(starts) > 0 {
		f.claim(supports, "The log shows a consumer restart "+timesBetween(starts)+".", ends(starts)...)
	}
	f.claimLag(g, g.Lagging)
}

// adviseLastLog points to the log of the container that was killed last.
func (f *Finding) adviseLastLog(k kills) {
	f.adviseCommand(diagnosis.Investigate, "See what the container was doing when it was killed.",
		kubectl("logs --previous", k.last.Namespace)+containerFlag(k.last.Container)+" -- "+shellescape.Quote(k.last.Pod))
}

// settling is how long after a change the trouble that it brings has shown itself: pods start, join and get their first records.
const settling = 3 * time.Minute

// troubleAfter says how long after a change the trouble began, if the group is seen to be free of it before.
// made tells the kills of pods that the change brought.
func troubleAfter(
	g *episode.Episode, change *workloads.Event, until time.Time, made func(*workloads.Event) bool,
) (delay time.Duration, beganWithIt bool) {
	if !change.Exact() || change.Slack > time.Minute {
		return 0, false
	}
	began, killed := g.Window().From, g.Pods.Of(g.PodWindow(), workloads.Kills...)
	if first := workloads.SpanOf(killed).From; began.IsZero() || !first.IsZero() && first.Before(began) {
		began = first
	}
	var seenFree bool
	if g.Incident == nil {
		// Events last an hour, so they would show the old pods' kills too.
		seenFree = !slices.ContainsFunc(killed, func(e *workloads.Event) bool { return e.First.IsZero() || !made(e) })
	} else {
		// The logs of new pods can't show that the old ones were well. Calm offsets can.
		offsetsWereCalm := len(g.Lag) > 0 && g.Lag[0].At.Before(began)
		seenFree = offsetsWereCalm || g.Span.Known() && g.Span.From.Before(timespan.Earlier(change.At, began))
	}
	// An episode that offsets show starts at their last calm sample.
	earliest := change.At.Add(-change.Slack - timespan.ClockSkew)
	if next := slices.IndexFunc(g.Lag, func(t lag.Total) bool { return t.At.After(earliest) }); next > 0 {
		earliest = timespan.Later(g.Lag[next-1].At, earliest.Add(-settling))
	}
	inTime := !began.IsZero() && timespan.Of(earliest, until.Add(settling)).Holds(began)
	return max(began.Sub(change.At), 0), seenFree && inTime
}

// changeFinding rests on times alone, which make a change a fit and never a proof.
func changeFinding(change *workloads.Event, step, happened string, delay time.Duration) *Finding {
	f := &Finding{Step: step, Summary: happened + at(change.At) + ", and the trouble began " + human.Duration(delay) + " later."}
	if delay < time.Second {
		f.Summary = happened + at(change.At) + ", just as the trouble began."
	}
	f.Onset = causal.Interval{Earliest: change.At.Add(-change.Slack), Latest: change.At}
	f.claim(supports, f.Summary, change.Quote())
	return f
}
