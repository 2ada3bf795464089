package charts

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// mark is the label and the colour of an event or a state.
type mark struct {
	label string
	tone  diagnosis.Tone
}

// marked lists the events worth a mark, the most telling first.
var marked = []struct {
	kind evidence.EventKind
	mark
}{
	{evidence.OutOfMemory, mark{"Out of memory", diagnosis.Bad}},
	{evidence.ConsumerDied, mark{"Consumer died", diagnosis.Bad}},
	{evidence.SessionExpired, mark{"Session expired", diagnosis.Bad}},
	{evidence.InstanceFenced, mark{"Instance fenced", diagnosis.Bad}},
	{evidence.OutOfRange, mark{"Offset out of range", diagnosis.Bad}},
	{evidence.AccessDenied, mark{"Access denied", diagnosis.Bad}},
	{evidence.BadRecord, mark{"Unreadable record", diagnosis.Bad}},
	{evidence.DownstreamError, mark{"Downstream error", diagnosis.Bad}},
	{evidence.HandlerFailed, mark{"Handler failed", diagnosis.Warning}},
	{evidence.BrokerUnreachable, mark{"Broker unreachable", diagnosis.Warning}},
	{evidence.CommitFailed, mark{"Commit failed", diagnosis.Warning}},
	{evidence.Closed, mark{"Consumer closed", diagnosis.Muted}},
	{evidence.Joined, mark{"Rebalance", diagnosis.Muted}},
}

// markers returns the few most telling kinds of event within a span.
func markers(g *episode.Episode, span timespan.Span) []diagnosis.Marker {
	const mostKinds = 3
	var all []diagnosis.Marker
	kinds := 0
	add := func(m mark, events []diagnosis.Marker) {
		events = lists.Filter(events, func(e diagnosis.Marker) bool { return !e.At.IsZero() && span.Holds(e.At) })
		if len(events) == 0 || kinds == mostKinds {
			return
		}
		kinds++
		slices.SortStableFunc(events, func(a, b diagnosis.Marker) int { return a.At.Compare(b.At) })
		var last time.Time
		for _, e := range events {
			// The span is up to three times that of the samples, and marks within one pixel would hide each other.
			if e.At.Sub(last) > span.Duration()/(3*mostPoints) {
				e.Label, e.Tone = m.label, m.tone
				all, last = append(all, e), e.At
			}
		}
	}
	var evicted, moved []diagnosis.Marker
	for _, e := range g.Evictions {
		evicted = append(evicted, endsOf(e.Event)...)
	}
	for _, track := range g.Tracks {
		for _, jump := range track.Jumps {
			moved = append(moved, diagnosis.Marker{At: jump.After.At, Evidence: quoted(jump.After.Quote())})
		}
	}
	add(mark{"Member evicted", diagnosis.Bad}, evicted)
	add(mark{"Offset jumped", diagnosis.Bad}, moved)
	for _, m := range marked {
		var events []diagnosis.Marker
		for _, e := range g.EventsOf(m.kind) {
			// What is ordinary, such as the first join, matters only during the episode.
			if m.tone != diagnosis.Muted || g.Window().Widen(timespan.ClockSkew, 0).Holds(e.At) && e.At.After(g.Lag[0].At) {
				events = append(events, endsOf(e)...)
			}
		}
		add(m.mark, events)
	}
	return all
}

// endsOf marks an event and its last repeat, of which no line is kept.
func endsOf(e *clientlog.Event) []diagnosis.Marker {
	return []diagnosis.Marker{{At: e.At, Evidence: quoted(e.Quote())}, {At: e.End()}}
}

func quoted(quote cite.Quote) *diagnosis.Evidence {
	if quote.Text == "" {
		return nil
	}
	return new(quote.Evidence())
}
