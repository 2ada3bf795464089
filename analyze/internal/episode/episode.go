// Package episode runs the steps that all rules build on, and joins their results. It names no cause.
package episode

import (
	"slices"
	"sync"

	"github.com/lagmortem/lagmortem/analyze/internal/access"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/cluster"
	"github.com/lagmortem/lagmortem/analyze/internal/config"
	"github.com/lagmortem/lagmortem/analyze/internal/handling"
	"github.com/lagmortem/lagmortem/analyze/internal/incident"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/membership"
	"github.com/lagmortem/lagmortem/analyze/internal/metrics"
	"github.com/lagmortem/lagmortem/analyze/internal/owners"
	"github.com/lagmortem/lagmortem/analyze/internal/resources"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/analyze/internal/subjects"
	"github.com/lagmortem/lagmortem/analyze/internal/workloads"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/parallel"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// Episode is what the evidence shows of one consumer group's latest trouble, or of all of its time if it had none.
// Nothing changes it once it is built.
type Episode struct {
	Name  string // of the group
	Hints evidence.Hints
	Notes []string // what was assumed on the way
	// Others are the errors of brokers and of processes that nothing ties to the group. No rule may take them for its own.
	Others []evidence.Event
	// Leftover marks the nameless group of log lines that fit none of the named ones.
	Leftover bool
	// Span covers all of the group's timed evidence.
	Span timespan.Span
	// Incident is the latest significant trouble, or nil if there was none.
	Incident   *incident.Incident
	Settings   config.Settings
	RecordTime handling.RecordTime
	Pods       *workloads.History
	Metrics    metrics.Lines
	// Supposed are the ties between pods and the group that nothing proves.
	Supposed []subjects.Supposition
	// Overruns are the batches that outlasted the session, where heartbeats wait for the handler.
	Overruns []handling.Overrun
	// Outages are those of the incident's time.
	Outages []*cluster.Outage
	// Additions are partitions of the group's topics that it has not taken up.
	Additions []cluster.Addition

	*clientlog.Excerpt
	*lag.Backlog
	*membership.Changes
	*stacks.Profile
	*handling.Lines
	*cluster.Cluster
	*cluster.Layout
	resources.Usage

	set *evidence.Set // this group's share of the evidence
	// watched reads the offsets of all groups when first called, as few rules get that far.
	watched func() []Peer
	// clusterAccess reads the log once, however many commands are printed.
	clusterAccess func() access.Cluster
}

// Of sorts the evidence by group, and works out each group's episode.
func Of(set *evidence.Set) []*Episode { return Map(set, func(g *Episode) *Episode { return g }) }

// Map returns what use makes of each group's episode. It calls use for several at once, and keeps none of them.
func Map[T any](set *evidence.Set, use func(*Episode) T) []T {
	groups := subjects.Split(set)
	watched := sync.OnceValue(func() []Peer { return readPeers(groups[0].Watched) })
	return parallel.Map(groups, func(group subjects.Group) T {
		own := group.Evidence()
		episode := narrow(group, own, readHistory(own, group.BrokerChanges))
		episode.watched, episode.clusterAccess = watched, sync.OnceValue(episode.findClusterAccess)
		if _, isWatched := group.Watched[group.Name]; isWatched && len(group.Watched) == 1 {
			episode.watched = func() []Peer { return nil } // spares reading its own offsets again
		}
		return use(episode)
	})
}

// history is what the whole evidence shows.
type history struct {
	incident.Evidence
	config *config.History
	lines  *handling.Lines
	layout *cluster.Layout
	notes  []string
}

func readHistory(set *evidence.Set, brokerChanges []evidence.Event) history {
	written := clientlog.Read(set)
	configs, configNotes := config.Read(set, written)
	settings := configs.Latest()
	partitions, storeNotes := lag.Read(set)
	log, evictionNotes := membership.WithSilentEvictions(written, settings, partitions)
	offsets := lag.Consumed(partitions, set.Totals, log)
	samples := membership.ReadSamples(set)
	evictions := membership.FindEvictions(log, configs, offsets)
	lines := handling.ReadLines(set.Activities, log)
	trends := lag.Judge(offsets, lag.Consumers{
		Log: log, Settings: settings, Join: membership.AnyJoined(samples, log),
		MidBatch: handling.MidBatchTest(lines, offsets, evictions, settings),
	})
	layout := cluster.ReadLayout(set.Topics, set.Hints.Until, log)
	return history{
		Evidence: incident.Evidence{
			Log: log, Trends: trends, Members: membership.Follow(samples, evictions, log, trends, settings),
			Settings: settings, Dumps: set.Dumps, Span: spanOf(log, offsets, samples),
			Outages: layout.FindOutages(brokerChanges, trends), Additions: layout.FindAdditions(trends),
		},
		config: configs, lines: lines, layout: layout, notes: slices.Concat(configNotes, storeNotes, evictionNotes),
	}
}

// narrow finds the incident, and measures everything within it.
func narrow(group subjects.Group, set *evidence.Set, h history) *Episode {
	found := incident.Find(h.Evidence)
	window, worsening := found.Window().Value, found.Worsening(h.Trends)
	excerpt := h.Log.Within(found.Scope(h.Settings))
	changes := h.Members.During(window, excerpt)
	settings := h.settingsDuring(found, changes.Evictions)
	underWay := found.UnderWay(h.Log, h.Trends, changes.Evictions, settings)
	profile, dumpNotes := stacks.Read(set.Dumps, h.Log, underWay)
	owned, ownerNotes := owners.Find(owners.Evidence{
		Set: set, Offsets: h.Trends.Offsets, Consumers: h.Log.Consumers, Threads: profile.Threads,
		Settings: settings, Worsening: worsening,
	})
	backlog := h.Trends.During(found.Window(), owned)
	lines := h.lines.Within(found.Scope(settings), profile.Threads)
	measured := metrics.Read(set)
	meter := handling.Meter{
		Lines: lines, Members: changes, Backlog: backlog, Stacks: profile, Settings: settings,
		Window: window, Worsening: worsening, Metrics: measured,
	}
	pods := workloads.Read(set, measured)
	settings.PollRecords = meter.BatchSize()
	meter.Settings = settings
	return &Episode{
		Name: group.Name, Hints: set.Hints, Notes: slices.Concat(group.Notes, h.notes, dumpNotes, ownerNotes, pods.Notes()),
		Span: h.Span, Pods: pods, Metrics: measured, Supposed: group.Supposed,
		Others: group.Others, Leftover: group.Leftover,
		Incident: found, Settings: settings, RecordTime: meter.RecordTime(set.Hints.RecordTime),
		Overruns: meter.Overruns(excerpt), Excerpt: excerpt, Backlog: backlog, Changes: changes, Profile: profile, Lines: lines,
		Cluster: cluster.During(set.Topics, backlog, window), Layout: h.layout,
		Outages:   lists.Filter(h.Outages, func(o *cluster.Outage) bool { return found != nil && found.Overlaps(o.Span) }),
		Additions: h.Additions,
		Usage:     resources.Measure(set, profile.Threads, underWay, incident.Lead(settings)),
		set:       set,
	}
}

// settingsDuring returns those that the trouble came with, and not those of a later fix.
func (h history) settingsDuring(found *incident.Incident, evictions []*membership.Eviction) config.Settings {
	switch {
	case len(evictions) > 0:
		return h.config.At(evictions[len(evictions)-1].At)
	case found != nil:
		return h.config.At(found.Worsening(h.Trends).To)
	}
	return h.Settings
}

func spanOf(log *clientlog.Log, offsets *lag.Offsets, samples []membership.Sample) timespan.Span {
	span := offsets.LagSpan()
	for _, sample := range samples {
		span = span.With(sample.At)
	}
	for _, event := range log.History {
		span = span.With(event.At).With(event.End())
	}
	for _, consumer := range log.Consumers {
		span = span.With(consumer.LogEnd)
	}
	return span
}
