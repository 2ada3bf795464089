package analyze

import (
	"slices"

	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/membership"
)

// A general finding covers every partition that lags, so a fault on some of them would hide one on the others.

// unaccountedFor returns the lagging partitions of members that no exact root touches. Once members
// leave or change, any fault reaches all who could take over its topics.
func unaccountedFor(g *episode.Episode, chains [][]link) []*lag.Track {
	if len(chains) == 0 || slices.ContainsFunc(g.EpisodeMemberSamples(), membership.Sample.Empty) {
		return nil
	}
	members, topics := map[string]bool{"": true}, map[string]bool{}
	for _, chain := range chains {
		if len(chain[0].Partitions) == 0 || chain[0].Rule.DetectOn != nil {
			return nil
		}
		for _, partition := range chain[0].Partitions {
			topics[partition.Topic] = true
			if track := g.Track(partition); track != nil {
				members[track.Owner.Member] = true
			}
		}
	}
	membersChange := len(g.Evictions) > 0 || g.Rejoins() > 0
	if membersChange {
		for _, track := range g.TracksWhere(func(t *lag.Track) bool { return topics[t.Topic] }) {
			members[track.Owner.Member] = true
		}
	}
	return lists.Filter(g.Lagging, func(t *lag.Track) bool { return !members[t.Owner.Member] })
}

// judgedApart finds each general cause twice: on some partitions, and on all the others.
func judgedApart(g *episode.Episode, findings []link, some []*lag.Track) []link {
	apart := map[*lag.Track]bool{}
	for _, track := range some {
		apart[track] = true
	}
	others := g.TracksWhere(func(t *lag.Track) bool { return !apart[t] })
	var split []link
	for _, l := range findings {
		if l.Rule.DetectOn == nil {
			split = append(split, l)
			continue
		}
		for _, tracks := range [][]*lag.Track{others, some} {
			split = append(split, linksOf(g, l.Rule, l.Rule.DetectOn(g, tracks).Findings...)...)
		}
	}
	return split
}
