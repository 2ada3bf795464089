package analyze

import (
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/chain"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/rules"
	"github.com/lagmortem/lagmortem/internal/clients"
)

// judgement is every rule's answer about one group.
type judgement struct {
	profile  clients.Profile
	outcomes []rules.Outcome // in the order of rules.All
	chains   []chain.Chain
	risks    []chain.Link
	verdict  chain.Link
}

func judge(g *episode.Episode) judgement {
	j := judgement{profile: g.Settings.Profile}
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
func splitOff(g *episode.Episode, findings []chain.Link, rest []*lag.Track) []chain.Link {
	inRest := map[*lag.Track]bool{}
	for _, track := range rest {
		inRest[track] = true
	}
	var split []chain.Link
	for _, link := range findings {
		if link.Rule.JudgeSome == nil {
			split = append(split, link)
			continue
		}
		for _, tracks := range [][]*lag.Track{g.TracksWhere(func(t *lag.Track) bool { return !inRest[t] }), rest} {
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

// open returns the rules that could not tell, with what they lack.
func (j judgement) open() (open []rules.Rule, needs [][]rules.Need) {
	for i, outcome := range j.outcomes {
		applies := rules.All[i].Applies == nil || rules.All[i].Applies(j.profile)
		if applies && outcome.Finding == nil && outcome.Against == "" {
			open, needs = append(open, rules.All[i]), append(needs, outcome.Needs)
		}
	}
	return open, needs
}

// candidates are the open causes that a general verdict may stand for.
func (j judgement) candidates() []diagnosis.Cause {
	if len(j.chains) == 0 || j.verdict.Settled {
		return nil
	}
	candidates := slices.Clone(j.verdict.Candidates)
	open, _ := j.open()
	for _, rule := range open {
		if rules.GivesWay(rule.Cause, j.cause()) {
			candidates = append(candidates, rule.Cause)
		}
	}
	return candidates
}
