package facts

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Owner is who reads a partition. Any part may be unknown.
type Owner struct {
	Member   string // in a ZooKeeper group, the thread's id
	Name     string // the member, for people
	Process  string
	Host     string
	Consumer *Consumer // its side in the logs
}

func (g *Group) findOwners() {
	byMember := map[string]*Consumer{}
	for _, consumer := range g.Consumers {
		for _, member := range consumer.Members {
			byMember[member] = consumer
		}
	}
	until := g.Worsening().Widen(0, ClockSkew).To
	for _, track := range g.Tracks {
		for i, point := range track.owners {
			// The tool cuts the thread's number off an id that ZooKeeper gives whole.
			cut := point.Row.Member != "" && strings.HasPrefix(track.Owner.Member, point.Row.Member+"-")
			completes := strings.HasPrefix(point.Row.Member, track.Owner.Member+"-")
			if !cut && (i == 0 || completes || notAfter(point.At, until)) {
				track.Owner = g.ownerOf(point.Row, byMember)
			}
		}
	}
	g.findZooKeeperOwners()
}

func (g *Group) ownerOf(row *evidence.Offsets, byMember map[string]*Consumer) Owner {
	owner := Owner{
		Member: cmp.Or(row.Member, row.ClientID), Name: cmp.Or(row.ClientID, row.Member),
		Host: g.hosts.name(row.Address), Consumer: byMember[row.Member],
	}
	if c := owner.Consumer; c != nil {
		owner.Name, owner.Host = c.Name, cmp.Or(c.Host, owner.Host)
		if i := slices.IndexFunc(g.Threads, func(t *Thread) bool { return t.Consumer == c && t.PID != 0 }); i >= 0 {
			owner.Process = strings.TrimSuffix(fmt.Sprintf("pid %d on %s", g.Threads[i].PID, owner.Host), " on ")
		}
	}
	return owner
}
