package rules

import (
	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

var outOfMemory = Rule{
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
	Explains: haltsAnd(diagnosis.ConsumerDied, diagnosis.GCPause, diagnosis.SessionTimeout, diagnosis.PollTimeout, diagnosis.SlowProcessing,
		diagnosis.StuckHandler, diagnosis.CPUSaturated, diagnosis.PoisonRecord, diagnosis.BrokerUnavailable),
	Judge: judgeOutOfMemory,
}

func judgeOutOfMemory(g *episode.Episode) Outcome {
	errors := g.EventsOf(evidence.OutOfMemory)
	if len(errors) == 0 {
		if g.Logged(evidence.SessionExpired) || len(restartLoops(g)) > 0 {
			return cannotTell(needLog) // a process that is killed logs nothing
		}
		return silentLog(g, "OutOfMemoryError")
	}
	detail, _ := commonDetail(errors)
	f := Finding{Confidence: diagnosis.Likely, Step: "The process runs out of memory", Place: Place{Frame: firstFrame(errors)}}
	f.addEvents(errors)
	f.claim("Memory ran out "+timesBetween(errors)+inBrackets(detail)+".", ends(errors)...)
	unharmed := g.Now() == lag.CaughtUp && commitsMove(g) && !g.Logged(evidence.ConsumerDied, evidence.SessionExpired, evidence.PollTimeout)
	if !f.claimLag(g, g.Lagging) && unharmed {
		f.Confidence = diagnosis.Possible
	}
	f.Summary = "The consumer" + prefixed(" on ", human.List(f.Hosts)) + " ran out of memory" +
		prefixed(" in ", stacks.ShortFrame(f.Frame)) + inBrackets(detail) + "."
	f.advise(diagnosis.Mitigate, g.Settings.Runtime().MoreMemory.Text)
	f.advise(diagnosis.Fix, "Find what fills the memory: run with -XX:+HeapDumpOnOutOfMemoryError. If it is fetched records, lower fetch.max.bytes.")
	f.advise(diagnosis.Prevent, "Run with -XX:+ExitOnOutOfMemoryError, so that a process without its consumer does not look alive.")
	return f.corroborated()
}
