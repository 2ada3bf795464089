package rules

import (
	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// killedForMemory is out-of-memory as a pod's status shows it. The process itself logs nothing.
func killedForMemory(g *episode.Episode, k kills) *Finding {
	f := k.finding(g, "The container is killed for its memory")
	f.Summary = k.memoryWords()
	f.claim(k.bearing(g), f.Summary, k.memoryQuotes()...)
	f.claimRestarts(g, k)
	f.claimKilledLate(g)
	f.advise(diagnosis.Mitigate, "Raise the container's memory limit"+prefixed(" above ", k.container.MemoryLimit)+
		". A larger heap alone makes it worse: the limit counts all of the process's memory.")
	f.adviseLastLog(k)
	f.advise(diagnosis.Fix, "Find what fills the memory: a leak, a heap that may outgrow the limit, "+
		"or fetches and batches that are only full when there is a backlog.")
	return f
}

func (k kills) memoryWords() string {
	return k.who() + " OOMKilled" + k.when() + prefixed(", with a memory limit of ", k.container.MemoryLimit) + "." + k.restarts()
}

func (k kills) memoryQuotes() []cite.Quote {
	if k.container.MemoryLimit == "" {
		return k.quotes()
	}
	return append(k.quotes(), cite.Of(k.container.Origin, evidence.KindKubernetes))
}
