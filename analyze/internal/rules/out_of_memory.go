package rules

import (
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/charts"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/resources"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

var _ = register(Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.OutOfMemory,
		Title: "The consumer ran out of memory",
		What: "The heap or the container's memory ran out. A thread dies or the process is killed, " +
			"often to meet the same backlog after its restart.",
		How: "An OutOfMemoryError, or the kernel's or Kubernetes's word that the process was killed for memory. " +
			"Without that line it looks like any crash.",
		Do: "Restart with more memory. Then find what fills it: a leak, or fetches (fetch.max.bytes, max.partition.fetch.bytes) and batches " +
			"that are only full when there is a backlog.",
		GivesWayTo: causes(diagnosis.ConsumerDied, diagnosis.MemberChurn),
	},
	Harm:   causal.MemberStops,
	Brings: effects(endsProcess, fillsHeap, freezesProcess, burnsCPU, holdsHandler, failsRecords),
	Remedy: tuning.WontFix("the process runs out of memory. Find what fills it, or raise the limit."),
	Charts: []charts.ID{charts.Members},
	Detect: detectOutOfMemory,
})

func detectOutOfMemory(g *episode.Episode) Result {
	errors := g.EventsOf(evidence.OutOfMemory)
	killed, wasKilled := killsOf(g, evidence.OOMKilled)
	if wasKilled && len(ownErrors(g, evidence.OutOfMemory)) == 0 {
		return found(killedForMemory(g, killed))
	}
	if len(errors) == 0 {
		if g.Logged(evidence.SessionExpired) || len(restartLoops(g)) > 0 {
			return cannotTell(needLog, needPods) // a process that is killed logs nothing
		}
		return silentLog(g, "OutOfMemoryError")
	}
	// All threads share the heap, but one allocation that is too large fails only its own.
	own := ownErrors(g, evidence.OutOfMemory)
	if len(own) > 0 {
		errors = own
	}
	detail, _ := commonDetail(errors)
	f := &Finding{Step: "The process runs out of memory", Place: Place{Frame: firstFrame(errors)}}
	f.Timing = loggedTiming(g, errors, 0)
	f.addEvents(errors)
	f.claim(provesIf(len(own) > 0), "Memory ran out "+timesBetween(errors)+inBrackets(detail)+".", ends(errors)...)
	for _, gc := range lists.First(lists.Filter(troubledGC(g), func(gc resources.GC) bool { return gc.HeapFull }), 1) {
		f.Onset.Earliest = time.Time{} // the heap was full long before it gave out
		f.claim(provesIf(len(own) == 0), "Full collections no longer free the heap.", gc.Quote)
	}
	if wasKilled {
		f.claim(supports, killed.memoryWords(), killed.memoryQuotes()...)
	}
	memberFell := g.Logged(evidence.ConsumerDied, evidence.SessionExpired, evidence.PollTimeout)
	if !f.claimLag(g, g.Lagging) && !memberFell && g.Now() == lag.CaughtUp && commitsMove(g) {
		f.is(causal.Latent)
	}
	who := "The consumer"
	if len(own) == 0 {
		who = "Thread " + errors[0].Thread + " of the consumer's process"
	}
	f.Summary = who + prefixed(" on ", human.List(f.Hosts)) + " ran out of memory" +
		f.inFrame() + inBrackets(detail) + "."
	runtime := g.Settings.Runtime()
	f.advise(diagnosis.Mitigate, runtime.MoreMemory.Text)
	f.adviseCommand(diagnosis.Fix, runtime.FindLeak.Text, runIn(g.TroubledProcess(), runtime.FindLeak))
	f.advise(diagnosis.Prevent, runtime.ExitOnShortage.Text)
	return found(f)
}
