package rules

import (
	"slices"

	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// scope is the part of the group that a place can touch. A place that names nothing is the whole group, as is a
// member or host whose partitions are not known: the evidence is the group's own, and could be any part's.
func (p *Place) scope(g *episode.Episode) causal.Scope {
	if len(p.Partitions) > 0 {
		return causal.Scope{Partitions: p.Partitions, Members: p.Members}
	}
	consumers := lists.Filter(g.Consumers, func(c *clientlog.Consumer) bool { return slices.Contains(p.Members, c.Name) })
	switch {
	case len(consumers) > 0:
		return causal.Scope{Partitions: lag.Partitions(everOwnedBy(g, consumers)), Members: p.Members}
	case len(p.Hosts) > 0 && len(g.Tracks) > 0:
		onHosts := g.TracksWhere(func(t *lag.Track) bool {
			return slices.ContainsFunc(p.Hosts, func(host string) bool { return mayBeOwnedOn(t, host) })
		})
		return causal.Scope{Partitions: lag.Partitions(onHosts)}
	}
	return causal.Scope{WholeGroup: true}
}

// everOwnedBy counts earlier owners too, as a member's fault often costs it its partitions.
func everOwnedBy(g *episode.Episode, consumers []*clientlog.Consumer) []*lag.Track {
	assigned := map[evidence.Partition]bool{}
	for _, consumer := range consumers {
		for _, e := range clientlog.OfKind(consumer.Events, evidence.Assigned, evidence.Revoked, evidence.Lost) {
			for _, partition := range e.Partitions {
				assigned[partition] = true
			}
		}
	}
	return g.TracksWhere(func(t *lag.Track) bool {
		return t.Owner.Consumer == nil || assigned[t.Partition] || slices.Contains(consumers, t.Owner.Consumer)
	})
}
