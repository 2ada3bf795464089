package gather

import (
	"runtime"
	"slices"

	"github.com/lagmortem/lagmortem/ingest/internal/bundle"
	"github.com/lagmortem/lagmortem/ingest/internal/read/logs"
)

// logBudget is what all logs together keep, beside their thread dumps. It is twice what one can keep, so one is never cut by it.
// docs/inputs.md states it.
const logBudget = 24 << 20

const logsFolded = "Together the logs hold more than is kept, so older repeats of their messages were folded into counts, " +
	"first in the logs with no warning from Kafka's client. Give fewer logs for more detail."

// heldLogs wait to be stored until it is known how many share the budget.
type heldLogs struct {
	byEntry     map[int]*logs.Reduced
	size, level int
	// reducing adds the logs that other goroutines are still reducing, in the order of their files.
	reducing []func()
}

// hold ends at the same level in whatever order the logs come.
func (h *heldLogs) hold(entry int, reduced *logs.Reduced) {
	if h.byEntry == nil {
		h.byEntry = map[int]*logs.Reduced{}
	}
	reduced.Coarsen(h.level)
	h.byEntry[entry] = reduced
	for h.size += reduced.Size(); h.size > logBudget && len(h.byEntry) > 1 && h.level < logs.CoarsestLevel; {
		h.size, h.level = 0, h.level+1
		for _, held := range h.byEntry {
			held.Coarsen(h.level)
			h.size += held.Size()
		}
	}
}

// reduceSoon keeps all cores busy with a fleet's logs, each of which is too short to share out.
func (g *Gatherer) reduceSoon(s *source, text string) {
	done := make(chan *logs.Reduced, 1)
	go func() { done <- logs.ReduceWhole(text) }()
	g.logs.reducing = append(g.logs.reducing, func() { g.addLog(s, <-done, s.entry(bundle.Log)) })
	g.logs.await(runtime.GOMAXPROCS(0))
}

// await returns when no more than some logs are still being reduced.
func (h *heldLogs) await(left int) {
	for len(h.reducing) > left {
		h.reducing[0]()
		h.reducing = slices.Delete(h.reducing, 0, 1)
	}
}

// storeLogs fills in the entries of the logs.
func (g *Gatherer) storeLogs() {
	g.logs.await(0)
	var stored []pending
	for i, held := range g.entries {
		if reduced := g.logs.byEntry[i]; reduced != nil {
			delete(g.logs.byEntry, i)
			if err := g.storeLog(reduced, &held.Entry); err != nil {
				g.AddFailure(held.Origin, err)
				continue
			}
		}
		stored = append(stored, held)
	}
	if g.entries = stored; g.logs.level > 0 {
		g.result.LeftOut = append(g.result.LeftOut, logsFolded)
	}
}
