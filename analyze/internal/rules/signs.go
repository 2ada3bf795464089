package rules

import (
	"slices"

	"github.com/lagmortem/lagmortem/analyze/internal/facts"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Questions that several rules ask of the facts.

func worst(g *facts.Group, tracks []*facts.Track) *facts.Track {
	return facts.Most(tracks, func(t *facts.Track) int64 { return t.PeakLag(g.Window()) })
}

// offsetsMove is the evidence against any cause that stops commits.
const offsetsMove = "Every partition's committed offset moves."

// nearEpisode is the time in which offsets say something about the episode.
func nearEpisode(g *facts.Group) facts.Span {
	return g.Window().Widen(facts.LongestCommitInterval, facts.LongestCommitInterval)
}

// commitsMove reports whether offsets were watched during the episode, and none stood still.
func commitsMove(g *facts.Group) bool {
	window := nearEpisode(g)
	watched := func(t *facts.Track) bool { return t.Moved() && len(t.During(window)) >= 2 }
	unmoved := func(t *facts.Track) bool { return len(t.During(window)) > 2 && !t.Moved() }
	return len(g.Still) == 0 && slices.ContainsFunc(g.Tracks, watched) && !slices.ContainsFunc(g.Lagging, unmoved)
}

// inTrouble reports whether there is more than a hint of an episode.
func inTrouble(g *facts.Group) bool {
	return g.Episode != nil && (!g.Episode.Tentative || len(g.Still) > 0)
}

// logCovers reports whether every troubled consumer's log spans the episode and
// shows routine group events, so that the absence of a line means something.
func logCovers(g *facts.Group) bool {
	routine := facts.Filter(g.History, func(e *facts.Event) bool { return e.Is(evidence.Joined, evidence.Assigned) && e.Consumer != nil })
	if len(routine) == 0 || !g.Window().Known() || routine[0].At.After(g.Worsening().To) {
		return false
	}
	reaches := slices.ContainsFunc(g.Consumers, func(c *facts.Consumer) bool { return !c.LogEnd.Before(g.Window().From) })
	unlogged := slices.ContainsFunc(g.Lagging, func(t *facts.Track) bool {
		return t.Owner.Member != "" && t.Owner.Consumer == nil && len(g.Consumers) < g.MemberCount().Value
	})
	return reaches && !unlogged
}

// silentLog rules a cause out where it would have had to show in the log.
func silentLog(g *facts.Group, what string) Outcome {
	if logCovers(g) {
		return Outcome{Against: "The log covers the episode and has no " + what + ".", FromSilence: true}
	}
	return cannotTell(needLog)
}

// keptBusy reports whether the handler, and not the supply of records, sets the lagging members' pace.
func keptBusy(g *facts.Group) bool {
	threads := g.ThreadsOf(g.Lagging)
	if all := facts.Sightings(threads); g.HasTimeToSpare(g.Lagging) && len(facts.Busy(all)) < len(all) {
		return false
	}
	return slices.ContainsFunc(threads, func(t *facts.Thread) bool {
		return len(t.Sightings) > 1 && 4*len(facts.Busy(t.Sightings)) >= 3*len(t.Sightings)
	})
}

func emptyCensuses(g *facts.Group) []facts.Census {
	return facts.Filter(g.EpisodeCensuses(), facts.Census.Empty)
}

func evictedThreads(g *facts.Group, evictions []*facts.Eviction) []*facts.Thread {
	return facts.Filter(g.Threads, func(t *facts.Thread) bool {
		its := func(e *facts.Eviction) bool { return e.Consumer == t.Consumer || e.Consumer == nil }
		return t.Consumer == nil || slices.ContainsFunc(evictions, its)
	})
}

func evictionEvents(evictions []*facts.Eviction) []*facts.Event {
	events := make([]*facts.Event, len(evictions))
	for i, eviction := range evictions {
		events[i] = eviction.Event
	}
	return events
}

// commonDetail is the most frequent non-empty detail, with its events.
func commonDetail(events []*facts.Event) (string, []*facts.Event) {
	byDetail, counts := map[string][]*facts.Event{}, map[string]int{}
	best := ""
	for _, e := range facts.Filter(events, func(e *facts.Event) bool { return e.Detail != "" }) {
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

func firstFrame(events []*facts.Event) string {
	for _, e := range events {
		if e.Frame != "" {
			return e.Frame
		}
	}
	return ""
}

// laggingOf returns the lagging partitions of the consumers that logged the events.
func laggingOf(g *facts.Group, events []*facts.Event) []*facts.Track {
	consumers := map[*facts.Consumer]bool{}
	for _, e := range events {
		consumers[e.Consumer] = true
	}
	return facts.Filter(g.Lagging, func(t *facts.Track) bool {
		return consumers[nil] || t.Owner.Consumer == nil || consumers[t.Owner.Consumer]
	})
}

// losesGroundApartFrom reports whether a working group also fell behind between two samples that are clear of some trouble.
func losesGroundApartFrom(g *facts.Group, trouble facts.Span) bool {
	if !trouble.Known() || !commitsMove(g) || len(g.TracksThat(facts.Growing)) == 0 {
		return false
	}
	trouble, worsening := trouble.Widen(facts.ClockSkew, facts.ClockSkew), g.Worsening()
	for _, apart := range []facts.Span{{From: worsening.From, To: trouble.From}, {From: trouble.To, To: worsening.To}} {
		// Over less than a commit interval, any group commits less than is written.
		if means, known := g.Means(apart); known && means.Duration() > facts.LongestCommitInterval && means.Committed < 0.9*means.Produced {
			return true
		}
	}
	return false
}
