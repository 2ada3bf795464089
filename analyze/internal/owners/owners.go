// Package owners works out which member, process and host read each partition during an episode.
package owners

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/config"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/analyze/internal/subjects"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// Evidence is what owners are found in.
type Evidence struct {
	Set       *evidence.Set
	Offsets   *lag.Offsets
	Consumers []*clientlog.Consumer
	Threads   []*stacks.Thread
	Settings  config.Settings
	// Worsening is when the lag grew. Those who took over afterwards are not the owners that matter.
	Worsening timespan.Span
}

// Find returns each partition's owner. The notes say where one was inferred.
func Find(ev Evidence) (owners map[evidence.Partition]lag.Owner, notes []string) {
	f := finder{Evidence: ev, hosts: subjects.NewHostNames(ev.Set), byMember: map[string]*clientlog.Consumer{}}
	for _, consumer := range ev.Consumers {
		for _, member := range consumer.Members {
			f.byMember[member] = consumer
		}
	}
	owners = map[evidence.Partition]lag.Owner{}
	for _, s := range ev.Offsets.Series {
		owners[s.Partition] = f.seenOwner(s)
	}
	if ev.Settings.Protocol == evidence.ProtocolZooKeeper && len(owners) > 0 {
		return f.inZooKeeper(owners)
	}
	return owners, nil
}

type finder struct {
	Evidence
	hosts    subjects.HostNames
	byMember map[string]*clientlog.Consumer
}

func (f finder) seenOwner(s *lag.Series) lag.Owner {
	var owner lag.Owner
	until := f.Worsening.Widen(0, timespan.ClockSkew).To
	for i, point := range s.Owned {
		// The tool cuts the thread's number off an id that ZooKeeper gives whole.
		cut := point.Row.Member() != "" && strings.HasPrefix(owner.Member, point.Row.Member()+"-")
		completes := strings.HasPrefix(point.Row.Member(), owner.Member+"-")
		applies := i == 0 || completes || timespan.NotAfter(point.At, until)
		if applies && !cut {
			owner = f.ownerOf(point.Row)
		}
	}
	return owner
}

func (f finder) ownerOf(row *evidence.Row) lag.Owner {
	owner := lag.Owner{
		Member: cmp.Or(row.Member(), row.ClientID()), Name: cmp.Or(row.ClientID(), row.Member()),
		Host: f.hosts.Name(row.Address()), Consumer: f.byMember[row.Member()],
	}
	if c := owner.Consumer; c != nil {
		owner.Name, owner.Host = c.Name, cmp.Or(c.Host, owner.Host)
		if i := slices.IndexFunc(f.Threads, func(t *stacks.Thread) bool { return t.Consumer == c && t.PID != 0 }); i >= 0 {
			owner.Process = strings.TrimSuffix(fmt.Sprintf("pid %d on %s", f.Threads[i].PID, owner.Host), " on ")
		}
	}
	return owner
}
