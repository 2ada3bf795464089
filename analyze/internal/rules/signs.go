package rules

import (
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/membership"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// Questions that several rules ask of an episode.

func worst(g *episode.Episode, tracks []*lag.Track) *lag.Track {
	return lists.Most(tracks, func(t *lag.Track) int64 { return t.PeakLag(g.Window()) })
}

// offsetsMove is the evidence against any cause that stops commits.
const offsetsMove = "Every partition's committed offset moves."

// nearEpisode is the time in which offsets say something about the episode.
func nearEpisode(g *episode.Episode) timespan.Span {
	return g.Window().Widen(lag.LongestCommitInterval, lag.LongestCommitInterval)
}

// commitsMove reports whether offsets were watched during the episode, and none stood still.
func commitsMove(g *episode.Episode) bool {
	window := nearEpisode(g)
	watched := func(t *lag.Track) bool { return t.Moved() && len(t.During(window)) >= 2 }
	unmoved := func(t *lag.Track) bool { return len(t.During(window)) > 2 && !t.Moved() }
	return len(g.Still) == 0 && slices.ContainsFunc(g.Tracks, watched) && !slices.ContainsFunc(g.Lagging, unmoved)
}

// inTrouble reports whether there is more than a hint of an episode.
func inTrouble(g *episode.Episode) bool {
	return g.Incident != nil && (!g.Incident.Tentative || len(g.Still) > 0)
}

func isOngoing(g *episode.Episode) bool {
	return g.Incident != nil && g.Incident.Status == diagnosis.Ongoing
}

// logCovers reports whether every troubled consumer's log spans the episode and
// shows routine group events, so that the absence of a line means something.
func logCovers(g *episode.Episode) bool {
	routine := lists.Filter(g.History, func(e *clientlog.Event) bool { return e.Is(evidence.Joined, evidence.Assigned) && e.Consumer != nil })
	if len(routine) == 0 || !g.Window().Known() || routine[0].At.After(g.Worsening().To) {
		return false
	}
	reaches := slices.ContainsFunc(g.Consumers, func(c *clientlog.Consumer) bool { return !c.LogEnd.Before(g.Window().From) })
	unlogged := slices.ContainsFunc(g.Lagging, func(t *lag.Track) bool {
		return t.Owner.Member != "" && t.Owner.Consumer == nil && len(g.Consumers) < g.MemberCount().Value
	})
	return reaches && !unlogged
}

// silentLog rules a cause out where it would have had to show in the log.
func silentLog(g *episode.Episode, what string) Result {
	if logCovers(g) {
		return Result{Against: "The log covers the incident and has no " + what + ".", FromSilence: true}
	}
	return cannotTell(needLog)
}

// mostlyBusy is the share of its stacks that a thread with no time to spare spends in its handler.
const mostlyBusy = 3.0 / 4

// keptBusy reports whether the handler, and not the supply of records, sets the lagging members' pace.
func keptBusy(g *episode.Episode) bool {
	threads := g.ThreadsOf(g.Lagging)
	if g.HandsOn(threads) {
		return true
	}
	if g.HasTimeToSpare(g.Lagging) && stacks.Share(stacks.Of(threads), stacks.InHandler) < 1 {
		return false
	}
	return slices.ContainsFunc(threads, func(t *stacks.Thread) bool {
		return len(t.Stacks) > 1 && stacks.Share(t.Stacks, stacks.InHandler) >= mostlyBusy
	})
}

// handlerStacks are those of the lagging members' handlers at work, on whichever thread.
func handlerStacks(g *episode.Episode) []stacks.Stack { return handlerStacksOf(g, g.Lagging) }

func handlerStacksOf(g *episode.Episode, tracks []*lag.Track) []stacks.Stack {
	return stacks.Busy(stacks.Of(g.Doers(g.ThreadsOf(tracks))))
}

// laggingWhere leaves out the lagging partitions of processes that show no sign of a fault while others do: they have
// neither one of its events nor a stack that waits on its kind of dependency. A process without a log may have it.
func laggingWhere(g *episode.Episode, events []*clientlog.Event, waitsOn evidence.DependencyKind) []*lag.Track {
	logOf := func(t *lag.Track) string {
		if t.Owner.Consumer == nil {
			return ""
		}
		return t.Owner.Consumer.Stream
	}
	mayHaveIt := map[string]bool{}
	for _, own := range lists.Series(g.Lagging, logOf, byPartition) {
		log := logOf(own[0])
		logged := slices.ContainsFunc(events, func(e *clientlog.Event) bool { return e.Stream == log })
		mayHaveIt[log] = log == "" || logged || waitsOn != "" && len(waitingOn(handlerStacksOf(g, own), waitsOn)) > 0
	}
	if some := lists.Filter(g.Lagging, func(t *lag.Track) bool { return mayHaveIt[logOf(t)] }); len(some) > 0 {
		return some
	}
	return g.Lagging
}

func emptySamples(g *episode.Episode) []membership.Sample {
	return lists.Filter(g.EpisodeMemberSamples(), membership.Sample.Empty)
}

func evictedThreads(g *episode.Episode, evictions []*membership.Eviction) []*stacks.Thread {
	return lists.Filter(g.Threads, func(t *stacks.Thread) bool {
		its := func(e *membership.Eviction) bool { return e.Consumer == t.Consumer || e.Consumer == nil }
		return t.Consumer == nil || slices.ContainsFunc(evictions, its)
	})
}

func evictionEvents(evictions []*membership.Eviction) []*clientlog.Event {
	events := make([]*clientlog.Event, len(evictions))
	for i, eviction := range evictions {
		events[i] = eviction.Event
	}
	return events
}
