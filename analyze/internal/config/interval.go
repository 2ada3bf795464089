package config

import (
	"fmt"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// shortestInterval is the least that anyone sets max.poll.interval.ms to. A quicker eviction is of an earlier poll.
const shortestInterval = 3 * time.Second

// inferInterval returns a poll interval in place of an assumed one that the log disproves. Partitions are
// assigned within a poll, so an eviction comes at least one interval later; with a backlog, just that.
func inferInterval(s Settings, log *clientlog.Log) (interval Value, notes []string) {
	if !s.PollInterval.Assumed() || s.Traits().AssignsOnOwnThread {
		return Value{}, nil
	}
	var shownBy *clientlog.Event
	shortest := s.PollInterval.Duration() * 9 / 10 // anything longer is the default, give or take a poll
	for _, consumer := range lists.Filter(log.Consumers, (*clientlog.Consumer).IsOneClient) {
		var assigned time.Time
		for _, e := range consumer.Events {
			if e.Is(evidence.Assigned) {
				assigned = e.At
			}
			after := e.At.Sub(assigned)
			if e.Is(evidence.PollTimeout) && !e.Rough && after >= shortestInterval && after < shortest {
				shortest, shownBy = after, e
			}
		}
	}
	if shownBy == nil {
		return Value{}, nil
	}
	shortest = shortest.Round(time.Second)
	note := fmt.Sprintf("No config was seen. A member was evicted %s after it got its partitions, "+
		"so %s is at most that, and was taken to be that.", human.Duration(shortest), clients.MaxPollInterval)
	return seenIn(shownBy, shortest), []string{note}
}
