package facts

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// Most applications log a failed call now and then, retry it and go on. Such errors are
// told from a fault by their pace: the group was seen to do well at the very same one.

const (
	// fewestBackground is the number of errors that it takes to see a pace.
	fewestBackground = 3
	// samePace is how many times more often errors may come at one time than at another, and still be one steady stream.
	samePace = 3
	// recordsPerError is the work between two errors that shows them not to be what holds a consumer up.
	recordsPerError = 100
)

func (g *Group) setBackgroundErrorsAside() {
	failures := Filter(ofKind(g.History, evidence.DownstreamError, evidence.HandlerFailed), func(e *Event) bool {
		return !e.Elsewhere() && !e.At.IsZero()
	})
	background := map[*Event]bool{}
	for _, same := range series(failures, func(e *Event) string { return cmp.Or(e.Frame, e.Detail) }, byTime) {
		// One record may be both kinds, and is one error.
		errors := slices.CompactFunc(slices.Clone(same), func(a, b *Event) bool { return a.Origin == b.Origin })
		if Occurrences(errors) < fewestBackground || !g.commitsThrough(errors) && !g.longBeforeEvictions(errors) {
			continue
		}
		for _, e := range same {
			background[e] = true
		}
		g.note(fmt.Sprintf("An error was logged %s at a steady pace, also while the group did well, so it was left out: %s line %d.",
			human.Times(Occurrences(errors)), errors[0].File, errors[0].Line))
	}
	g.History = Filter(g.History, func(e *Event) bool { return !background[e] })
}

func byTime(a, b *Event) int { return a.At.Compare(b.At) }

// commitsThrough reports whether the consumers that log the errors commit a great many records between any two.
func (g *Group) commitsThrough(errors []*Event) bool {
	watched := g.offsetsSpan()
	during := Filter(errors, func(e *Event) bool { return watched.Overlaps(e.Span()) })
	if watched.Duration() <= 0 || samePace*pace(during, watched) < pace(errors, SpanOf(errors).Widen(0, time.Second)) {
		return false
	}
	tracks := g.TracksWhere(func(t *Track) bool {
		return len(t.owners) > 0 && slices.ContainsFunc(during, func(e *Event) bool {
			return e.Consumer != nil && slices.Contains(e.Consumer.Members, t.owners[len(t.owners)-1].Row.Member)
		})
	})
	if len(tracks) == 0 {
		tracks = g.Tracks
	}
	stops := slices.ContainsFunc(tracks, func(t *Track) bool { return !t.keepsCommitting() })
	return !stops && CommitRate(tracks, watched).Value >= recordsPerError*pace(during, watched)
}

// longBeforeEvictions reports whether errors came about as often while batches still fitted their limit.
func (g *Group) longBeforeEvictions(errors []*Event) bool {
	if len(g.evictions) == 0 || g.evictions[0].At.IsZero() {
		return false
	}
	first := g.evictions[0]
	before := Span{errors[0].At, first.Batch().From}
	usual := pace(errors, before)
	if before.Duration() < 2*first.Limit || usual*before.Duration().Seconds() < fewestBackground {
		return false
	}
	return !slices.ContainsFunc(g.evictions, func(e *Eviction) bool { return pace(errors, e.Batch()) > samePace*usual })
}

// pace is the events a second within a span. Folded repeats are taken to be spread evenly.
func pace(events []*Event, span Span) float64 {
	var count float64
	for _, e := range events {
		inside := Span{later(e.At, span.From), earlier(e.End(), span.To)}
		switch {
		case inside.Duration() < 0:
		case e.Span().Duration() > 0:
			count += float64(e.Times()) * float64(inside.Duration()) / float64(e.Span().Duration())
		default:
			count += float64(e.Times())
		}
	}
	return count / max(span.Duration().Seconds(), 1)
}
