package rules

import (
	"cmp"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/membership"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Place says where a fault is.
type Place struct {
	Partitions                         []evidence.Partition
	Members, Processes, Hosts, Threads []string
	Brokers                            []int32
	Frame                              string
	WaitsOn                            evidence.Dependency

	caller string             // of Frame, where that only wraps a library
	events []*clientlog.Event // those that the finding accounts for
}

func (p *Place) addPartitions(partitions ...evidence.Partition) {
	p.Partitions = append(p.Partitions, lists.Filter(partitions, func(p evidence.Partition) bool { return p.Topic != "" })...)
	slices.SortFunc(p.Partitions, evidence.Partition.Compare)
	p.Partitions = slices.Compact(p.Partitions)
}

func (p *Place) addBroker(id evidence.Maybe[int32]) {
	if at, listed := slices.BinarySearch(p.Brokers, id.Value); id.Known && !listed {
		p.Brokers = slices.Insert(p.Brokers, at, id.Value)
	}
}

func merged(names []string, more ...string) []string {
	return lists.Distinct(append(names, more...), func(name string) string { return name })
}

// addTracks adds partitions with their owners.
func (p *Place) addTracks(tracks []*lag.Track) {
	p.addPartitions(lag.Partitions(tracks)...)
	p.Members = merged(p.Members, lists.Distinct(tracks, func(t *lag.Track) string { return t.Owner.Name })...)
	p.Processes = merged(p.Processes, lists.Distinct(tracks, func(t *lag.Track) string { return t.Owner.Process })...)
	p.Hosts = merged(p.Hosts, lists.Distinct(tracks, func(t *lag.Track) string { return t.Owner.Host })...)
}

// addEvents adds the consumers that the events are about.
func (p *Place) addEvents(events []*clientlog.Event) {
	p.events = append(p.events, events...)
	own := lists.Filter(events, func(e *clientlog.Event) bool { return e.Client != evidence.Broker })
	p.Hosts = merged(p.Hosts, lists.Distinct(own, func(e *clientlog.Event) string { return e.Host })...)
	if len(own) == 0 { // the broker knows the same members under other names
		own = events
	}
	p.Members = merged(p.Members, lists.Distinct(own, (*clientlog.Event).Subject)...)
}

func (p *Place) addEvictions(evictions []*membership.Eviction) {
	var partitions []evidence.Partition
	for _, eviction := range evictions {
		partitions = append(partitions, eviction.Partitions...)
	}
	p.addEvents(evictionEvents(evictions))
	p.addPartitions(partitions...)
}

func (p *Place) addThreads(threads []*stacks.Thread) {
	p.Threads = merged(p.Threads, lists.Distinct(threads, func(t *stacks.Thread) string { return t.Name })...)
	p.Hosts = merged(p.Hosts, lists.Distinct(threads, func(t *stacks.Thread) string { return t.Host })...)
	p.preferHostNames()
}

// preferHostNames drops addresses that could not be tied to the names, which say more.
func (p *Place) preferHostNames() {
	if named := lists.Filter(p.Hosts, func(host string) bool { return !evidence.IsAddress(host) }); len(named) > 0 {
		p.Hosts = named
	}
}

// frameWords names the frame for a sentence; empty if there is none.
func (p *Place) frameWords() string {
	if p.caller == "" {
		return stacks.ShortFrame(p.Frame)
	}
	return stacks.ShortFrame(p.caller) + " → " + stacks.ShortFrame(p.Frame)
}

// handlerName is the frame's short name, or "the handler" if there is none.
func (p *Place) handlerName() string { return cmp.Or(stacks.ShortFrame(p.Frame), "the handler") }

// inFrame is " in Orders.save", or empty if there is no frame.
func (p *Place) inFrame() string { return prefixed(" in ", stacks.ShortFrame(p.Frame)) }

// ShowHosts takes the members' hosts from the tables where their logs name none, as an export's may not. It gives all or none.
func (p *Place) ShowHosts(g *episode.Episode) {
	if len(p.Hosts) > 0 {
		return
	}
	placed := g.TracksWhere(func(t *lag.Track) bool {
		return t.Owner.Host != "" && !evidence.IsLoopback(t.Owner.Host) && slices.Contains(p.Members, t.Owner.Name)
	})
	if len(lists.Distinct(placed, func(t *lag.Track) string { return t.Owner.Name })) == len(p.Members) {
		p.Hosts = lists.Distinct(placed, func(t *lag.Track) string { return t.Owner.Host })
	}
}
