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
	idle := Filter(all, func(s Sighting) bool { return s.Doing == InPoll })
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

// IdleShare is the utilization below which a member with a backlog has time to spare.
const IdleShare = 0.5

// Starved reports whether the tracks' owners are short of records. Timing lines
// may cover only a part of the handler, so they count only with dumps that agree.
func (g *Group) Starved(tracks []*Track) bool {
	threads := g.ThreadsOf(tracks)
	all := Sightings(threads)
	idle := Filter(all, func(s Sighting) bool { return s.Doing == InPoll })
	used := g.Utilization(tracks)
	// A member with a backlog and enough data is hardly ever caught in poll, so less will do where the threads are known to be its own.
	own := !slices.ContainsFunc(threads, func(t *Thread) bool { return t.Consumer == nil })
	return len(tracks) > 0 && (WaitsInPoll(threads) || own && len(idle) >= 2 && 5*len(idle) >= 3*len(all) || used.Known && used.Value < IdleShare && len(idle) >= 2 && 3*len(idle) >= len(all))
}
