package rules

import (
	"cmp"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/incident"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// mostUnexplained keeps the JSON small where a log has thousands of different errors.
const mostUnexplained = 20

var errorKinds = []evidence.EventKind{
	evidence.OtherError, evidence.HandlerFailed, evidence.BadRecord, evidence.DownstreamError, evidence.ProducerFailed,
	evidence.AccessDenied, evidence.OutOfMemory,
}

// Unexplained folds the episode's errors that none of the findings accounts for. The consumers' own come
// first, then those that are new with the trouble, then the most frequent.
func Unexplained(g *episode.Episode, findings []*Finding) []diagnosis.Unexplained {
	told, keys := map[string]bool{}, map[string]string{}
	keyOf := func(e *clientlog.Event) string { // a storm repeats a few texts
		text := cmp.Or(e.Detail, e.Text)
		if keys[text] == "" {
			keys[text] = errorKey(e)
		}
		return keys[text]
	}
	for _, f := range findings {
		for _, e := range f.events {
			told[keyOf(e)] = true
		}
	}
	errors := lists.Filter(g.EventsOf(errorKinds...), func(e *clientlog.Event) bool {
		bareRetry := e.Is(evidence.HandlerFailed) && e.Detail == "" && len(told) > 0 // of an error that another line names
		return !told[keyOf(e)] && !bareRetry
	})
	folds := lists.Series(errors, keyOf, clientlog.InOrder)
	for i := range folds {
		folds[i] = clientlog.OncePerLine(folds[i])
	}
	rank := func(same []*clientlog.Event) int {
		switch {
		case same[0].ServesOthers():
			return 3
		case same[0].Bystander():
			return 2
		case g.Window().Known() && same[0].At.Before(g.Window().From.Add(-incident.Lead(g.Settings))):
			return 1
		}
		return 0
	}
	slices.SortStableFunc(folds, func(a, b []*clientlog.Event) int {
		return cmp.Or(rank(a)-rank(b), clientlog.Occurrences(b)-clientlog.Occurrences(a))
	})
	var all []diagnosis.Unexplained
	for _, same := range lists.First(folds, mostUnexplained) {
		all = append(all, unexplainedOf(same))
	}
	return lists.First(append(all, brokersErrors(g)...), mostUnexplained)
}

// brokersErrors are never the group's own, and may well be behind its trouble.
func brokersErrors(g *episode.Episode) []diagnosis.Unexplained {
	var errors []*clientlog.Event
	for _, e := range g.Others {
		if e.Role == evidence.RoleBroker && (e.At.IsZero() || !g.Window().Known() || nearEpisode(g).Holds(e.At)) {
			errors = append(errors, &clientlog.Event{Event: e})
		}
	}
	var all []diagnosis.Unexplained
	for _, same := range lists.Series(errors, errorKey, clientlog.InOrder) {
		folded := unexplainedOf(clientlog.OncePerLine(same))
		folded.Text = "On a broker: " + folded.Text
		all = append(all, folded)
	}
	return all
}

func unexplainedOf(same []*clientlog.Event) diagnosis.Unexplained {
	first := same[0]
	folded := diagnosis.Unexplained{
		Text:     excerpt(cmp.Or(first.Detail, first.Text)) + prefixed(", in ", stacks.ShortFrame(first.Frame)),
		Count:    clientlog.Occurrences(same),
		Evidence: first.Quote().Evidence(),
	}
	if span := clientlog.SpanOf(same); span.Known() {
		folded.First, folded.Last = new(span.From.UTC()), new(span.To.UTC())
	}
	return folded
}
