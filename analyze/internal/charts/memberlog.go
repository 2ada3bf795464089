package charts

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/membership"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

func lanesFromLogs(g *episode.Episode) []diagnosis.Lane {
	evictions := map[*clientlog.Event]*membership.Eviction{}
	for _, eviction := range g.Evictions {
		evictions[eviction.Event] = eviction
	}
	listed := map[string][]time.Time{}
	for _, sample := range g.MemberSamples {
		for _, member := range sample.Members {
			listed[member.ID] = append(listed[member.ID], sample.At)
		}
	}
	var lanes []diagnosis.Lane
	for _, consumer := range g.Consumers {
		r := logReader{tracer: tracer{lane: diagnosis.Lane{Name: consumer.Name}}, owned: map[evidence.Partition]bool{}}
		for _, id := range consumer.Members {
			r.listed = append(r.listed, listed[id]...)
		}
		for _, e := range consumer.Events {
			if !e.At.IsZero() {
				r.read(e, evictions[e])
			}
		}
		if r.state == away {
			r.enter(mark{}, r.eviction.At.Add(absence(g, r.eviction)))
		} else {
			r.enter(mark{}, slices.MaxFunc(append(r.listed, consumer.LogEnd), time.Time.Compare))
		}
		if slices.ContainsFunc(r.lane.Spans, func(s diagnosis.Span) bool { return s.To.After(s.From) }) {
			lanes = append(lanes, r.lane)
		}
	}
	return lanes
}

// logReader follows one consumer through its log.
type logReader struct {
	tracer
	owned    map[evidence.Partition]bool
	eviction *membership.Eviction // the latest
	listed   []time.Time          // when a sample of the group showed it
	previous time.Time            // of the last event
	// foldedUntil ends a stretch whose repeated lines were folded, so that their order is lost.
	foldedUntil time.Time
}

func (r *logReader) read(e *clientlog.Event, eviction *membership.Eviction) {
	defer func() { r.previous = e.At }()
	switch {
	case e.Count > 1 && (eviction != nil || e.Is(evidence.Joined, evidence.Joining)) && e.End().Sub(e.At) > timespan.ClockSkew:
		if eviction != nil {
			r.instant(evicted, e)
		}
		r.enter(cycling, e.At)
		r.foldedUntil = e.End()
	case eviction != nil:
		if r.state == (mark{}) && len(r.lane.Spans) == 0 {
			r.enter(owning, eviction.Batch().From)
		}
		r.enter(away, e.At)
		r.instant(evicted, e)
		r.eviction = eviction
		clear(r.owned)
	case e.Is(evidence.Subscribed):
		if r.state != away { // a process that was killed logged no end
			r.enter(mark{}, r.lastSeenBefore(e.At))
		}
		r.leave(e.At)
		r.instant(launched, e)
	case e.Is(evidence.ConsumerDied, evidence.OutOfMemory):
		r.leave(e.At)
		r.instant(died, e)
	case e.Is(evidence.Closed):
		if r.state != (mark{}) {
			r.leave(e.At)
			r.instant(stopped, e)
		}
	case e.Is(evidence.InstanceFenced):
		r.leave(e.At)
		r.instant(fenced, e)
	case e.At.Before(r.foldedUntil), r.state == away && e != r.eviction.Return:
	default:
		r.readMembership(e)
	}
}

func (r *logReader) readMembership(e *clientlog.Event) {
	without := joining // the state if it then owns nothing
	switch e.Kind {
	case evidence.Assigned, evidence.Resumed:
		for _, partition := range e.Partitions {
			r.owned[partition] = true
		}
		without = idle
	case evidence.Revoked:
		for _, partition := range e.Partitions {
			delete(r.owned, partition)
		}
	case evidence.SessionExpired:
		r.instant(cutOff, e)
	case evidence.Lost:
		clear(r.owned)
	case evidence.Joined:
		without = present
	case evidence.Joining:
	default:
		if r.state != away {
			return
		}
	}
	if len(r.owned) > 0 {
		r.enter(owning, e.At)
	} else {
		r.enter(without, e.At)
	}
}

func (r *logReader) instant(m mark, e *clientlog.Event) {
	span := diagnosis.Span{From: e.At, To: e.At, Label: m.label, Tone: m.tone, Evidence: quoted(e.Quote())}
	r.lane.Spans = append(r.lane.Spans, span)
}

func (r *logReader) leave(at time.Time) {
	r.enter(mark{}, at)
	clear(r.owned)
}

func (r *logReader) lastSeenBefore(limit time.Time) time.Time {
	seen := lists.Filter(r.listed, func(t time.Time) bool { return t.Before(limit) })
	return slices.MaxFunc(append(seen, r.previous), time.Time.Compare)
}
