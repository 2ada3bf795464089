package causal

import (
	"cmp"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
)

// Explanation is every finding in its role.
type Explanation struct {
	// Chains has one for each separate fault. The first is the verdict's.
	Chains []Chain
	// Risks are true, and no part of this trouble.
	Risks []*Finding
}

// Explain joins findings into chains, and puts the one behind most of the lag first.
// Of two findings that the evidence can't rank, the one that is given first leads.
func Explain(findings []*Finding, lagWithin func(Scope) int64) Explanation {
	var e Explanation
	chains, left := growChains(findings)
	slices.SortStableFunc(chains, gravestFirst)
	for _, chain := range chains {
		e.addChain(chain)
	}
	slices.SortStableFunc(e.Chains, func(a, b Chain) int {
		return cmp.Compare(b.lag(lagWithin), a.lag(lagWithin))
	})
	for _, finding := range left {
		e.addBystander(finding)
	}
	return e
}

// gravestFirst keeps the order in which chains were grown, which is that of their onsets, among equal harms.
func gravestFirst(a, b Chain) int {
	if a.harm() != NoHarm || b.harm() != NoHarm || a[0].proved() != b[0].proved() {
		return cmp.Compare(b.harm(), a.harm())
	}
	// With no sight of the trouble, the sign that lasted is a better guess than a stray one.
	return cmp.Compare(b[0].watched(), a[0].watched())
}

// addChain makes a chain a fault of its own only if it does harm that lies apart from the graver ones'.
func (e *Explanation) addChain(chain Chain) {
	root := chain[0].Finding
	if len(e.Chains) == 0 && !root.Scope.isEmpty() {
		e.Chains = []Chain{chain}
		return
	}
	host := slices.IndexFunc(e.Chains, func(graver Chain) bool { return graver[0].Scope.coversMostOf(root.Scope) })
	touchesGraver := slices.ContainsFunc(e.Chains, func(graver Chain) bool { return graver[0].Scope.Meets(root.Scope) })
	switch {
	case chain.harm() == NoHarm, chain.harm() == MemberStops && touchesGraver:
		for _, link := range chain {
			e.addBystander(link.Finding)
		}
	case host < 0:
		e.Chains = append(e.Chains, chain)
	default:
		chain[0].Role = diagnosis.Contributing
		e.Chains[host] = append(e.Chains[host], chain...)
	}
}

// ledBefore reports whether the chain's root was there before a finding can have been.
func (c Chain) ledBefore(f *Finding) bool { return c[0].precedes(f.Timing) }

// addBystander places a finding that is neither a root nor explained by one.
func (e *Explanation) addBystander(f *Finding) {
	for i, chain := range e.Chains {
		if role := chain.roleOf(f); role != diagnosis.Risk {
			e.Chains[i] = append(chain, Link{f, role})
			return
		}
	}
	e.Risks = append(e.Risks, f)
}

func (c Chain) roleOf(f *Finding) diagnosis.Role {
	switch {
	case f.Nature == Latent || !c[0].Scope.Meets(f.Scope):
		return diagnosis.Risk
	case f.Nature == Trigger && !c.contains(func(link *Finding) bool { return link.Harm > NoHarm && !link.precedes(f.Timing) }):
		return diagnosis.Risk
	case f.Nature == Trigger:
		return diagnosis.Trigger
	case f.has(Contradicts) && f.Nature == General:
		return diagnosis.Symptom // it did happen, and is not the trouble's root
	case f.has(Contradicts) || c.ledBefore(f):
		return diagnosis.Risk
	case f.Nature == Circumstance || c.contains(f.explains):
		return diagnosis.Contributing
	case f.proved() && f.setOff(c[0].Finding):
		return diagnosis.Trigger // it is over, and the trouble that it began sustains itself
	}
	return diagnosis.Risk
}

// lag is what a chain that shows lag accounts for: that within the first link that names partitions.
func (c Chain) lag(within func(Scope) int64) int64 {
	if c.harm() < FallsBehind {
		return 0
	}
	for _, link := range c {
		if len(link.Scope.Partitions) > 0 {
			return within(link.Scope)
		}
	}
	return within(Scope{WholeGroup: true})
}
