package rules

import (
	"strings"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/charts"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/analyze/internal/workloads"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

var _ = register(Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.ProbeKilled,
		Title: "A probe keeps restarting the container",
		What: "Kubernetes kills the consumer's container because its liveness or startup probe fails. " +
			"Each restart rebalances the group, and a backlog makes the next probe more likely to fail.",
		How: "The pod has the event \"failed liveness probe, will be restarted\". Exit code 137 or 143 alone does not show it, " +
			"and a readiness probe restarts nothing. Events expire after an hour.",
		Do: "Give the probe more time, with a startup probe for a slow start. " +
			"A liveness probe should not wait for Kafka, a database or the handler's threads.",
		GivesWayTo: causes(diagnosis.MemberChurn),
	},
	Harm:   causal.MemberStops,
	Brings: effects(endsProcess),
	Shows:  effects(freezesProcess, burnsCPU, holdsHandler),
	Remedy: tuning.WontFix("a probe restarts the container. Give the probe more time, or fix what makes it fail."),
	Charts: []charts.ID{charts.Members, charts.Restarts},
	Detect: detectProbeKilled,
})

func detectProbeKilled(g *episode.Episode) Result {
	k, exist := killsOf(g, evidence.LivenessKilled, evidence.StartupKilled)
	if !exist {
		if g.Window().Known() && g.Pods.NeverRestarted(g.Window().From) {
			return ruledOut("The pods that are shown were there before the incident, and have never restarted.")
		}
		return cannotTell(needPods)
	}
	probe, timing, failure := "liveness", k.container.Liveness, evidence.LivenessFailed
	if k.last.Kind == evidence.StartupKilled {
		probe, timing, failure = "startup", k.container.Startup, evidence.StartupFailed
	}
	f := k.finding(g, "The "+probe+" probe fails, and Kubernetes kills the container")
	if !k.repeated() {
		f.Title = "A probe restarted the container"
	}
	f.Summary = k.who() + " killed by the " + probe + " probe" + k.when() + "." + k.restarts()
	f.claim(k.bearing(g), f.Summary, k.quotes()...)
	advice := "Give the " + probe + " probe more time" + ": raise timeoutSeconds and failureThreshold" + prefixed(". It now has ", timing) + "."
	failures := lists.Filter(g.Pods.Of(g.PodWindow(), failure), func(e *workloads.Event) bool { return e.Pod == k.last.Pod })
	if len(failures) > 0 {
		last := failures[len(failures)-1]
		f.claim(supports, "The probe"+inBrackets(timing)+" failed"+inBrackets(last.Detail)+".", last.Quote())
		if first := workloads.SpanOf(failures).From; !first.IsZero() {
			f.Onset.Earliest = timespan.Earlier(f.Onset.Earliest, first)
		}
		if strings.Contains(last.Detail, "connection refused") {
			advice = "Nothing listened on the probe's port. If the application was still starting, give it a startup probe that waits long enough."
		}
	}
	f.claimRestarts(g, k)
	f.advise(diagnosis.Mitigate, advice)
	f.adviseLastLog(k)
	f.advise(diagnosis.Prevent, "Keep the liveness probe from waiting for Kafka, a database or the handler's threads.")
	return found(f)
}
