package rules

import (
	"cmp"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// What rules ask of the errors in a log.

// retries is how often something must fail before chance is no explanation.
const retries = 3

// ownErrors returns the episode's events of some kinds, without those of threads that are shown not to be a consumer's.
func ownErrors(g *episode.Episode, kinds ...evidence.EventKind) []*clientlog.Event {
	return lists.Filter(g.EventsOf(kinds...), func(e *clientlog.Event) bool { return !e.Bystander() })
}

// errorKey is the same for the repeats of one error.
func errorKey(e *clientlog.Event) string {
	return evidence.ErrorKey(cmp.Or(e.Detail, e.Text))
}

// commonDetail returns the error that dominates, with its events.
func commonDetail(events []*clientlog.Event) (string, []*clientlog.Event) {
	byKey, counts := map[string][]*clientlog.Event{}, map[string]int{}
	best := ""
	for _, e := range lists.Filter(events, func(e *clientlog.Event) bool { return e.Detail != "" }) {
		key := errorKey(e)
		byKey[key] = append(byKey[key], e)
		if counts[key] += e.Times(); counts[key] > counts[best] {
			best = key
		}
	}
	if best == "" {
		return "", events
	}
	return byKey[best][0].Detail, byKey[best]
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
	consumers, logs := map[*clientlog.Consumer]bool{}, map[string]bool{}
	for _, e := range events {
		consumers[e.Consumer] = true
		logs[e.Stream] = logs[e.Stream] || e.Consumer == nil // it may be any of that process's
	}
	someLog := slices.ContainsFunc(g.Consumers, func(c *clientlog.Consumer) bool { return logs[c.Stream] })
	return lists.Filter(g.Lagging, func(t *lag.Track) bool {
		owner := t.Owner.Consumer
		return owner == nil || consumers[owner] || logs[owner.Stream] || consumers[nil] && !someLog
	})
}

// claimCommitsMove contradicts a cause that would have stopped them.
func (f *Finding) claimCommitsMove(g *episode.Episode) bool {
	if !commitsMove(g) || len(g.Lagging) == 0 {
		return false
	}
	f.claim(contradicts, "The partitions that lag were committed all the while.", worst(g, g.Lagging).Last.Quote())
	return true
}
