package charts

import (
	"fmt"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/membership"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// What a member can be doing. The zero mark is a time of which nothing is known.
var (
	owning   = mark{"Owns partitions", diagnosis.Neutral}
	idle     = mark{"Owns nothing", diagnosis.Muted}
	present  = mark{"In the group", diagnosis.Muted} // its log does not say what it owns
	stopped  = mark{"Shut down", diagnosis.Muted}
	fenced   = mark{"Fenced", diagnosis.Bad}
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
	lanes, source := lanesFromLogs(in.Episode), "as its own log tells"
	if fromTables := lanesFromSamples(in.MemberSamples); len(lanes) == 0 || len(in.Evictions) == 0 && len(fromTables) > len(lanes) {
		lanes, source = fromTables, "as the samples show"
	}
	lanes = within(lanes, view(in.Episode))
	title := memberTitle(in, lanes)
	if title == "" {
		return nil
	}
	chart := &diagnosis.Chart{
		Name: "members", Title: title, Caption: "What each member did, " + source +
			". A blank is a time in which it was not seen.", Lanes: lanes,
	}
	// Members come in the order in which they fell.
	slices.SortStableFunc(lanes, func(a, b diagnosis.Lane) int { return firstFall(a).Compare(firstFall(b)) })
	if len(lanes) > mostMemberLanes {
		chart.Lanes = lanes[:mostMemberLanes]
		chart.Caption += fmt.Sprintf(" These are %d of %s, those in trouble first.", mostMemberLanes, human.Count(len(lanes), "member"))
	}
	if in.wants(EmptyGroup) {
		chart.Lanes = append(chart.Lanes, within([]diagnosis.Lane{emptyLane(in.MemberSamples)}, view(in.Episode))...)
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
			n := len(lists.Filter(lane.Spans, func(s diagnosis.Span) bool { return s.Label == m.label }))
			members, times = members+min(n, 1), times+n
		}
		return members, times
	}
	fallen, _ := count(evicted)
	_, expiries := count(cutOff)
	deaths, _ := count(died)
	_, starts := count(launched)
	unused := lists.Filter(lanes, func(l diagnosis.Lane) bool { return l.Spans[len(l.Spans)-1].Label == idle.label })
	switch {
	case fallen > 1 && !slices.ContainsFunc(in.Evictions, (*membership.Eviction).CameBack):
		return human.Number(fallen) + " members were evicted one after another, and none came back"
	case fallen > 1:
		return "Members were evicted " + human.Times(membership.EvictionCount(in.Evictions))
	case fallen == 1:
		return "One member was evicted " + human.Times(membership.EvictionCount(in.Evictions))
	case deaths > 0:
		return human.Count(deaths, "member") + " died"
	case expiries > 0:
		return "A member's session expired " + human.Times(expiries)
	case len(lanes) > 0 && in.wants(Restarts) && starts > len(lanes):
		return human.Count(len(lanes), "member") + " started " + human.Times(starts) + " in all"
	case len(lanes) > 0 && in.wants(Restarts):
		return "Members kept leaving and joining"
	case len(lanes) > 0 && in.wants(EmptyGroup):
		return "The group lost its " + human.Plural(len(lanes), "member")
	case len(unused) > 0 && in.wants(IdleMembers):
		return human.Number(len(unused)) + " of " + human.Count(len(lanes), "member") + " had nothing to read"
	}
	return ""
}

// within cuts lanes to a span, and drops those with nothing in it.
func within(lanes []diagnosis.Lane, span timespan.Span) []diagnosis.Lane {
	for i := range lanes {
		lanes[i].Spans = lists.Filter(lanes[i].Spans, func(s diagnosis.Span) bool { return span.Overlaps(timespan.Span{From: s.From, To: s.To}) })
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
	return lists.Filter(lanes, func(l diagnosis.Lane) bool { return len(l.Spans) > 0 })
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
	// The moment between a join and its assignment counts toward what follows.
	if (t.state == present || t.state == idle) && at.Sub(t.since) < time.Second {
		t.state = state
		return
	}
	if t.state != (mark{}) && at.After(t.since) {
		t.lane.Spans = append(t.lane.Spans, diagnosis.Span{From: t.since, To: at, Label: t.state.label, Tone: t.state.tone})
	}
	t.state, t.since = state, at
}
