package episode

import (
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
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

func readPeers(shares map[string]*evidence.Set) []Peer {
	var peers []Peer
	for _, name := range lists.SortedKeys(shares) {
		peers = append(peers, Peer{name, readHistory(shares[name], nil).Trends})
	}
	return peers
}
