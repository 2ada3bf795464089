package episode

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/membership"
	"github.com/lagmortem/lagmortem/analyze/internal/subjects"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// Questions whose answers take the results of several steps.

// Window is the span that rules look at: the incident's, or all of time.
func (g *Episode) Window() timespan.Span { return g.Incident.Window().Value }

// Worsening is the part of the episode in which partitions stood still or lost ground.
func (g *Episode) Worsening() timespan.Span { return g.Incident.Worsening(g.Trends) }

// PodWindow is the span in which what Kubernetes did bears on the group: the episode's, else that of the group's
// own evidence, else the hour up to the last kill.
func (g *Episode) PodWindow() timespan.Span {
	switch {
	case g.Window().Known():
		return g.Incident.Scope(g.Settings)
	case g.Span.Known():
		return g.Span.Widen(time.Minute, time.Hour)
	}
	return timespan.At(g.Pods.KillSpan().To).Widen(time.Hour, time.Hour)
}

// HealthGaps lists the reasons why the offsets, however calm, do not prove the group healthy.
func (g *Episode) HealthGaps() []lag.Gap { return g.Gaps(g.Span.To) }

// LagAsOf is when the lag was last seen, if other evidence goes on well after that; else zero.
func (g *Episode) LagAsOf() time.Time { return g.AsOf(g.Span.To) }

// Absence is how long an evicted member that never came back was watched for.
func (g *Episode) Absence(e *membership.Eviction) time.Duration { return g.TimeAway(e, g.Threads) }

// BatchWasFull reports whether enough records were waiting to fill the batch that overran.
func (g *Episode) BatchWasFull(e *membership.Eviction) bool {
	return g.FilledBatch(e, g.Settings.PollRecords.Value)
}

// LargestBatch is the most records that the track's owner can have polled by a time, with some slack.
func (g *Episode) LargestBatch(track *lag.Track, at time.Time) int64 {
	return g.LargestPoll(track.Series, at, g.Settings.PollRecords.Value)
}

// BestPace is the highest commit rate that one member kept up from a time on. It errs low.
func (g *Episode) BestPace(since time.Time) float64 {
	return g.BestMemberRate(timespan.Of(since, g.Span.To), g.Settings.PollRecords.Value)
}

// FullBatch is how long max.poll.records take at the mean record time.
func (g *Episode) FullBatch() time.Duration {
	return human.Seconds(g.RecordTime.Mean.Seconds() * float64(g.Settings.PollRecords.Value))
}

// TroubledHosts names the hosts whose members lag or dropped out; none if that is not known.
func (g *Episode) TroubledHosts() []string {
	hosts := lists.Distinct(g.Lagging, func(t *lag.Track) string { return t.Owner.Host })
	for _, e := range g.Events {
		if e.Severity() == clientlog.Major && e.Consumer != nil && e.Consumer.Host != "" {
			hosts = lists.WithName(hosts, e.Consumer.Host)
		}
	}
	return hosts
}

// OnTroubledHost reports whether a reading is of a host whose members lag or dropped out.
// One that can't be placed is only if the members on all hosts do.
func (g *Episode) OnTroubledHost(host string) bool {
	troubled := g.TroubledHosts()
	if len(troubled) == 0 || subjects.IsAmong(host, troubled) {
		return true
	}
	spared := slices.ContainsFunc(g.Tracks, func(t *lag.Track) bool {
		return t.Owner.Host != "" && !subjects.IsAmong(t.Owner.Host, troubled)
	})
	return !spared && subjects.MayBeAmong(host, troubled)
}

// UntimedViews counts the samples of offsets that could not be placed in time.
func (g *Episode) UntimedViews() int {
	return len(lists.Filter(g.set.Snapshots, func(s evidence.Snapshot) bool { return len(s.Rows) > 0 && !s.Exact() }))
}

// Excluded is the time that the sources cover, if --since and --until leave none of it.
func (g *Episode) Excluded() timespan.Span {
	var covered timespan.Span
	for _, source := range g.set.Sources {
		covered = covered.With(source.From).With(source.To)
	}
	if covered.To.Before(g.Hints.Since) || !timespan.NotAfter(covered.From, g.Hints.Until) {
		return covered
	}
	return timespan.Span{}
}

// LogStart is the time of the first record of a process's log, whether or not it was kept.
func (g *Episode) LogStart(stream string) time.Time {
	files := map[string]bool{}
	var span timespan.Span
	for _, e := range g.History {
		if e.Stream == stream {
			files[e.File], span = true, span.With(e.At)
		}
	}
	for _, source := range g.set.Sources {
		if files[source.File] && source.Kind == evidence.KindLog {
			span = span.With(source.From)
		}
	}
	return timespan.Later(span.From, g.Hints.Since)
}

// HasApplicationLog reports whether the application's own log was read, with or without lines of the Kafka client.
func (g *Episode) HasApplicationLog() bool { return len(g.set.Activities) > 0 }
