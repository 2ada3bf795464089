package rules

import (
	"slices"

	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/membership"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/analyze/internal/timespan"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Questions that several rules ask of the facts.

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
func silentLog(g *episode.Episode, what string) Outcome {
	if logCovers(g) {
		return Outcome{Against: "The log covers the episode and has no " + what + ".", FromSilence: true}
	}
	return cannotTell(needLog)
}

// keptBusy reports whether the handler, and not the supply of records, sets the lagging members' pace.
func keptBusy(g *episode.Episode) bool {
	threads := g.ThreadsOf(g.Lagging)
	if all := stacks.Of(threads); g.HasTimeToSpare(g.Lagging) && len(stacks.Busy(all)) < len(all) {
		return false
	}
	return slices.ContainsFunc(threads, func(t *stacks.Thread) bool {
		return len(t.Stacks) > 1 && 4*len(stacks.Busy(t.Stacks)) >= 3*len(t.Stacks)
	})
}

func emptyCensuses(g *episode.Episode) []membership.Sample {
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

// commonDetail is the most frequent non-empty detail, with its events.
func commonDetail(events []*clientlog.Event) (string, []*clientlog.Event) {
	byDetail, counts := map[string][]*clientlog.Event{}, map[string]int{}
	best := ""
	for _, e := range lists.Filter(events, func(e *clientlog.Event) bool { return e.Detail != "" }) {
		byDetail[e.Detail] = append(byDetail[e.Detail], e)
		if counts[e.Detail] += e.Times(); counts[e.Detail] > counts[best] {
			best = e.Detail
		}
	}
	if best == "" {
		return "", events
	}
	return best, byDetail[best]
}

func firstFrame(events []*clientlog.Event) string {
	for _, e := range events {
		if e.Frame != "" {
			return e.Frame
		}
	}
	return ""
}

// laggingOf returns the lagging partitions of the consumers that logged the events.
func laggingOf(g *episode.Episode, events []*clientlog.Event) []*lag.Track {
	consumers := map[*clientlog.Consumer]bool{}
	for _, e := range events {
		consumers[e.Consumer] = true
	}
	return lists.Filter(g.Lagging, func(t *lag.Track) bool {
		return consumers[nil] || t.Owner.Consumer == nil || consumers[t.Owner.Consumer]
	})
}

// losesGroundApartFrom reports whether a working group also fell behind between two samples that are clear of some trouble.
func losesGroundApartFrom(g *episode.Episode, trouble timespan.Span) bool {
	if !trouble.Known() || !commitsMove(g) || len(g.TracksThat(lag.Growing)) == 0 {
		return false
	}
	trouble, worsening := trouble.Widen(timespan.ClockSkew, timespan.ClockSkew), g.Worsening()
	for _, apart := range []timespan.Span{{From: worsening.From, To: trouble.From}, {From: trouble.To, To: worsening.To}} {
		// Over less than a commit interval, any group commits less than is written.
		if means, known := g.Means(apart); known && means.Duration() > lag.LongestCommitInterval && means.Committed < 0.9*means.Produced {
			return true
		}
	}
	return false
}
