package analyze

import (
	"cmp"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/membership"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

func impactOf(g *episode.Episode, j judgement) diagnosis.Impact {
	var impact diagnosis.Impact
	show := func(label, value, note string) {
		impact.Figures = append(impact.Figures, diagnosis.Figure{Label: label, Value: value, Note: note})
	}
	if backlog := g.TotalLag(); backlog.Known {
		impact.Lag, impact.PeakLag = backlog.Pointer(), new(peakLag(g))
		label := "Backlog"
		if j.cause() == diagnosis.Healthy && g.Now() != lag.Draining {
			label = "Lag"
		}
		show(label, human.Count(backlog.Value, "record"), lagNote(g, backlog.Value, *impact.PeakLag))
	}
	if age := g.Age(); age.Known {
		impact.LagSeconds = new(age.Value.Round(time.Millisecond).Seconds())
		if value, note := ageWords(age.Value); g.Now() != lag.CaughtUp {
			show("Lag in time", value, note)
		}
	}
	if g.HasLog() {
		impact.Evictions = new(membership.EvictionCount(g.Evictions))
	}
	if skipped := clientlog.Occurrences(g.EventsOf(evidence.RecordSkipped)); skipped > 0 {
		show("Skipped", human.Count(skipped, "record"), "failed, and given up on")
	}
	if len(j.chains) == 0 || g.Incident == nil {
		return impact
	}
	if length := g.Incident.Duration(); length >= time.Second {
		impact.DurationSeconds = new(length.Seconds())
		show("Duration", human.Duration(length), durationNote(g))
	}
	rebalancing := g.RebalanceTime()
	if rebalancing > 0 {
		impact.RebalanceSeconds = new(rebalancing.Seconds())
	}
	switch lost := human.Duration(rebalancing) + " lost in rebalances"; {
	case len(g.Evictions) > 0 && rebalancing >= time.Second:
		show("Evictions", human.Number(*impact.Evictions), lost)
	case len(g.Evictions) > 0:
		show("Evictions", human.Number(*impact.Evictions), "")
	case g.RebalancesOften(g.Events) && rebalancing >= time.Second:
		show("Rebalances", human.Number(g.Rebalances()), lost)
	}
	for _, l := range slices.Concat(j.chains...) {
		impact.Duplicates, impact.Lost = cmp.Or(impact.Duplicates, l.Repeats.Pointer()), cmp.Or(impact.Lost, l.Lost.Pointer())
	}
	if impact.Duplicates != nil {
		show("Duplicates", human.Count(*impact.Duplicates, "record"), "handled once more than needed")
	}
	if impact.Lost != nil {
		show("Lost", human.Count(*impact.Lost, "record"), "never read")
	}
	return impact
}

func peakLag(g *episode.Episode) int64 {
	peak := g.TotalLag().Value
	for _, total := range g.TotalsIn(g.Window()) {
		peak = max(peak, total.Lag)
	}
	return peak
}

func lagNote(g *episode.Episode, backlog, peak int64) string {
	switch now := g.Now(); {
	case !g.LagAsOf().IsZero():
		return "as of " + human.Clock(g.LagAsOf()) + ", " + human.Duration(g.Span.To.Sub(g.LagAsOf())) + " before the evidence ends"
	case peak > backlog && (now == lag.Draining || now == lag.CaughtUp && g.Incident != nil && !g.Incident.Tentative):
		return "down from " + human.Number(peak)
	case now >= lag.Rising && len(g.Lag) > 1 && backlog > g.Lag[max(len(g.Lag)-4, 0)].Lag:
		return human.StillGrowing
	}
	return ""
}

func ageWords(age lag.Age) (value, note string) {
	switch {
	case age.AtLeast:
		return "over " + human.Duration(age.Duration), "age of the oldest uncommitted record"
	case age.Estimated:
		return "about " + human.Duration(age.Duration), "estimated from the produce rate"
	}
	return human.Duration(age.Duration), "age of the oldest uncommitted record"
}

func durationNote(g *episode.Episode) string {
	switch {
	case g.Incident.From.Sub(g.Span.From) < timespan.ClockSkew:
		return human.BeganEarlier
	case g.Incident.Status == diagnosis.Resolved:
		return "now over"
	}
	return "so far"
}
