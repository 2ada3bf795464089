package facts

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// WaitsInPoll reports whether dumps show the threads to be short of records:
// nearly always in poll, and none of them mostly at work.
func WaitsInPoll(threads []*Thread) bool {
	all := Sightings(threads)
	idle := Idle(all)
	atWork := slices.ContainsFunc(threads, func(t *Thread) bool {
		return len(t.Sightings) > 1 && 3*len(Busy(t.Sightings)) > 2*len(t.Sightings)
	})
	return len(all) >= 2 && 4*len(idle) >= 3*len(all) && !atWork
}

// Utilization is the share of their time that the tracks' owners spend in the
// handler, going by the log's timing lines: the median of those members.
func (g *Group) Utilization(tracks []*Track) evidence.Maybe[float64] {
	span := g.Worsening()
	var shares []float64
	for _, consumer := range g.Consumers {
		if !span.Known() || !slices.ContainsFunc(tracks, func(t *Track) bool { return t.Owner.Consumer == consumer }) {
			continue
		}
		var busy time.Duration
		var logged Span
		for _, a := range g.linesOf(g.records.timed, consumer, span) {
			busy, logged = busy+a.Stated.Sum, logged.With(a.From).With(a.To)
		}
		if logged.Duration() >= shortestStall {
			shares = append(shares, float64(busy)/float64(logged.Duration()))
		}
	}
	return evidence.Maybe[float64]{Value: Median(shares), Known: len(shares) > 0}
}

// Starved reports whether the tracks' owners are short of records.
func (g *Group) Starved(tracks []*Track) bool {
	threads := g.ThreadsOf(tracks)
	all := Sightings(threads)
	idle := len(Idle(all))
	if len(tracks) == 0 || idle < 2 {
		return false
	}
	// A member with a backlog and enough data is hardly ever caught in poll, so less will do where the threads are known to be its own.
	own := !slices.ContainsFunc(threads, func(t *Thread) bool { return t.Consumer == nil })
	if WaitsInPoll(threads) || own && 5*idle >= 3*len(all) {
		return true
	}
	// Timing lines may cover only a part of the handler, so they count only with dumps that agree.
	return 3*idle >= len(all) && g.HasTimeToSpare(tracks)
}

// HasTimeToSpare reports whether timing lines leave much of the time of the tracks' owners unaccounted for.
func (g *Group) HasTimeToSpare(tracks []*Track) bool {
	const idleShare = 0.5
	used := g.Utilization(tracks)
	return used.Known && used.Value < idleShare
}
