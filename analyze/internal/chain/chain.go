// Package chain joins a group's findings into stories of cause and effect, and
// puts the one behind most of the lag first.
package chain

import (
	"cmp"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/membership"
	"github.com/lagmortem/lagmortem/analyze/internal/rules"
	"github.com/lagmortem/lagmortem/analyze/internal/subjects"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Link is a finding in its place in a chain.
type Link struct {
	*rules.Finding
	Rule *rules.Rule
	Role diagnosis.Role
}

// Chain is one story. Its first link is its root, and symptoms follow their causes.
type Chain []Link

// Join builds chains from the findings, which come in the rules' order. The
// findings that belong to no chain are returned apart, as risks.
func Join(g *episode.Episode, findings []Link) (chains []Chain, loose []Link) {
	// A guess does not lead where something firmer can.
	findings = slices.Clone(findings)
	slices.SortStableFunc(findings, func(a, b Link) int { return cmp.Compare(guessed(a), guessed(b)) })
	placed := map[*rules.Finding]bool{}
	for _, link := range findings {
		if !placed[link.Finding] && canLead(link) && !hasCause(link, findings) {
			chains = place(chains, grow(link, findings, placed))
		}
	}
	for _, link := range findings { // what is left could only explain each other
		if !placed[link.Finding] && canLead(link) {
			chains = place(chains, grow(link, findings, placed))
		}
	}
	slices.SortStableFunc(chains, func(a, b Chain) int { return cmp.Compare(b.lag(g), a.lag(g)) })
	for _, link := range findings {
		if placed[link.Finding] {
			continue
		}
		at := slices.IndexFunc(chains, func(c Chain) bool { return overlap(c[0], link) })
		if link.Role = link.Finding.Role; at < 0 || link.Role == diagnosis.Risk {
			link.Role = diagnosis.Risk
			loose = append(loose, link)
		} else {
			chains[at] = append(chains[at], link)
		}
	}
	return chains, loose
}

func guessed(link Link) int {
	if link.Confidence == diagnosis.Possible {
		return 1
	}
	return 0
}

func canLead(link Link) bool { return link.Finding.Role == "" }

func hasCause(link Link, findings []Link) bool {
	return slices.ContainsFunc(findings, func(other Link) bool { return canLead(other) && explains(other, link) })
}

// grow gathers everything that follows from a root.
func grow(root Link, findings []Link, placed map[*rules.Finding]bool) Chain {
	root.Role, placed[root.Finding] = diagnosis.Root, true
	chain := Chain{root}
	for i := 0; i < len(chain); i++ {
		for _, link := range findings {
			if !placed[link.Finding] && (canLead(link) || link.Finding.Role == diagnosis.Symptom) && explains(chain[i], link) {
				link.Role, placed[link.Finding] = diagnosis.Symptom, true
				chain = append(chain, link)
			}
		}
	}
	slices.SortStableFunc(chain[1:], func(a, b Link) int { return cmp.Compare(depth(a, chain), depth(b, chain)) })
	return chain
}

// depth counts a link's causes within its chain, which orders symptoms from first to last.
func depth(link Link, chain Chain) int {
	return len(lists.Filter(chain, func(other Link) bool { return slices.Contains(other.Rule.Explains, link.Rule.Cause) }))
}

// place adds a chain as a story of its own, unless it is about the same
// partitions or members as one that is there: then it only adds to that.
func place(chains []Chain, chain Chain) []Chain {
	for i, existing := range chains {
		if within(chain[0], existing) {
			chain[0].Role = diagnosis.Contributing
			chains[i] = append(existing, chain...)
			return chains
		}
	}
	return append(chains, chain)
}

func within(link Link, chain Chain) bool {
	root := chain[0]
	if len(link.Partitions) == 0 || len(root.Partitions) == 0 {
		return overlap(root, link)
	}
	covers := func(other Link) bool { return 2*shared(other.Partitions, link.Partitions) > len(link.Partitions) }
	// Members that inherit the partitions of evicted ones fall behind for that reason, whatever else they show.
	inherited := func(other Link) bool { return other.Rule.Cause == diagnosis.PollTimeout && covers(other) }
	return covers(root) || link.Rule.Cause == diagnosis.FetchStarved && slices.ContainsFunc(chain, inherited)
}

func explains(cause, effect Link) bool {
	if cause.Finding == effect.Finding || !overlap(cause, effect) {
		return false
	}
	if slices.Contains(cause.Finding.Explains, effect.Rule.Cause) {
		return true
	}
	if !slices.Contains(cause.Rule.Explains, effect.Rule.Cause) || slices.Contains(effect.Finding.Explains, cause.Rule.Cause) {
		return false
	}
	// A guess may sharpen a general finding, and never overrules an exact one.
	return guessed(cause) <= guessed(effect) || isGeneral(effect.Rule.Cause) || rules.GivesWay(cause.Rule.Cause, effect.Rule.Cause)
}

func isGeneral(cause diagnosis.Cause) bool {
	return cause == diagnosis.Stalled || cause == diagnosis.NoConsumers || cause == diagnosis.UnderProvisioned
}

// overlap compares places by the finest detail that both give. A finding without a place may be anywhere.
func overlap(a, b Link) bool {
	switch {
	case len(a.Partitions) > 0 && len(b.Partitions) > 0:
		return shared(a.Partitions, b.Partitions) > 0
	case len(a.Hosts) > 0 && len(b.Hosts) > 0:
		return slices.ContainsFunc(a.Hosts, func(host string) bool { return subjects.MayBeAmong(host, b.Hosts) })
	}
	return true
}

// shared counts the partitions that two sorted lists have in common.
func shared(a, b []evidence.Partition) int {
	return len(lists.Filter(a, func(p evidence.Partition) bool {
		_, found := slices.BinarySearchFunc(b, p, evidence.Partition.Compare)
		return found
	}))
}

// lag is the backlog that a chain accounts for: that of the first link that names partitions.
func (c Chain) lag(g *episode.Episode) int64 {
	tracks := g.Tracks
	if i := slices.IndexFunc(c, func(link Link) bool { return len(link.Partitions) > 0 }); i >= 0 {
		tracks = lists.Filter(tracks, func(t *lag.Track) bool { return shared([]evidence.Partition{t.Partition}, c[i].Partitions) > 0 })
	}
	var backlog int64
	for _, track := range tracks {
		backlog += track.PeakLag(g.Window())
	}
	return backlog
}

// Unexplained returns the lagging partitions that lie apart from every root:
// other members own them. Once members leave or change, any fault reaches them all.
func Unexplained(g *episode.Episode, chains []Chain) []*lag.Track {
	if len(chains) == 0 || len(g.Evictions) > 0 || g.Rejoins() > 0 || slices.ContainsFunc(g.EpisodeMemberSamples(), membership.Sample.Empty) {
		return nil
	}
	affected := map[string]bool{"": true}
	for _, chain := range chains {
		if len(chain[0].Partitions) == 0 || chain[0].Rule.JudgeSome != nil {
			return nil
		}
		for _, partition := range chain[0].Partitions {
			if track := g.Track(partition); track != nil {
				affected[track.Owner.Member] = true
			}
		}
	}
	return lists.Filter(g.Lagging, func(t *lag.Track) bool { return !affected[t.Owner.Member] })
}
