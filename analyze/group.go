package analyze

import (
	"fmt"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/chain"
	"github.com/lagmortem/lagmortem/analyze/internal/charts"
	"github.com/lagmortem/lagmortem/analyze/internal/facts"
	"github.com/lagmortem/lagmortem/analyze/internal/rules"
	"github.com/lagmortem/lagmortem/analyze/internal/timeline"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// judgement is every rule's answer about one group.
type judgement struct {
	outcomes []rules.Outcome // in the order of rules.All
	chains   []chain.Chain
	risks    []chain.Link
	verdict  chain.Link
}

func judge(g *facts.Group) judgement {
	var j judgement
	var findings []chain.Link
	for i := range rules.All {
		outcome := rules.All[i].Judge(g)
		j.outcomes = append(j.outcomes, outcome)
		if outcome.Finding != nil {
			findings = append(findings, chain.Link{Finding: outcome.Finding, Rule: &rules.All[i]})
		}
	}
	j.chains, j.risks = chain.Join(g, findings)
	if rest := chain.Unexplained(g, j.chains); len(rest) > 0 {
		j.chains, j.risks = chain.Join(g, splitOff(g, findings, rest))
	}
	if len(j.chains) > 0 {
		j.verdict = j.chains[0][0]
	} else if calm := rules.Calm(g); calm != nil {
		j.verdict = chain.Link{Finding: calm, Rule: &rules.Rule{Explanation: rules.Healthy}, Role: diagnosis.Root}
	} else {
		j.verdict = chain.Link{Finding: rules.Doubt(g), Rule: &rules.Rule{Explanation: rules.Inconclusive}, Role: diagnosis.Root}
	}
	return j
}

// splitOff judges the general causes twice: on the partitions that a root accounts for, and on the rest.
func splitOff(g *facts.Group, findings []chain.Link, rest []*facts.Track) []chain.Link {
	inRest := map[*facts.Track]bool{}
	for _, track := range rest {
		inRest[track] = true
	}
	var split []chain.Link
	for _, link := range findings {
		if link.Rule.JudgeSome == nil {
			split = append(split, link)
			continue
		}
		for _, tracks := range [][]*facts.Track{g.TracksWhere(func(t *facts.Track) bool { return !inRest[t] }), rest} {
			if finding := link.Rule.JudgeSome(g, tracks).Finding; finding != nil {
				split = append(split, chain.Link{Finding: finding, Rule: link.Rule})
			}
		}
	}
	return split
}

func (j judgement) cause() diagnosis.Cause { return j.verdict.Rule.Cause }

// story is the verdict's chain, which is empty for healthy and inconclusive.
func (j judgement) story() chain.Chain {
	if len(j.chains) == 0 {
		return nil
	}
	return j.chains[0]
}

func examine(g *facts.Group) examined {
	j := judge(g)
	input := tuningInput(g, j)
	d := diagnosis.Group{
		Group: g.Name, Verdict: verdictOf(g, j), Impact: impactOf(g, j),
		Findings: findingsOf(j), Story: storyOf(j), RuledOut: ruledOutOf(j), Missing: missingOf(g, j), Notes: notesOf(g, j),
		Tuning: tuning.Advise(input), Capacity: tuning.Capacity(input),
	}
	d.Actions = actionsOf(j, &d)
	d.Partitions, d.Members, d.Processes, d.Hosts = positionsOf(g)
	d.Charts, d.Timeline = charts.Of(g, &d), timeline.Of(g, &d)
	return examined{facts: g, result: d, tuning: input}
}

func verdictOf(g *facts.Group, j judgement) diagnosis.Verdict {
	v := diagnosis.Verdict{
		Cause: j.cause(), Title: j.verdict.Rule.Title, Confidence: j.verdict.Confidence, Summary: summaryOf(j.verdict),
		Status: diagnosis.NoEpisode, Window: window(g.Span), Candidates: j.candidates(),
	}
	switch {
	case g.Episode != nil && (len(j.chains) > 0 || !g.Episode.Tentative):
		v.Status, v.Window = g.Episode.Status, window(g.Episode.Span)
	case len(j.chains) > 0:
		v.Status = diagnosis.Ongoing
	}
	return v
}

// summaryOf says what a finding leaves open only where nothing else settles it.
func summaryOf(link chain.Link) string {
	if link.Role == diagnosis.Root && link.Unknown != "" {
		return link.Summary + " " + link.Unknown
	}
	return link.Summary
}

func notesOf(g *facts.Group, j judgement) []string {
	notes := slices.Clone(g.Notes)
	if len(g.Evictions) > 0 || j.cause() == diagnosis.SlowProcessing {
		var assumed []string
		if n := g.Settings.PollRecords; n.Assumed() && g.Settings.Client != evidence.Librdkafka {
			assumed = append(assumed, fmt.Sprintf("max.poll.records=%d", n.Value))
		}
		if n := g.Settings.PollInterval; n.Assumed() {
			assumed = append(assumed, fmt.Sprintf("max.poll.interval.ms=%d", n.Value))
		}
		if len(assumed) > 0 {
			notes = append(notes, "No config was seen, so the client's defaults were assumed: "+human.List(assumed)+". --consumer-config gives the real values.")
		}
	}
	if g.Episode != nil && len(g.Episode.Earlier) > 0 {
		last := g.Episode.Earlier[len(g.Episode.Earlier)-1]
		notes = append(notes, fmt.Sprintf("This is the latest episode. The evidence holds %s, the last from %s to %s UTC; --since and --until pick one.",
			human.Count(len(g.Episode.Earlier), "earlier one"), last.From.UTC().Format(time.DateTime), last.To.UTC().Format(time.DateTime)))
	}
	if unknown := g.TracksWhere(func(t *facts.Track) bool { return !t.Last.Lag.Known }); len(unknown) > 0 && len(unknown) < len(g.Tracks) {
		notes = append(notes, "The total lag leaves out "+human.Count(len(unknown), "partition")+" whose lag is not known, as nothing was committed or no end offset was seen.")
	}
	if len(g.Abandoned) > 0 && j.cause() != diagnosis.Healthy {
		notes = append(notes, "The lag leaves out "+human.Count(len(g.Abandoned), "partition")+" of topics that no member reads.")
	}
	if slices.ContainsFunc(g.Threads, func(t *facts.Thread) bool { return t.Guessed }) {
		notes = append(notes, "No frame or log line shows which threads are the consumers', so they were picked by name.")
	}
	return notes
}
