package live

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/lagmortem/lagmortem/ingest/internal/live/wire"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/nearest"
)

const suggestions = 3

// A catalogue is what a store has shown of which groups exist.
type catalogue struct {
	read   bool
	stale  bool // the next sample starts it afresh; until then it still counts
	names  []string
	found  map[string]bool
	absent map[string]bool // said not to exist, which is more than not found
}

func (s *store) note(sample wire.Sample, names []string, isAbsent func(string) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.catalogue.read || s.catalogue.stale {
		s.catalogue = catalogue{read: true, found: map[string]bool{}, absent: map[string]bool{}}
	}
	s.catalogue.names = names
	for _, group := range sample.Cluster.Groups {
		s.catalogue.found[group.Name] = true
	}
	for _, name := range s.groups {
		s.catalogue.absent[name] = isAbsent(name)
	}
}

// explainMissing adds a failure for each group that no store has. A group is
// usually in one store only, so the other's silence is no failure.
func (g groupSources) explainMissing(into *Result) {
	var known, read, unread []string
	found, absent := map[string]bool{}, map[string]bool{}
	for _, store := range g.stores {
		store.mu.Lock()
		if store.catalogue.read {
			read = append(read, store.source)
		} else {
			unread = append(unread, store.source)
		}
		known = append(known, store.catalogue.names...)
		maps.Copy(found, store.catalogue.found)
		for name, isAbsent := range store.catalogue.absent {
			absent[name] = absent[name] || isAbsent
		}
		store.mu.Unlock()
	}
	fail := func(source, reason string) {
		into.Failures = append(into.Failures, Failure{Source: source, Kind: evidence.KindKafkaSnapshot, Reason: reason})
	}
	var where string // A group may be in the store that was not read.
	if len(unread) > 0 {
		where = fmt.Sprintf(" in %s (%s was not read)", human.List(read), human.List(unread))
	}
	if len(read) > 0 && len(g.named) == 0 && len(found) == 0 {
		fail("all groups", "there is no consumer group that this user may describe"+where)
	}
	for _, name := range g.named {
		if absent[name] && !found[name] && !slices.Contains(known, name) {
			fail(fmt.Sprintf("group %q", name), "it does not exist"+where+suggest(name, known))
		}
	}
}

func suggest(name string, known []string) string {
	if len(known) == 0 {
		return ", or this user may not describe it: no group at all is listed"
	}
	ranked := nearest.Ranked(name, slices.Compact(slices.Sorted(slices.Values(known))))
	var quoted []string
	for _, other := range ranked[:min(len(ranked), suggestions)] {
		quoted = append(quoted, strconv.Quote(other))
	}
	if len(quoted) == 1 {
		return "; the only group is " + quoted[0]
	}
	return "; the nearest names are " + human.List(quoted)
}
