package episode

import (
	"slices"

	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// The shares of stacks in poll that show a member to be short of records. One with a backlog
// and enough data is hardly ever caught there, so less will do the more else is known.
const (
	inPollOnOwnThreads = 3.0 / 5 // the threads are known to be its own
	inPollWithTiming   = 1.0 / 3 // timing lines agree; alone they may cover only a part of the handler
)

// Starved reports whether the tracks' owners are short of records.
func (g *Episode) Starved(tracks []*lag.Track) bool {
	threads := g.ThreadsOf(tracks)
	all := stacks.Of(threads)
	if len(tracks) == 0 || len(stacks.Idle(all)) < 2 || g.HandsOn(threads) {
		return false
	}
	inPoll := stacks.Share(all, stacks.InPoll)
	own := !slices.ContainsFunc(threads, func(t *stacks.Thread) bool { return t.Consumer == nil })
	if stacks.WaitsInPoll(threads) || own && inPoll >= inPollOnOwnThreads {
		return true
	}
	return inPoll >= inPollWithTiming && g.HasTimeToSpare(tracks)
}

// Utilization is the share of their time that the tracks' owners spend in the
// handler, going by the log's timing lines: the median of those members.
func (g *Episode) Utilization(tracks []*lag.Track) evidence.Maybe[float64] {
	span := g.Worsening()
	if !span.Known() {
		return evidence.Maybe[float64]{}
	}
	consumers := lists.Filter(g.Consumers, func(c *clientlog.Consumer) bool {
		return slices.ContainsFunc(tracks, func(t *lag.Track) bool { return t.Owner.Consumer == c })
	})
	return lists.MedianOf(consumers, func(c *clientlog.Consumer) evidence.Maybe[float64] { return g.BusyShare(c, span) })
}

// HasTimeToSpare reports whether timing lines leave much of the time of the tracks' owners unaccounted for.
func (g *Episode) HasTimeToSpare(tracks []*lag.Track) bool {
	const idleShare = 0.5
	used := g.Utilization(tracks)
	return used.Known && used.Value < idleShare
}
