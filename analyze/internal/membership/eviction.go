package membership

import (
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// Eviction is one time that a member did not poll within its limit.
type Eviction struct {
	*clientlog.Event               // the line that says so
	Name             string        // of the consumer, for people
	Limit            time.Duration // max.poll.interval.ms at the time
	// Partitions are those that it owned, as far as its log tells.
	Partitions []evidence.Partition
	// Return is the first sign that the same thread came back from its batch; nil if none is logged.
	Return *clientlog.Event
	// Restart is when the consumer was built anew without having come back.
	Restart time.Time
	// Frozen means that heartbeats failed too, so the whole process stood still or was cut off.
	Frozen bool

	committing time.Time // when offsets still moved, if that is later than an assumed Limit has it
}

// Batch spans from the last poll to the handler's return, or else to the eviction.
func (e *Eviction) Batch() timespan.Span {
	if e.At.IsZero() {
		return timespan.Span{}
	}
	batch := timespan.Of(timespan.Later(e.At.Add(-e.Limit), e.committing), e.At)
	if e.Return != nil {
		return batch.With(e.Return.At)
	}
	return batch
}

// CameBack reports whether a log shows the evicted thread to return from its batch.
func (e *Eviction) CameBack() bool { return e.Return != nil }

// SameRunAt reports whether, by a later time, the consumer had not been built anew.
func (e *Eviction) SameRunAt(t time.Time) bool { return e.Restart.IsZero() || e.Restart.After(t) }

// EvictionCount counts evictions with their folded repeats.
func EvictionCount(evictions []*Eviction) int {
	total := 0
	for _, eviction := range evictions {
		total += eviction.Times()
	}
	return total
}

// IsAway reports whether the member was seen neither to come back nor to be restarted.
func (e *Eviction) IsAway() bool { return !e.CameBack() && e.Restart.IsZero() }

func (e *Eviction) returnedWith(line *clientlog.Event) { e.Return, e.Restart = line, time.Time{} }
