package causal

import (
	"cmp"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
)

// Link is a finding in its place in a chain.
type Link struct {
	*Finding
	Role diagnosis.Role
}

// Chain is the story of one fault. Its first link is its root, and symptoms follow their causes.
type Chain []Link

// growChains gives each finding that nothing explains a chain, and each symptom to the first root that explains it.
func growChains(findings []*Finding) (chains []Chain, left []*Finding) {
	left = slices.Clone(findings)
	for {
		root := nextRoot(left)
		if root == nil {
			return chains, left
		}
		var chain Chain
		chain, left = grow(root, left)
		chains = append(chains, chain)
	}
}

// nextRoot narrows the candidates by one preference after another. What is still tied goes by the order given.
func nextRoot(findings []*Finding) *Finding {
	leaders := lists.Filter(findings, (*Finding).canLead)
	roots := prefer(leaders, func(f *Finding) bool {
		return !slices.ContainsFunc(leaders, func(other *Finding) bool { return other.explains(f) && !f.explains(other) })
	})
	proved := prefer(roots, (*Finding).proved)
	earliest := prefer(proved, func(f *Finding) bool {
		return !slices.ContainsFunc(proved, func(other *Finding) bool { return other.precedes(f.Timing) })
	})
	if len(earliest) == 0 {
		return nil
	}
	return earliest[0]
}

// grow gathers everything that follows from a root.
func grow(root *Finding, findings []*Finding) (chain Chain, left []*Finding) {
	chain = Chain{{root, diagnosis.Root}}
	left = lists.Filter(findings, func(f *Finding) bool { return f != root })
	for i := 0; i < len(chain); i++ {
		cause := chain[i]
		left = slices.DeleteFunc(left, func(f *Finding) bool {
			follows := cause.canLead() && (f.Nature == Exact || f.Nature == General) && cause.explains(f)
			if follows {
				chain = append(chain, Link{f, diagnosis.Symptom})
			}
			return follows
		})
	}
	depths := map[*Finding]int{}
	for _, link := range chain {
		for _, other := range chain {
			if other.Finding != link.Finding && other.bringsAny(link.Shows) {
				depths[link.Finding]++
			}
		}
	}
	slices.SortStableFunc(chain[1:], func(a, b Link) int { return cmp.Compare(depths[a.Finding], depths[b.Finding]) })
	return chain, left
}

// harm is the worst that any link shows. A guess at a fault shows none by itself.
func (c Chain) harm() Harm {
	worst := NoHarm
	for _, link := range c {
		if link.proved() || link.Nature == General {
			worst = max(worst, link.Harm)
		}
	}
	return worst
}

func (c Chain) contains(test func(*Finding) bool) bool {
	return slices.ContainsFunc(c, func(link Link) bool { return test(link.Finding) })
}

// prefer keeps the findings that pass, or all if none does.
func prefer(findings []*Finding, test func(*Finding) bool) []*Finding {
	if passed := lists.Filter(findings, test); len(passed) > 0 {
		return passed
	}
	return findings
}
