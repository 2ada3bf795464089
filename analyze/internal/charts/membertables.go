package charts

import (
	"cmp"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/membership"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// lanesFromSamples follows clients rather than member ids, which change at every rejoin.
func lanesFromSamples(samples []membership.Sample) []diagnosis.Lane {
	var order []*tracer
	tracers, lastSeen := map[string]*tracer{}, map[*tracer]time.Time{}
	for _, sample := range lists.Filter(samples, func(s membership.Sample) bool { return !s.At.IsZero() }) {
		for _, member := range sample.Members {
			name := cmp.Or(member.ClientID, member.ID)
			if member.Address != "" {
				name += " on " + member.Address
			}
			if tracers[name] == nil {
				tracers[name] = &tracer{lane: diagnosis.Lane{Name: name}}
				order = append(order, tracers[name])
			}
			tracers[name].enter(memberState(sample, member), sample.At)
			lastSeen[tracers[name]] = sample.At
		}
		// A table of offsets lists only owners, so it says nothing of an idle member.
		complete := sample.Count == evidence.Known(len(sample.Members))
		for _, t := range order {
			if !lastSeen[t].Equal(sample.At) && (complete || t.state == owning && len(sample.Members) > 0) {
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

func memberState(sample membership.Sample, member evidence.Member) mark {
	switch {
	case member.PartitionCount != evidence.Known(0):
		return owning
	case sample.State == evidence.StateRebalancing:
		return joining
	}
	return idle
}

// emptyLane shows when the group had no members.
func emptyLane(samples []membership.Sample) diagnosis.Lane {
	t := tracer{lane: diagnosis.Lane{Name: "The whole group"}}
	var last time.Time
	for _, sample := range samples {
		switch {
		case sample.At.IsZero():
		case sample.Empty():
			t.enter(mark{"No members", diagnosis.Bad}, sample.At)
			last = sample.At
		case len(sample.Members) > 0 || sample.Count.Known:
			t.enter(mark{}, last)
		}
	}
	t.enter(mark{}, last)
	return t.lane
}
