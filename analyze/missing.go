package analyze

import (
	"cmp"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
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
		if !need.Wanted(g) {
			return
		}
		what := need.Evidence(g)
		at := slices.IndexFunc(missing, func(m diagnosis.Missing) bool { return m.Evidence == what })
		if at < 0 {
			at, missing = len(missing), append(missing, diagnosis.Missing{Evidence: what, Command: need.Command(g)})
		}
		if weights[what] += weight; cause != "" {
			missing[at].Causes = append(missing[at].Causes, cause)
		}
	}
	if j.cause() == diagnosis.Inconclusive {
		for i, need := range rules.FirstNeeds {
			add(need, "", forVerdict*(len(rules.FirstNeeds)-i))
		}
	}
	for _, a := range lists.Filter(j.answers, func(a answer) bool { return a.rule == j.verdict.Rule }) {
		for _, need := range a.Needs {
			add(need, a.rule.Cause, forVerdict)
		}
	}
	for _, a := range j.open() {
		for _, need := range a.Needs {
			if weight := weightOf(j, a.rule, need); weight > 0 {
				add(need, a.rule.Cause, weight)
			}
		}
	}
	slices.SortStableFunc(missing, func(a, b diagnosis.Missing) int { return cmp.Compare(weights[b.Evidence], weights[a.Evidence]) })
	return missing
}

// Each weight outdoes the sum of the lesser ones that a piece of evidence can gather.
const forVerdict, forCandidate, forRemoteCause = 100, 10, 1

// weightOf says how much it would help to settle a rule that could not tell.
func weightOf(j judgement, rule *rules.Rule, need rules.Need) int {
	noVerdict := len(j.chains) == 0
	switch {
	case j.verdict.Settled:
	case slices.Contains(rule.GivesWayToIn(j.profile), j.cause()):
		return 2 * forCandidate
	case !noVerdict && rules.GivesWayIn(j.profile, rule.Cause, j.cause()):
		return forCandidate
	case rule.CanExplain(j.verdict.Rule), noVerdict && !need.Specific:
		return forRemoteCause
	}
	return 0
}
