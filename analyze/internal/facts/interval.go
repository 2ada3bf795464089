package facts

import (
	"fmt"
	"strconv"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// inferInterval replaces an assumed poll interval that the log disproves. Partitions are assigned
// within a poll, so an eviction comes at least one interval later; with a backlog, just that.
func (g *Group) inferInterval() {
	if !g.Settings.PollInterval.Assumed() || g.Settings.Traits().AssignsOnOwnThread {
		return
	}
	const shortestInterval = 3 * time.Second
	shortest, shown := g.Settings.PollInterval.Duration()*9/10, (*Event)(nil)
	for _, consumer := range Filter(g.Consumers, (*Consumer).isOneClient) {
		var assigned time.Time
		for _, e := range consumer.Events {
			if e.Is(evidence.Assigned) {
				assigned = e.At
			}
			if after := e.At.Sub(assigned); e.Is(evidence.PollTimeout) && !e.Rough && after >= shortestInterval && after < shortest {
				shortest, shown = after, e
			}
		}
	}
	if shown == nil {
		return
	}
	shortest = shortest.Round(time.Second)
	g.note(fmt.Sprintf("No config was seen. A member was evicted %s after it got its partitions, so %s is at most that, and was taken to be that.",
		human.Duration(shortest), clients.MaxPollInterval))
	g.shownInterval = Value{strconv.FormatInt(shortest.Milliseconds(), 10), diagnosis.Seen, shown.Quote()}
	g.Settings = g.settingsAt(time.Time{})
}

// isOneClient reports whether all of a consumer's lines are of one client. A log without ids may mix those of several.
func (c *Consumer) isOneClient() bool {
	joins := ofKind(c.Events, evidence.Joined)
	generations := Distinct(joins, func(e *Event) string { return fmt.Sprint(e.Generation) })
	return c.Named() || len(joins) > 0 && len(generations) == len(joins)
}
