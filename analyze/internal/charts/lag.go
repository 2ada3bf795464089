package charts

import (
	"fmt"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/timespan"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

func totalsInView(g *episode.Episode) []lag.Total { return g.TotalsIn(view(g)) }

func lagPoints(totals []lag.Total) []diagnosis.Point {
	points := make([]diagnosis.Point, len(totals))
	for i, total := range totals {
		points[i] = diagnosis.Point{At: total.At, Value: float64(total.Lag)}
	}
	return points
}

// lagChart needs two samples: one is a figure, and no picture.
func lagChart(in incident) *diagnosis.Chart {
	totals := totalsInView(in.Episode)
	if len(totals) < 2 {
		return nil
	}
	watched := timespan.Span{From: totals[0].At, To: totals[len(totals)-1].At}
	chart := &diagnosis.Chart{
		Name: "lag", Unit: diagnosis.Records,
		Title: "Lag " + course(in.Episode, totals),
		Caption: fmt.Sprintf("Records written and not yet committed, in %s over %s.",
			human.Count(len(totals), "sample"), human.Duration(watched.Duration())),
		Series:  []diagnosis.Series{line("Lag", diagnosis.Neutral, lagPoints(totals))},
		Markers: markers(in.Episode, watched.Widen(watched.Duration(), watched.Duration())),
	}
	if watched.To.Before(in.Window().From) {
		chart.Title = "Before the incident, lag " + course(in.Episode, totals)
		chart.Caption += " There is none from the incident itself."
	}
	if len(chart.Series[0].Runs) > 1 {
		chart.Caption += " Where the line breaks, there are no samples."
	}
	return chart
}

// course completes "Lag ...". Without trouble, a rise or a fall within the sawtooth of commits is not news.
func course(g *episode.Episode, totals []lag.Total) string {
	const handful = 10
	first, peak, last := totals[0], lag.Peak(totals), totals[len(totals)-1]
	nearPeak := func(t lag.Total) bool { return float64(t.Lag) >= 0.9*float64(peak.Lag) }
	drained := lag.Peak(totals[len(totals)*3/4:]).Lag < peak.Lag*2/3
	change := fmt.Sprintf("from %s to %s in %s", human.Number(first.Lag), human.Count(last.Lag, "record"), human.Duration(last.At.Sub(first.At)))
	switch {
	case peak.Lag == 0:
		return "stayed at zero"
	case peak.Lag <= handful:
		return "never passed " + human.Count(peak.Lag, "record")
	case nearPeak(first) && last.Lag < first.Lag && (g.Now() == lag.Draining || drained):
		return "fell " + change
	case g.Incident == nil && !drained && g.Now() == lag.CaughtUp:
		return "never passed " + human.Count(peak.Lag, "record")
	case nearPeak(first) && nearPeak(last):
		return "stood at about " + human.Count(last.Lag, "record")
	case nearPeak(last):
		return "grew " + change
	case nearPeak(first):
		return "fell " + change
	}
	return fmt.Sprintf("peaked at %s at %s, and was %s at the end", human.Count(peak.Lag, "record"), human.Clock(peak.At), human.Number(last.Lag))
}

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
