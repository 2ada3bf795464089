package config

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// shortestInterval is the least that anyone sets max.poll.interval.ms to. A quicker eviction is of an earlier poll.
const shortestInterval = 3 * time.Second

// tenure is the time from a member's assignment to its eviction. Partitions are assigned within a poll,
// so it is at least one interval, and just that if the first batch overran.
type tenure struct {
	timespan.Span
	eviction *clientlog.Event
	rejoined bool // after an eviction, so the trouble was there from its start
}

// inferInterval returns the poll interval as far as evictions show it, or zero.
func inferInterval(s Settings, log *clientlog.Log) (interval Number, notes []string) {
	if !s.PollInterval.Assumed() || s.Traits().AssignsOnOwnThread {
		return Number{}, nil
	}
	tenures := tenuresOf(log)
	if len(tenures) == 0 {
		return Number{}, nil
	}
	shortest := slices.MinFunc(tenures, func(a, b tenure) int { return cmp.Compare(a.Duration(), b.Duration()) })
	length, name := shortest.Duration().Truncate(time.Second), s.Spelling(clients.MaxPollInterval)
	interval = Number{Value: length.Milliseconds(), Provenance: diagnosis.Measured, Quote: shortest.eviction.Quote()}
	fallback := s.PollInterval.Duration()
	switch {
	case slices.ContainsFunc(tenures, shortest.isRepeatedBy):
		if isAbout(shortest.Duration(), fallback) {
			interval.Value = s.PollInterval.Value
		}
		return interval, []string{fmt.Sprintf("No config was seen. Members were evicted %s after they got their partitions, "+
			"more than once, so %s is about that.", human.Duration(length), name)}
	case length < fallback*9/10:
		interval.Provenance = diagnosis.Assumed
		return interval, []string{fmt.Sprintf("No config was seen. A member was evicted %s after it got its partitions, "+
			"so %s is at most that, and was assumed to be that.", human.Duration(length), name)}
	}
	return Number{}, nil
}

func tenuresOf(log *clientlog.Log) []tenure {
	var tenures []tenure
	for _, consumer := range lists.Filter(log.Consumers, (*clientlog.Consumer).IsOneClient) {
		var assigned time.Time
		var evicted, rejoined bool
		for _, e := range consumer.Events {
			switch {
			case e.Is(evidence.Assigned):
				assigned, rejoined = e.At, evicted
			case e.Is(evidence.PollTimeout) && !e.Rough && !assigned.IsZero() && e.At.Sub(assigned) >= shortestInterval:
				tenures, assigned = append(tenures, tenure{timespan.Of(assigned, e.At), e, rejoined}), time.Time{}
			}
			evicted = evicted || e.Is(evidence.PollTimeout)
		}
	}
	return tenures
}

// isRepeatedBy passes over members that started together, as they also meet a later slowdown together.
func (t tenure) isRepeatedBy(other tenure) bool {
	apart, bothRejoined := other.From.Sub(t.From).Abs() > t.Duration()/4, t.rejoined && other.rejoined
	return other.eviction != t.eviction && (apart || bothRejoined) && isAbout(other.Duration(), t.Duration())
}

// isAbout allows for the first fetch, and for the heartbeat at which a client notices that it is late.
func isAbout(a, b time.Duration) bool { return (a - b).Abs() <= max(b/20, 2*time.Second) }
