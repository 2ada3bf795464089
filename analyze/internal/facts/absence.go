package facts

import (
	"cmp"
	"slices"
	"time"
)

// Absence is how long an evicted member that never came back was watched for.
// A silent log ends with the eviction, so tables and dumps count too, for the
// time that they show the member to be still away.
func (g *Group) Absence(e *Eviction) time.Duration {
	if e.Return != nil || e.At.IsZero() || e.Consumer == nil {
		return 0
	}
	if !e.Restart.IsZero() {
		return e.Restart.Sub(e.At)
	}
	// A log that shows several members fall and none return is silent, not cut short.
	silent := len(g.Evictions) > 1 && !slices.ContainsFunc(g.Evictions, (*Eviction).CameBack)
	absence := e.Consumer.LogEnd.Sub(e.At)
	inTables, back := g.awayInTables(e)
	if back {
		return absence
	}
	absence = max(absence, inTables.Duration())
	if inTables.Known() && (silent || inTables.From.Sub(e.Consumer.LogEnd) < e.Limit) {
		absence = max(absence, inTables.To.Sub(e.At))
	}
	// A thread that came back would be in its handler again, so a dump counts only close to the log's end.
	for _, thread := range Filter(g.Threads, func(t *Thread) bool { return t.Consumer == e.Consumer }) {
		for _, sighting := range thread.LastStay() {
			if sighting.Dump.Exact() && (silent || sighting.Dump.At.Sub(e.Consumer.LogEnd) < e.Limit) {
				absence = max(absence, sighting.Dump.At.Sub(e.At))
			}
		}
	}
	return absence
}

// awayInTables spans the last run of tables that count the members without this
// one, and reports whether the very last may have it back.
func (g *Group) awayInTables(e *Eviction) (away Span, back bool) {
	for _, census := range g.Censuses {
		if !census.At.After(e.At.Add(ClockSkew)) || !census.Count.Known {
			continue
		}
		if census.Count.Value == 0 || len(census.Members) > 0 && !census.lists(e.Consumer) {
			away, back = away.With(census.At), false
		} else {
			away, back = Span{}, true
		}
	}
	return away, back
}

// stillHeld reports whether an evicted member never came back, and the last dump of its thread shows it in its handler.
func (g *Group) stillHeld(e *Eviction) bool {
	if e.CameBack() || !e.Restart.IsZero() || e.Consumer == nil {
		return false
	}
	held, latest := false, e.At
	for i := range g.seen.Dumps {
		dump := &g.seen.Dumps[i]
		if !dump.Exact() || dump.At.Before(latest) || e.Consumer.Host != "" && !MayBeAmong(dump.Host, []string{e.Consumer.Host}) {
			continue
		}
		for j := range dump.Threads {
			thread := &dump.Threads[j]
			doing, _ := doingOf(thread.Frames)
			// The new protocol's log does not name the polling thread.
			unnamed := len(e.Consumer.Threads) == 0 && (doing == InHandler || thread.WaitsFor.Known && len(dump.Deadlocks) > 0)
			if unnamed || e.Consumer.pollsOn(thread.Name) {
				held, latest = cmp.Or(doing, InHandler) == InHandler, dump.At
			}
		}
	}
	return held
}
