package analyze

import (
	"cmp"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/rules"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// link is a finding with the rule that found it, and what the reasoning made of it.
type link struct {
	*rules.Finding
	Rule       *rules.Rule
	Role       diagnosis.Role
	Confidence diagnosis.Confidence
	abstract   *causal.Finding
}

func (l link) remedy() tuning.Remedy { return *cmp.Or(l.Remedy, &l.Rule.Remedy) }

// isGeneral reports whether the finding leaves the reason for the trouble open.
func (l link) isGeneral() bool { return l.abstract.Nature == causal.General }

// answer is what one rule said.
type answer struct {
	rule *rules.Rule
	rules.Result
}

// judgement is every rule's answer about one group, and the role of each finding.
type judgement struct {
	profile     clients.Profile
	answers     []answer
	chains      [][]link // one for each separate fault, led by its root; the verdict's is the first
	risks       []link
	verdict     link
	unexplained []diagnosis.Unexplained
}

func judge(g *episode.Episode) judgement {
	j := judgement{profile: g.Settings.Profile, answers: make([]answer, 0, len(rules.All()))}
	var findings []link
	for _, rule := range rules.All() {
		result := rule.Detect(g)
		j.answers = append(j.answers, answer{rule, result})
		findings = append(findings, linksOf(g, rule, result.Findings...)...)
	}
	healthy := rules.Calm(g)
	if healthy != nil {
		for _, finding := range findings {
			finding.abstract.Nature = causal.Latent // the offsets show that none has done harm
		}
	}
	j.chains, j.risks = explain(g, findings)
	if rest := unaccountedFor(g, j.chains); len(rest) > 0 {
		j.chains, j.risks = explain(g, judgedApart(g, findings, rest))
	}
	var told []*rules.Finding
	for _, l := range append(slices.Concat(j.chains...), j.risks...) {
		told = append(told, l.Finding)
	}
	j.unexplained = rules.Unexplained(g, told)
	switch {
	case len(j.chains) > 0:
		j.verdict = j.chains[0][0]
	case healthy != nil:
		j.verdict = linksOf(g, rules.Healthy, healthy)[0]
	default:
		j.verdict = linksOf(g, rules.Inconclusive, rules.NoVerdict(g, len(j.risks)+len(j.unexplained) > 0))[0]
	}
	j.verdict.ShowHosts(g)
	if j.verdict.isGeneral() {
		j.verdict.ShowFrame(g)
	}
	return j
}

func linksOf(g *episode.Episode, rule *rules.Rule, findings ...*rules.Finding) []link {
	var links []link
	for _, finding := range findings {
		abstract := rule.Abstract(g, finding)
		links = append(links, link{finding, rule, diagnosis.Root, abstract.Confidence(), abstract})
	}
	return links
}

// explain gives each finding its role. Of a cause that was found several times, only separate faults are told again.
func explain(g *episode.Episode, findings []link) (chains [][]link, risks []link) {
	byAbstract := map[*causal.Finding]link{}
	var abstracts []*causal.Finding
	for _, finding := range findings {
		byAbstract[finding.abstract], abstracts = finding, append(abstracts, finding.abstract)
	}
	told := map[*rules.Rule]bool{}
	add := func(links []link, abstract *causal.Finding, role diagnosis.Role) []link {
		l := byAbstract[abstract]
		if told[l.Rule] && role != diagnosis.Root && role != diagnosis.Symptom {
			return links
		}
		l.Role, told[l.Rule] = role, true
		return append(links, l)
	}
	explained := causal.Explain(abstracts, func(scope causal.Scope) int64 { return peakLagWithin(g, scope) })
	for _, chain := range explained.Chains {
		var links []link
		for _, each := range chain {
			links = add(links, each.Finding, each.Role)
		}
		chains = append(chains, links)
	}
	for _, risk := range explained.Risks {
		risks = add(risks, risk, diagnosis.Risk)
	}
	return chains, risks
}

func peakLagWithin(g *episode.Episode, scope causal.Scope) int64 {
	var total int64
	for _, track := range g.Tracks {
		if scope.Meets(causal.Scope{Partitions: []evidence.Partition{track.Partition}}) {
			total += track.PeakLag(g.Window())
		}
	}
	return total
}

func (j judgement) cause() diagnosis.Cause { return j.verdict.Rule.Cause }

// story is the verdict's chain, which is empty for healthy and inconclusive.
func (j judgement) story() []link {
	if len(j.chains) == 0 {
		return nil
	}
	return j.chains[0]
}

// remedy is the verdict's, and must not say that no setting needs to change while a risk asks for one.
func (j judgement) remedy() tuning.Remedy {
	remedy := j.verdict.remedy()
	others := append(slices.Concat(j.chains...), j.risks...)
	asks := func(l link) bool { return l.Role != diagnosis.Symptom && l.remedy().Change == tuning.SizeBatch }
	if remedy.Why != "" && slices.ContainsFunc(others, asks) {
		remedy.Why = "A smaller batch guards against evictions, and would change nothing else here."
	}
	return remedy
}

// open returns the answers of the rules that could not tell.
func (j judgement) open() []answer {
	return lists.Filter(j.answers, func(a answer) bool {
		applies := a.rule.Applies == nil || a.rule.Applies(j.profile)
		return applies && len(a.Findings) == 0 && a.Against == ""
	})
}

// candidates are the open causes that the verdict may stand for.
func (j judgement) candidates() []diagnosis.Cause {
	if sharpened := j.verdict.Rule.Nature == causal.General && !j.verdict.isGeneral(); sharpened || j.verdict.Settled || len(j.chains) == 0 {
		return nil
	}
	var candidates []diagnosis.Cause
	for _, a := range j.open() {
		// Behind an exact verdict, only the nearest causes are worth a thought.
		near := j.verdict.isGeneral() || slices.Contains(a.rule.GivesWayTo, j.cause())
		if near && rules.GivesWayIn(j.profile, a.rule.Cause, j.cause()) && !slices.Contains(candidates, a.rule.Cause) {
			candidates = append(candidates, a.rule.Cause)
		}
	}
	return candidates
}
