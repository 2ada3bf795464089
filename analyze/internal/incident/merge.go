package incident

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// merge joins signs that follow each other closely, and returns the worst of those without a time apart.
func (ev Evidence) merge(signs []trouble) (merged []trouble, untimed clientlog.Severity) {
	byStart := func(a, b trouble) int { return a.From.Compare(b.From) }
	slices.SortStableFunc(signs, byStart)
	var minors []trouble
	for _, sign := range signs {
		switch {
		case !sign.Known():
			untimed = max(untimed, sign.severity)
		case sign.severity == clientlog.Minor:
			minors = append(minors, sign)
		default:
			merged = ev.join(merged, sign)
		}
	}
	// Errors that lead up to a backlog which was first seen as it drained, or at the first sample, are where it began.
	for i, t := range merged {
		if t.severity == clientlog.Harmless {
			merged[i].From = ev.startOfErrorsBefore(t.From, minors)
		} else if i == 0 && t.inOffsets && t.From.Equal(ev.Trends.LagSpan().From) {
			merged[i].From = ev.startOfErrorsBefore(t.From, lists.Filter(minors, func(t trouble) bool { return t.inHandler }))
		}
	}
	// Minor signs join an episode and never bridge two, or steady noise would make days into one.
	var noise []trouble
	for _, sign := range minors {
		near := slices.IndexFunc(merged, func(t trouble) bool {
			return t.Widen(quietTime(ev.Settings), Lead(ev.Settings)).Overlaps(sign.Span)
		})
		if near < 0 {
			noise = ev.joinNoise(noise, sign)
			continue
		}
		merged[near].severity, merged[near].inLog = max(merged[near].severity, clientlog.Minor), true
		merged[near].signs += sign.signs
	}
	merged = append(merged, noise...)
	slices.SortStableFunc(merged, byStart)
	return merged, untimed
}

func (ev Evidence) startOfErrorsBefore(start time.Time, minors []trouble) time.Time {
	for _, sign := range slices.Backward(minors) {
		if sign.From.Before(start) && start.Sub(sign.To) <= quietTime(ev.Settings) {
			start = sign.From
		}
	}
	return start
}

func (ev Evidence) join(merged []trouble, sign trouble) []trouble {
	if len(merged) == 0 {
		return append(merged, sign)
	}
	last := &merged[len(merged)-1]
	// A backlog found later belongs to a member that never came back, unless the group was seen well in between.
	lasts := last.open && sign.inOffsets && !ev.calmDuring(timespan.Of(last.To, sign.From))
	if sign.From.Sub(last.To) > quietTime(ev.Settings) && !lasts {
		return append(merged, sign)
	}
	last.Span = last.With(sign.To)
	last.severity, last.signs = max(last.severity, sign.severity), last.signs+sign.signs
	last.inLog, last.inOffsets = last.inLog || sign.inLog, last.inOffsets || sign.inOffsets
	last.open, last.lasts = last.open || sign.open, last.lasts || sign.lasts
	return merged
}

// joinNoise keeps errors that begin after the last offsets apart from those that had died down while offsets were watched.
func (ev Evidence) joinNoise(noise []trouble, sign trouble) []trouble {
	if len(noise) > 0 && len(ev.Trends.Lag) > 0 {
		last, watchedUntil := noise[len(noise)-1], ev.Trends.LagSpan().To
		if sign.From.After(watchedUntil) && watchedUntil.Sub(last.To) > max(last.Duration(), lag.ShortestStall) {
			return append(noise, sign)
		}
	}
	return ev.join(noise, sign)
}
