package clientlog

import (
	"fmt"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Consumer is one client object as its own log shows it. It keeps its identity
// when it rejoins under a new member id, or its process restarts.
type Consumer struct {
	Name     string // for people; tells replicas with equal client ids apart
	Stream   string
	ClientID string
	// id is the client id or, for old clients that log none, the polling thread.
	// It is empty if the log has neither.
	id      string
	Host    string
	Threads []string // that poll, as the log prints them
	Members []string // the ids that it had
	Events  []*Event
	Starts  []time.Time // when it was built
	LogEnd  time.Time
}

// Named reports whether the log tells this consumer from others in its process.
func (c *Consumer) Named() bool { return c != nil && c.id != "" }

// StartAfter is when the consumer was next built anew; zero if it never was.
func (c *Consumer) StartAfter(t time.Time) time.Time {
	for _, start := range c.Starts {
		if start.After(t) {
			return start
		}
	}
	return time.Time{}
}

// PollsOn reports whether a thread in a dump is one that the consumer's log shows to poll.
func (c *Consumer) PollsOn(thread string) bool {
	return slices.ContainsFunc(c.Threads, func(logged string) bool { return evidence.SameThread(thread, logged) })
}

// IsOneClient reports whether all of a consumer's lines are of one client. A log without ids may mix those of several.
func (c *Consumer) IsOneClient() bool {
	joins := OfKind(c.Events, evidence.Joined)
	generations := lists.Distinct(joins, func(e *Event) string { return fmt.Sprint(e.Generation) })
	joinsOnceEach := len(joins) > 0 && len(generations) == len(joins)
	return c.Named() || joinsOnceEach
}

const (
	// RestartLoopStarts is the number of starts in a row that no deploy explains: the first,
	// a deploy, a rollback, and one more.
	RestartLoopStarts = 4
	// RestartGap is the longest run that still counts as part of a restart loop; Kubernetes backs off to five minutes.
	RestartGap = 10 * time.Minute
)

// RestartLoop returns the consumer's latest run of starts that followed each other closely.
func (c *Consumer) RestartLoop() []time.Time { return LoopIn(c.Starts) }

// LoopIn is RestartLoop for any starts, which are in order.
func LoopIn(starts []time.Time) []time.Time {
	for end := len(starts); end > 0; {
		from := end - 1
		for from > 0 && starts[from].Sub(starts[from-1]) <= RestartGap {
			from--
		}
		if end-from >= RestartLoopStarts {
			return starts[from:end]
		}
		end = from
	}
	return nil
}
