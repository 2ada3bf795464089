package charts

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/facts"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// What a member can be doing. The zero mark is a time of which nothing is known.
var (
	owning   = mark{"Owns partitions", diagnosis.Neutral}
	idle     = mark{"Owns nothing", diagnosis.Muted}
	joining  = mark{"Waits to join", diagnosis.Warning}
	away     = mark{"Out of the group, still in its batch", diagnosis.Bad}
	cycling  = mark{"Leaves and rejoins, over and over", diagnosis.Warning}
	evicted  = mark{"Evicted", diagnosis.Bad}
	cutOff   = mark{"Session expired", diagnosis.Bad}
	died     = mark{"Died", diagnosis.Bad}
	launched = mark{"Started", diagnosis.Good}
)

const mostMemberLanes = 12

func memberChart(in incident) *diagnosis.Chart {
	lanes, source := lanesFromLogs(in.Group), "as its own log tells"
	if fromTables := lanesFromCensuses(in.Censuses); len(lanes) == 0 || len(in.Evictions) == 0 && len(fromTables) > len(lanes) {
		lanes, source = fromTables, "as the views of the group show"
	}
	lanes = within(lanes, view(in.Group))
	title := memberTitle(in, lanes)
	if title == "" {
		return nil
	}
	chart := &diagnosis.Chart{Name: "members", Title: title, Caption: "What each member did, " + source + ". A blank is a time in which it was not seen.", Lanes: lanes}
	// Members come in the order in which they fell.
	slices.SortStableFunc(lanes, func(a, b diagnosis.Lane) int { return firstFall(a).Compare(firstFall(b)) })
	if len(lanes) > mostMemberLanes {
		chart.Lanes = lanes[:mostMemberLanes]
		chart.Caption += fmt.Sprintf(" These are %d of %s, those in trouble first.", mostMemberLanes, human.Count(len(lanes), "member"))
	}
	return chart
}

// firstFall is far in the future for a member that never fell.
func firstFall(lane diagnosis.Lane) time.Time {
	if i := slices.IndexFunc(lane.Spans, func(s diagnosis.Span) bool { return s.Tone == diagnosis.Bad }); i >= 0 {
		return lane.Spans[i].From
	}
	return time.Unix(1<<40, 0)
}

// memberTitle is empty where the lanes have nothing to tell.
func memberTitle(in incident, lanes []diagnosis.Lane) string {
	count := func(m mark) (members, times int) {
		for _, lane := range lanes {
			n := len(facts.Filter(lane.Spans, func(s diagnosis.Span) bool { return s.Label == m.label }))
			members, times = members+min(n, 1), times+n
		}
		return members, times
	}
	fallen, _ := count(evicted)
	_, expiries := count(cutOff)
	deaths, _ := count(died)
	_, starts := count(launched)
	unused := facts.Filter(lanes, func(l diagnosis.Lane) bool { return l.Spans[len(l.Spans)-1].Label == idle.label })
	switch {
	case fallen > 1 && !slices.ContainsFunc(in.Evictions, func(e *facts.Eviction) bool { return e.Return != nil }):
		return human.Number(fallen) + " members were evicted one after another, and none came back"
	case fallen > 1:
		return "Members were evicted " + human.Times(facts.EvictionCount(in.Evictions))
	case fallen == 1:
		return "One member was evicted " + human.Times(facts.EvictionCount(in.Evictions))
	case deaths > 0:
		return human.Count(deaths, "member") + " died"
	case expiries > 0:
		return "A member's session expired " + human.Times(expiries)
	case len(lanes) > 0 && in.found(diagnosis.MemberChurn) && starts > len(lanes):
		return human.Count(len(lanes), "member") + " started " + human.Times(starts) + " in all"
	case len(lanes) > 0 && in.found(diagnosis.MemberChurn):
		return "Members kept leaving and joining"
	case len(lanes) > 0 && in.found(diagnosis.NoConsumers):
		return "The group lost its " + human.Plural(len(lanes), "member")
	case len(unused) > 0 && in.found(diagnosis.TooFewPartitions):
		return human.Number(len(unused)) + " of " + human.Count(len(lanes), "member") + " had nothing to read"
	}
	return ""
}

// within cuts lanes to a span, and drops those with nothing in it.
func within(lanes []diagnosis.Lane, span facts.Span) []diagnosis.Lane {
	for i := range lanes {
		lanes[i].Spans = facts.Filter(lanes[i].Spans, func(s diagnosis.Span) bool { return span.Overlaps(facts.Span{From: s.From, To: s.To}) })
		for j := range lanes[i].Spans {
			s := &lanes[i].Spans[j]
			if !span.Holds(s.From) {
				s.From = span.From
			}
			if !span.Holds(s.To) {
				s.To = span.To
			}
		}
	}
	return facts.Filter(lanes, func(l diagnosis.Lane) bool { return len(l.Spans) > 0 })
}

// tracer draws a lane from changes of state.
type tracer struct {
	lane  diagnosis.Lane
	state mark
	since time.Time
}

func (t *tracer) enter(state mark, at time.Time) {
	if state == t.state {
		return
	}
	// Between joining and its assignment, a member owns nothing for a moment.
	fleeting := t.state == idle && at.Sub(t.since) < time.Second
	if t.state != (mark{}) && at.After(t.since) && !fleeting {
		t.lane.Spans = append(t.lane.Spans, diagnosis.Span{From: t.since, To: at, Label: t.state.label, Tone: t.state.tone})
	}
	t.state, t.since = state, at
}

func (t *tracer) instant(m mark, at time.Time) {
	t.lane.Spans = append(t.lane.Spans, diagnosis.Span{From: at, To: at, Label: m.label, Tone: m.tone})
}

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
