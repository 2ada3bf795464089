package rules

import (
	"slices"

	"github.com/lagmortem/lagmortem/analyze/internal/facts"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

func (p *Place) addPartitions(partitions ...evidence.Partition) {
	p.Partitions = append(p.Partitions, facts.Filter(partitions, func(p evidence.Partition) bool { return p.Topic != "" })...)
	slices.SortFunc(p.Partitions, evidence.Partition.Compare)
	p.Partitions = slices.Compact(p.Partitions)
}

func merged(names []string, more ...string) []string {
	return facts.Distinct(append(names, more...), func(name string) string { return name })
}

// addTracks adds partitions with their owners.
func (p *Place) addTracks(tracks []*facts.Track) {
	p.addPartitions(facts.Partitions(tracks)...)
	p.Members = merged(p.Members, facts.Distinct(tracks, func(t *facts.Track) string { return t.Owner.Name })...)
	p.Processes = merged(p.Processes, facts.Distinct(tracks, func(t *facts.Track) string { return t.Owner.Process })...)
	p.Hosts = merged(p.Hosts, facts.Distinct(tracks, func(t *facts.Track) string { return t.Owner.Host })...)
}

// addEvents adds the consumers that the events are about.
func (p *Place) addEvents(events []*facts.Event) {
	own := facts.Filter(events, func(e *facts.Event) bool { return e.Client != evidence.Broker })
	p.Hosts = merged(p.Hosts, facts.Distinct(own, func(e *facts.Event) string { return e.Host })...)
	if len(own) == 0 { // the broker knows the same members under other names
		own = events
	}
	p.Members = merged(p.Members, facts.Distinct(own, (*facts.Event).Subject)...)
}

func (p *Place) addEvictions(evictions []*facts.Eviction) {
	var partitions []evidence.Partition
	for _, eviction := range evictions {
		partitions = append(partitions, eviction.Partitions...)
	}
	p.addEvents(evictionEvents(evictions))
	p.addPartitions(partitions...)
}

func (p *Place) addThreads(threads []*facts.Thread) {
	p.Threads = merged(p.Threads, facts.Distinct(threads, func(t *facts.Thread) string { return t.Name })...)
	p.Hosts = merged(p.Hosts, facts.Distinct(threads, func(t *facts.Thread) string { return t.Host })...)
	// A host's name says more than an address that could not be tied to it.
	if named := facts.Filter(p.Hosts, func(host string) bool { return !facts.IsAddress(host) }); len(named) > 0 {
		p.Hosts = named
	}
}
