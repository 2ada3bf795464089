package analyze

import (
	"cmp"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/charts"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/timeline"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/past"
)

func examine(g *episode.Episode) examined {
	j := judge(g)
	input := tuningInput(g, j)
	d := diagnosis.Group{
		Group: g.Name, Verdict: verdictOf(g, j), Impact: impactOf(g, j),
		Findings: findingsOf(j), Story: storyOf(j), RuledOut: ruledOutOf(j), Missing: missingOf(g, j), Notes: notesOf(g, j),
		Tuning: tuning.Advise(input), Capacity: tuning.Capacity(input),
	}
	d.Unexplained = j.unexplained
	d.Actions = actionsOf(g, j, &d)
	d.Partitions, d.Members, d.Processes, d.Hosts = positionsOf(g)
	d.Charts, d.Timeline = charts.Of(g, &d, chartsOf(j)), timeline.Of(g, momentsOf(j))
	if d.Verdict.Status == diagnosis.Resolved && len(j.chains) > 0 {
		past.Retell(&d)
	}
	return examined{episode: g, result: d, tuning: input, leftover: g.Leftover, lag: g.TotalLag().Value}
}

func verdictOf(g *episode.Episode, j judgement) diagnosis.Verdict {
	v := diagnosis.Verdict{
		Cause: j.cause(), Title: cmp.Or(j.verdict.Title, j.verdict.Rule.Title), Confidence: j.verdict.Confidence, Summary: summaryOf(j.verdict),
		Status: diagnosis.NoEpisode, Window: window(cmp.Or(g.Span, g.Pods.KillSpan())), Candidates: j.candidates(),
	}
	for _, supposed := range g.Supposed {
		if len(j.chains) > 0 && j.verdict.RestsOn(supposed.Files) {
			v.Summary += " " + supposed.Text
		}
	}
	switch {
	case g.Incident != nil && (len(j.chains) > 0 || !g.Incident.Tentative):
		v.Status, v.Window = g.Incident.Status, window(g.Incident.Span)
	case len(j.chains) > 0:
		v.Status = diagnosis.Ongoing
	}
	return v
}

// summaryOf says what a finding leaves open only where nothing else settles it.
func summaryOf(l link) string {
	if l.Role == diagnosis.Root && l.Unknown != "" {
		return l.Summary + " " + l.Unknown
	}
	return l.Summary
}

func chartsOf(j judgement) []charts.ID {
	var wanted []charts.ID
	for _, l := range slices.Concat(j.chains...) {
		for _, id := range l.Rule.Charts {
			if l.Role == diagnosis.Root || !id.OfRootsOnly() {
				wanted = append(wanted, id)
			}
		}
	}
	return wanted
}

func momentsOf(j judgement) []diagnosis.Moment {
	var moments []diagnosis.Moment
	for _, l := range slices.Concat(j.chains...) {
		moments = append(moments, l.Moments...)
	}
	return moments
}
