// Package facts does the groundwork that all rules share: it sorts evidence by
// group, finds the latest episode, and measures lag, membership, threads and
// hosts within it. It names no cause.
package facts

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Group is what the evidence shows of one consumer group.
type Group struct {
	Name  string
	Hints evidence.Hints
	Notes []string // what was assumed on the way
	// Span covers all of the group's timed evidence.
	Span     Span
	Settings Settings

	// Over the whole evidence, in time order.
	Tracks    []*Track // by partition, without the abandoned ones
	Abandoned []*Track // commits left on topics that the group no longer reads
	Lag       []Total  // of the whole group
	Censuses  []Census // who was in the group
	Consumers []*Consumer
	History   []*Event // every log event
	Topics    []evidence.Topic
	// CommitCadence is the usual time between commits; 0 if too few were seen.
	CommitCadence time.Duration
	// CadenceSeen means that samples came more often than commits, so that CommitCadence is not just their spacing.
	CadenceSeen bool

	// Episode is the latest significant trouble, or nil if there was none.
	Episode *Episode

	// Within the episode, or over the whole evidence if there is none.
	Lagging    []*Track // behind, in whatever way
	Still      []*Track // without commits, however briefly that was watched
	Frozen     []*Track // without commits for long enough to call it a stall
	Losing     []*Track // whose owners work and don't keep up
	Events     []*Event
	Evictions  []*Eviction
	Threads    []*Thread // the consumers' own
	Dumps      []*evidence.ThreadDump
	Deadlocks  []Deadlock
	RecordTime RecordTime
	GC         []GC
	CPU        []CPU
	Links      []Link

	seen      *evidence.Set // this group's share of the evidence
	hosts     hostNames
	evictions []*Eviction // of all episodes
	records   recordLines
	// shownInterval is the max.poll.interval.ms that evictions show, where no setting was seen and the default can't hold.
	shownInterval Value
	jvms          map[*evidence.ThreadDump]jvm
	totals        *Track // the lag history, if it is not split by partition
}

// Build sorts the evidence by group and works out each group's facts.
func Build(set *evidence.Set) []*Group {
	var groups []*Group
	for _, share := range splitByGroup(withinHints(set)) {
		groups = append(groups, build(share.name, share.set))
	}
	return groups
}

func build(name string, set *evidence.Set) *Group {
	g := &Group{Name: name, Hints: set.Hints, Topics: set.Topics, seen: set, hosts: newHostNames(set)}
	g.readLog()
	g.Settings = g.settingsAt(time.Time{})
	g.inferInterval()
	g.readTracks()
	g.inferSilentEvictions()
	g.readCensuses()
	g.setAbandonedAside()
	g.Span = g.evidenceSpan()
	g.findEvictions()
	g.readRecordLines()
	g.followCourses()
	g.setBackgroundErrorsAside()
	g.findEpisode()

	g.narrowToEpisode()
	g.sortTracksByCourse()
	g.readThreads()
	g.findOwners()
	g.readRecordLines() // again, now that the episode and the threads are known
	g.RecordTime = g.measureRecordTime()
	g.GC, g.CPU, g.Links = g.readGC(), g.readCPU(), g.readLinks()
	return g
}

func (g *Group) note(text string) { g.Notes = append(g.Notes, text) }

// HasLog reports whether any log says something about the group's consumers.
func (g *Group) HasLog() bool { return len(g.History) > 0 }

// HasOffsetSeries reports whether the movement of commits can be judged.
func (g *Group) HasOffsetSeries() bool {
	return slices.ContainsFunc(g.Tracks, func(t *Track) bool { return len(t.positions) >= 2 })
}

// LogEnd is the time of a log's last record, whether or not it was kept.
func (g *Group) LogEnd(file string) time.Time {
	var end time.Time
	for _, source := range g.seen.Sources {
		if source.File == file && source.Kind == evidence.KindLog {
			end = later(end, source.To)
		}
	}
	if until := g.Hints.Until; !until.IsZero() && end.After(until) {
		return until
	}
	return end
}

// Excluded is the time that the sources cover, if --since and --until leave none of it.
func (g *Group) Excluded() Span {
	var covered Span
	for _, source := range g.seen.Sources {
		covered = covered.With(source.From).With(source.To)
	}
	if covered.To.Before(g.Hints.Since) || !notAfter(covered.From, g.Hints.Until) {
		return covered
	}
	return Span{}
}

func (g *Group) evidenceSpan() Span {
	var span Span
	for _, census := range g.Censuses {
		span = span.With(census.At)
	}
	for _, total := range g.Lag {
		span = span.With(total.At)
	}
	for _, event := range g.History {
		span = span.With(event.At).With(event.End())
	}
	for _, consumer := range g.Consumers {
		span = span.With(consumer.LogEnd)
	}
	return span
}
