package episode

import (
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/subjects"
	"github.com/lagmortem/lagmortem/internal/parallel"
)

// Peer is another group whose offsets were read. What it shares with this one lies on the brokers' side.
type Peer struct {
	Name string
	*lag.Trends
}

// Peers lists the other groups, by name.
func (g *Episode) Peers() []Peer {
	return lists.Filter(g.watched(), func(p Peer) bool { return p.Name != g.Name })
}

func readPeers(shares map[string]subjects.Share) []Peer {
	return parallel.Map(lists.SortedKeys(shares), func(name string) Peer {
		return Peer{name, readHistory(shares[name](), nil).Trends}
	})
}
