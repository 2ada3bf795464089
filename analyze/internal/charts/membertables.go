package charts

import (
	"cmp"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/facts"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// lanesFromCensuses follows clients rather than member ids, which change at every rejoin.
func lanesFromCensuses(censuses []facts.Census) []diagnosis.Lane {
	var order []*tracer
	tracers, lastSeen := map[string]*tracer{}, map[*tracer]time.Time{}
	for _, census := range facts.Filter(censuses, func(c facts.Census) bool { return !c.At.IsZero() }) {
		for _, member := range census.Members {
			name := cmp.Or(member.ClientID, member.ID)
			if member.Address != "" {
				name += " on " + member.Address
			}
			if tracers[name] == nil {
				tracers[name] = &tracer{lane: diagnosis.Lane{Name: name}}
				order = append(order, tracers[name])
			}
			tracers[name].enter(censusState(census, member), census.At)
			lastSeen[tracers[name]] = census.At
		}
		// A view of offsets lists only owners, so it says nothing of an idle member.
		complete := census.Count == evidence.Known(len(census.Members))
		for _, t := range order {
			if !lastSeen[t].Equal(census.At) && (complete || t.state == owning && len(census.Members) > 0) {
				t.enter(mark{}, lastSeen[t])
			}
		}
	}
	lanes := make([]diagnosis.Lane, len(order))
	for i, t := range order {
		t.enter(mark{}, lastSeen[t])
		lanes[i] = t.lane
	}
	return lanes
}

func censusState(census facts.Census, member evidence.Member) mark {
	switch {
	case member.PartitionCount != evidence.Known(0):
		return owning
	case census.State == evidence.StateRebalancing:
		return joining
	}
	return idle
}

// emptyLane shows when the group had no members.
func emptyLane(censuses []facts.Census) diagnosis.Lane {
	t := tracer{lane: diagnosis.Lane{Name: "The whole group"}}
	var last time.Time
	for _, census := range censuses {
		switch {
		case census.At.IsZero():
		case census.Empty():
			t.enter(mark{"No members", diagnosis.Bad}, census.At)
			last = census.At
		case len(census.Members) > 0 || census.Count.Known:
			t.enter(mark{}, last)
		}
	}
	t.enter(mark{}, last)
	return t.lane
}
