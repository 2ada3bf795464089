package membership

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

const (
	// wornGeneration is a generation that ordinary deploys take months to reach.
	wornGeneration = 200
	// unansweredHeartbeats come to some ten seconds, in which a member that polls would have rejoined.
	unansweredHeartbeats = 4
)

// ReplacedOften reports whether tables show more new member ids than a deploy brings, which replaces each member once.
func (m *Members) ReplacedOften() bool {
	return m.Rejoins() >= max(clientlog.RestartLoopStarts-1, m.UsualSize()+1) && !m.Redeployed()
}

// RestartsOf returns a consumer's restart loop. Some clients log only that a client was built, which may be a producer or
// a health check. That counts as a restart if the group lost a member for about each one.
func (m *Members) RestartsOf(c *clientlog.Consumer) []time.Time {
	if len(c.Starts) > 0 {
		return c.RestartLoop()
	}
	var built []time.Time
	for _, e := range clientlog.OfKind(c.Events, evidence.ClientStarted) {
		if len(built) == 0 || e.At.Sub(built[len(built)-1]) > timespan.ClockSkew { // a process may build several as it starts
			built = append(built, e.At)
		}
	}
	loop := clientlog.LoopIn(built)
	if loop == nil {
		return nil
	}
	expired := lists.Filter(clientlog.OfKind(m.log.History, evidence.SessionExpired), func(e *clientlog.Event) bool {
		return e.Client == evidence.Broker && e.At.After(loop[0])
	})
	lost := len(lists.Distinct(expired, func(e *clientlog.Event) string { return e.Member }))
	if !m.Redeployed() {
		lost = max(lost, m.Rejoins())
	}
	if 2*lost < len(loop) {
		return nil
	}
	return loop
}

// Redeployed reports whether the members, or most of them, were replaced cleanly, each about once.
func (m *Members) Redeployed() bool {
	rejoins := m.Rejoins()
	closed := lists.Filter(m.log.History, func(e *clientlog.Event) bool {
		return e.Is(evidence.Closed) && e.Consumer != nil
	})
	if len(closed) == 0 {
		return 2*rejoins > m.UsualSize() && rejoins <= m.UsualSize() && m.trends.Now() <= lag.Draining
	}
	loops := slices.ContainsFunc(m.log.Consumers, func(c *clientlog.Consumer) bool { return c.RestartLoop() != nil })
	cameBack := m.log.JoinedAfter(nil, closed[len(closed)-1].End())
	return cameBack && !loops && rejoins <= 2*max(m.MemberCount().Value, 1)
}

// RebalancesOften reports whether events hold more rebalances than starting and once replacing every member takes.
func (m *Members) RebalancesOften(events []*clientlog.Event) bool {
	count := CountRebalances(events)
	young := slices.ContainsFunc(events, func(e *clientlog.Event) bool {
		return e.Generation.Known && e.Generation.Value <= count
	})
	deploys := m.log.EverLogged(evidence.Subscribed, evidence.Closed)
	switch {
	case slices.ContainsFunc(events, func(e *clientlog.Event) bool { return e.Generation.Value >= wornGeneration }):
		return count >= 2 // it has had hundreds
	case !m.MemberCount().Known && slices.ContainsFunc(events, func(e *clientlog.Event) bool { return e.Mixed }):
		return false // each may be the first join of another replica
	case len(m.trends.Tracks) == 0 && !deploys && !young:
		return count >= 3 // an excerpt, with no start or close to account for them
	}
	return count >= max(5, 3*m.MemberCount().Value+2)
}

// HoldingUp returns a consumer's longest run of notices of one rebalance that it
// did not answer by joining: its heartbeats go on, and it does not poll.
func (m *Members) HoldingUp(events []*clientlog.Event) []*clientlog.Event {
	runs := map[*clientlog.Consumer][]*clientlog.Event{}
	var longest []*clientlog.Event
	for _, e := range events {
		switch {
		case e.Is(evidence.Joining, evidence.Joined, evidence.Revoked):
			runs[e.Consumer] = nil
		case e.Is(evidence.RebalanceNotice) && clients.Of(e.Client).Traits().RepeatsRebalanceNotice && e.Consumer != nil:
			run := append(runs[e.Consumer], e)
			runs[e.Consumer] = run
			if len(run) > len(longest) && clientlog.Occurrences(lists.First(run, unansweredHeartbeats)) >= unansweredHeartbeats {
				longest = run
			}
		}
	}
	return longest
}

// OwnerChanges spans from the first table that differs in its owners from the one before to the last.
func (m *Members) OwnerChanges() timespan.Span {
	var span timespan.Span
	var before []string
	for i, sample := range m.MemberSamples {
		owning := lists.Filter(sample.Members, func(m evidence.Member) bool { return m.PartitionCount.Value > 0 })
		owners := lists.Distinct(owning, func(m evidence.Member) string { return m.ID })
		if len(owners) == 0 {
			continue
		}
		if before != nil && !slices.Equal(owners, before) {
			span = span.With(m.MemberSamples[i-1].At).With(sample.At)
		}
		before = owners
	}
	return span
}

// OwnersAtFirst is how many members own partitions in the first table.
func (m *Members) OwnersAtFirst() int {
	if len(m.MemberSamples) == 0 || m.zooKeeper {
		return 0
	}
	return len(lists.Filter(m.MemberSamples[0].Members, func(m evidence.Member) bool { return m.PartitionCount.Value > 0 }))
}

// CountRebalances counts the distinct generations that events name, or else the joins of one consumer.
func CountRebalances(events []*clientlog.Event) int {
	generations := map[int]bool{}
	unnumbered := map[*clientlog.Consumer]int{}
	folded := 0
	for _, e := range events {
		switch {
		case !e.Is(evidence.Joined, evidence.GroupStabilized):
		case e.Generation.Known:
			generations[e.Generation.Value] = true
			folded = max(folded, e.Count-1)
		default:
			unnumbered[e.Consumer] += e.Times()
		}
	}
	count := len(generations) + folded
	for _, joins := range unnumbered {
		count = max(count, joins)
	}
	return count
}
