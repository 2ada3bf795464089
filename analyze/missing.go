package analyze

import (
	"cmp"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/rules"
)

// missingOf lists the evidence that would settle open causes, starting with
// what bears on the verdict itself.
func missingOf(g *episode.Episode, j judgement) []diagnosis.Missing {
	if j.cause() == diagnosis.Healthy {
		return nil
	}
	var missing []diagnosis.Missing
	weights := map[string]int{}
	add := func(need rules.Need, cause diagnosis.Cause, weight int) {
		if need.Met(g) {
			return
		}
		at := slices.IndexFunc(missing, func(m diagnosis.Missing) bool { return m.Evidence == need.Evidence })
		if at < 0 {
			at, missing = len(missing), append(missing, diagnosis.Missing{Evidence: need.Evidence, Command: need.Command(g)})
		}
		if weights[need.Evidence] += weight; cause != "" {
			missing[at].Causes = append(missing[at].Causes, cause)
		}
	}
	const forVerdict, forCandidate = 100, 10
	if j.cause() == diagnosis.Inconclusive {
		for i, need := range rules.FirstNeeds {
			add(need, "", forVerdict*(len(rules.FirstNeeds)-i))
		}
	}
	for i, outcome := range j.outcomes {
		for _, need := range outcome.Needs {
			if outcome.Finding != nil && outcome.Finding == j.verdict.Finding {
				add(need, rules.All[i].Cause, forVerdict)
			}
		}
	}
	open, needs := j.open()
	for i, rule := range open {
		for _, need := range needs[i] {
			switch {
			case slices.Contains(rule.GivesWayTo, j.cause()):
				add(need, rule.Cause, 2*forCandidate)
			case len(j.chains) > 0 && rules.GivesWay(rule.Cause, j.cause()):
				add(need, rule.Cause, forCandidate)
			case slices.Contains(rule.Explains, j.cause()), len(j.chains) == 0 && !need.Specific:
				add(need, rule.Cause, 1)
			}
		}
	}
	slices.SortStableFunc(missing, func(a, b diagnosis.Missing) int { return cmp.Compare(weights[b.Evidence], weights[a.Evidence]) })
	return missing
}
