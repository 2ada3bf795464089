package parse

import (
	"fmt"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// merge joins the entries' evidence, and counts once what several of them hold.
func merge(sets []*evidence.Set) *evidence.Set {
	trimOverlappingLogs(sets)
	unpackSimultaneous(sets)
	all, repeats := &evidence.Set{}, make([]int, len(sets))
	for _, kind := range evidence.Kinds {
		m := merger{kind: kind, all: kind.In(all), earlier: map[sighting][]int{}}
		count := kind.Count(sets)
		for i, set := range sets {
			switch list := kind.In(set); {
			case list.Len() == 0:
			case list.Len() == count && kind.About == evidence.AboutGroup: // nothing changes those later
				m.all.Share(list)
			default:
				m.all.Grow(count - m.all.Len())
				repeats[i] += m.add(list)
			}
		}
	}
	for i, set := range sets {
		if repeats[i] > 0 {
			warn(set, fmt.Sprintf("repeats %s of other sources, counted once", human.Count(repeats[i], "sample")))
		}
		all.Sources, all.ClusterTables = append(all.Sources, set.Sources...), append(all.ClusterTables, set.ClusterTables...)
	}
	return all
}

// unpackSimultaneous unpacks the tables that another entry may repeat, so that they are compared group by group.
func unpackSimultaneous(sets []*evidence.Set) {
	first, shared := map[time.Time]*evidence.Set{}, map[time.Time]bool{}
	for _, set := range sets {
		note := func(at time.Time) {
			if at = at.UTC(); first[at] == nil {
				first[at] = set
			} else if first[at] != set && !at.IsZero() {
				shared[at] = true
			}
		}
		for i := range set.Snapshots {
			note(set.Snapshots[i].At)
		}
		for i := range set.ClusterTables {
			note(set.ClusterTables[i].Stamp().At)
		}
	}
	for _, set := range sets {
		set.Unpack(func(table *evidence.ClusterTable) bool { return shared[table.Stamp().At.UTC()] })
	}
}

func warn(set *evidence.Set, warning string) {
	set.Sources[0].Warnings = append(set.Sources[0].Warnings, warning)
}

// merger joins the lists of one kind.
type merger struct {
	kind    evidence.Kind
	all     evidence.List
	earlier map[sighting][]int // the timed samples in all[:indexed]
	indexed int
}

// sighting is when and of what a sample was taken. Only samples that share it are compared.
type sighting struct {
	at     time.Time
	series string
}

func sightingOf(list evidence.List, i int) sighting {
	at, _ := list.Span(i)
	return sighting{at.UTC(), list.Series(i)}
}

// add appends one entry's list, and counts the samples that it left out because an earlier entry has them.
func (m *merger) add(list evidence.List) (repeats int) {
	isSampled := m.kind.Fewest > 0
	for ; isSampled && list.Len() > 0 && m.indexed < m.all.Len(); m.indexed++ {
		if seen := sightingOf(m.all, m.indexed); !seen.at.IsZero() {
			m.earlier[seen] = append(m.earlier[seen], m.indexed)
		}
	}
	for i := range list.Len() {
		if len(m.earlier) > 0 && m.has(list, i) {
			repeats++
		} else {
			m.all.Append(list, i)
		}
	}
	return repeats
}

func (m *merger) has(list evidence.List, i int) bool {
	return slices.ContainsFunc(m.earlier[sightingOf(list, i)], func(j int) bool {
		// A group looks the same from any host.
		sameSubject := m.kind.About == evidence.AboutGroup || list.Origin(i).MayBe(m.all.Origin(j).Subject)
		return sameSubject && list.Repeats(i, m.all, j)
	})
}
