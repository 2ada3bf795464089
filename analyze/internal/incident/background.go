package incident

import (
	"cmp"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/membership"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

const (
	// fewestBackground is the number of errors that it takes to see a pace.
	fewestBackground = 3
	// recordsPerError is the work between two errors that shows them not to be what holds a consumer up.
	recordsPerError = 100
)

// withoutBackgroundErrors returns the log without the errors that came at a steady pace, also while the group
// did well. They open and prolong no incident.
func withoutBackgroundErrors(log *clientlog.Log, trends *lag.Trends, evictions []*membership.Eviction) *clientlog.Log {
	failures := lists.Filter(clientlog.OfKind(log.History, evidence.DownstreamError, evidence.HandlerFailed), func(e *clientlog.Event) bool {
		return !e.Elsewhere() && !e.At.IsZero()
	})
	background := map[*clientlog.Event]bool{}
	for _, same := range lists.Series(failures, func(e *clientlog.Event) string { return cmp.Or(e.Frame, e.Detail) }, clientlog.InOrder) {
		// One record may be both kinds, and is one error.
		errors := clientlog.OncePerLine(same)
		if clientlog.Occurrences(errors) < fewestBackground {
			continue
		}
		if commitsThrough(trends, errors) || longBeforeEvictions(evictions, errors) {
			for _, e := range same {
				background[e] = true
			}
		}
	}
	return log.Without(background)
}

// commitsThrough reports whether the consumers that log the errors commit a great many records between any two.
func commitsThrough(trends *lag.Trends, errors []*clientlog.Event) bool {
	watched := trends.OffsetsSpan()
	during := lists.Filter(errors, func(e *clientlog.Event) bool { return watched.Overlaps(e.Span()) })
	if watched.Duration() <= 0 || clientlog.SamePace*pace(during, watched) < pace(errors, clientlog.SpanOf(errors).Widen(0, time.Second)) {
		return false
	}
	tracks := trends.TracksWhere(func(t *lag.Track) bool {
		member, owned := t.LastMember()
		return owned && slices.ContainsFunc(during, func(e *clientlog.Event) bool {
			return e.Consumer != nil && slices.Contains(e.Consumer.Members, member)
		})
	})
	if len(tracks) == 0 {
		tracks = trends.Tracks
	}
	stops := slices.ContainsFunc(tracks, func(t *lag.Track) bool { return !t.KeepsCommitting() })
	return !stops && lag.CommitRate(tracks, watched).Value >= recordsPerError*pace(during, watched)
}

// longBeforeEvictions reports whether errors came about as often while batches still fitted their limit.
func longBeforeEvictions(evictions []*membership.Eviction, errors []*clientlog.Event) bool {
	if len(evictions) == 0 || evictions[0].At.IsZero() {
		return false
	}
	first := evictions[0]
	before := timespan.Of(errors[0].At, first.Batch().From)
	usual := pace(errors, before)
	if before.Duration() < 2*first.Limit || usual*before.Duration().Seconds() < fewestBackground {
		return false
	}
	return !slices.ContainsFunc(evictions, func(e *membership.Eviction) bool { return pace(errors, e.Batch()) > clientlog.SamePace*usual })
}

// pace is the events a second within a span. Folded repeats are taken to be spread evenly.
func pace(events []*clientlog.Event, span timespan.Span) float64 {
	var count float64
	for _, e := range events {
		inside := timespan.Of(timespan.Later(e.At, span.From), timespan.Earlier(e.End(), span.To))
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
