package facts

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

const (
	// restartLoop is the number of starts in a row that no deploy explains: the first, a deploy, a rollback, and one more.
	restartLoop = 4
	// restartGap is the longest run that still counts as part of a restart loop; Kubernetes backs off to five minutes.
	restartGap = 10 * time.Minute
	// wornGeneration is a generation that ordinary deploys take months to reach.
	wornGeneration = 200
)

// RestartLoop returns the consumer's latest run of starts that followed each other closely.
func (c *Consumer) RestartLoop() []time.Time {
	for end := len(c.Starts); end > 0; {
		from := end - 1
		for from > 0 && c.Starts[from].Sub(c.Starts[from-1]) <= restartGap {
			from--
		}
		if end-from >= restartLoop {
			return c.Starts[from:end]
		}
		end = from
	}
	return nil
}

// ReplacedOften reports whether tables show more new member ids than a deploy
// brings, which replaces each member once.
func (g *Group) ReplacedOften() bool {
	return g.Rejoins() >= max(restartLoop-1, g.usualSize()+1) && !g.Redeployed()
}

// Redeployed reports whether members were replaced in good order, each about once.
func (g *Group) Redeployed() bool {
	closed := Filter(g.History, func(e *Event) bool { return e.Is(evidence.Closed) && e.Consumer != nil })
	if len(closed) > 0 {
		return !slices.ContainsFunc(g.Consumers, func(c *Consumer) bool { return c.RestartLoop() != nil }) &&
			g.joinedAfter(&Event{Event: closed[len(closed)-1].Event}) && g.Rejoins() <= 2*max(g.MemberCount().Value, 1)
	}
	return g.Rejoins() > 0 && g.Rejoins() <= g.usualSize() && g.Now() <= Draining
}

// RebalancesOften reports whether events hold more rebalances than starting and
// once replacing every member takes. An excerpt with no start or close in it
// needs only a few, and one of a group that has had hundreds only two.
func (g *Group) RebalancesOften(events []*Event) bool {
	count := countRebalances(events)
	young := slices.ContainsFunc(events, func(e *Event) bool { return e.Generation.Known && e.Generation.Value <= count })
	worn := slices.ContainsFunc(events, func(e *Event) bool { return e.Generation.Value >= wornGeneration })
	deploys := g.everLogged(evidence.Subscribed, evidence.Closed)
	excerpt := len(g.Tracks) == 0 && !deploys && !young
	return count >= max(5, 3*g.MemberCount().Value+2) || excerpt && count >= 3 || worn && count >= 2
}

// HoldingUp returns a consumer's longest run of notices of one rebalance that it
// did not answer by joining: its heartbeats go on, and it does not poll.
func (g *Group) HoldingUp(events []*Event) []*Event {
	const unanswered = 4 // heartbeats, which is some ten seconds
	runs := map[*Consumer][]*Event{}
	var longest []*Event
	for _, e := range events {
		switch {
		case e.Is(evidence.Joining, evidence.Joined, evidence.Revoked):
			runs[e.Consumer] = nil
		case e.Is(evidence.RebalanceNotice) && clients.Of(e.Client).Traits().RepeatsRebalanceNotice && e.Consumer != nil:
			run := append(runs[e.Consumer], e)
			runs[e.Consumer] = run
			if len(run) > len(longest) && Occurrences(First(run, unanswered)) >= unanswered {
				longest = run
			}
		}
	}
	return longest
}

func (g *Group) churnTroubles() []trouble {
	var troubles []trouble
	for _, consumer := range g.Consumers {
		if starts := consumer.RestartLoop(); starts != nil {
			troubles = append(troubles, trouble{Span: Span{starts[1], starts[len(starts)-1]}, weight: major, signs: len(starts), inLog: true})
		}
	}
	if g.ReplacedOften() {
		span := g.membershipChanges()
		costly := g.worseningIn(span).Known() || g.Rejoins() > 2*g.usualSize()
		if costly && span.Duration() <= time.Duration(g.Rejoins())*restartGap {
			troubles = append(troubles, trouble{Span: span, weight: major, signs: g.Rejoins()})
		}
	}
	joins := ofKind(g.History, evidence.Joined, evidence.GroupStabilized)
	for from, to := 0, 1; from < len(joins); from, to = to, to+1 {
		for to < len(joins) && joins[to].At.Sub(joins[to-1].End()) <= g.quietTime() {
			to++
		}
		if run := joins[from:to]; g.RebalancesOften(run) {
			span := SpanOf(run)
			troubles = append(troubles, trouble{Span: span, weight: minor, signs: countRebalances(run), inLog: true})
		}
	}
	return troubles
}

// membershipChanges spans from the first table that differs in its owners from the one before to the last.
func (g *Group) membershipChanges() Span {
	var span Span
	var before []string
	for i, census := range g.Censuses {
		owning := Filter(census.Members, func(m evidence.Member) bool { return m.PartitionCount.Value > 0 })
		owners := Distinct(owning, func(m evidence.Member) string { return m.ID })
		if len(owners) == 0 {
			continue
		}
		if before != nil && !slices.Equal(owners, before) {
			span = span.With(g.Censuses[i-1].At).With(census.At)
		}
		before = owners
	}
	return span
}
