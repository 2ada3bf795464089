package parse

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// logCopy is one entry's view of a log. Two entries may show the same log: it
// was gathered twice while it grew, or someone saved an excerpt beside it.
type logCopy struct {
	*evidence.Set
	timespan.Span
	stream string
	lines  map[eventLine]bool
}

type eventLine struct {
	at   int64
	text string
}

func lineOf(event evidence.Event) eventLine { return eventLine{event.At.UnixNano(), event.Text} }

// trimOverlappingLogs takes from each log the stretch of time that a fuller copy covers.
func trimOverlappingLogs(sets []*evidence.Set) {
	var copies []*logCopy
	for _, set := range sets {
		if source := set.Sources[0]; source.Kind == evidence.KindLog && len(set.Events) > 0 && !source.From.IsZero() {
			log := &logCopy{Set: set, Span: timespan.Of(source.From, source.To), stream: set.Events[0].Stream, lines: map[eventLine]bool{}}
			for _, event := range set.Events {
				log.lines[lineOf(event)] = true
			}
			copies = append(copies, log)
		}
	}
	slices.SortStableFunc(copies, func(a, b *logCopy) int { return cmp.Compare(b.Sources[0].Records, a.Sources[0].Records) })
	holders := map[eventLine][]int{} // of each line, among the fuller copies
	for i, lesser := range copies {
		sharing := map[int]bool{}
		for line := range lesser.lines {
			for _, fuller := range holders[line] {
				sharing[fuller] = true
			}
			holders[line] = append(holders[line], i)
		}
		for _, fuller := range slices.Sorted(maps.Keys(sharing)) {
			if lesser.repeats(copies[fuller]) {
				lesser.yieldTo(copies[fuller])
			}
		}
	}
}

// repeats reports whether the other log has this one's events, to the letter,
// for the time that both cover. Two processes log some lines alike, never most.
func (l *logCopy) repeats(other *logCopy) bool {
	if !sameHost(l.Sources[0].Host, other.Sources[0].Host) || l.From.After(other.To) || l.To.Before(other.From) {
		return false
	}
	shared, all := 0, 0
	for _, event := range l.Events {
		if other.contains(event.At) {
			all++
			if other.lines[lineOf(event)] {
				shared++
			}
		}
	}
	// Repeats fold differently where a copy starts or ends, so a few may not match.
	const enough = 0.9
	if shared == 0 || float64(shared) < enough*float64(all) {
		return false
	}
	const byChance = 2 // replicas that are told the same thing in the same instant
	return shared > byChance || shared == len(l.Events) && l.mayBeExcerptOf(other)
}

func sameHost(a, b string) bool { return a == b || a == "" || b == "" }

// mayBeExcerptOf decides where the events are too few: the other has the same name, or more records.
func (l *logCopy) mayBeExcerptOf(other *logCopy) bool {
	base := func(stream string) string { return stream[strings.LastIndexAny(stream, "/:")+1:] }
	return base(l.stream) == base(other.stream) || l.Sources[0].Records < other.Sources[0].Records
}

func (l *logCopy) yieldTo(fuller *logCopy) {
	l.Events = slices.DeleteFunc(l.Events, func(e evidence.Event) bool { return fuller.contains(e.At) })
	l.Activities = slices.DeleteFunc(l.Activities, func(a evidence.Activity) bool { return fuller.contains(a.From) })
	l.Settings = slices.DeleteFunc(l.Settings, func(s evidence.Settings) bool { return fuller.contains(s.At) })
	if from, to := l.stream, fuller.stream; from != to {
		renameStreams(l.Set, func(stream string) string {
			if stream == from {
				return to
			}
			return stream
		})
		l.stream = to
	}
	warn(l.Set, "overlaps "+fuller.Sources[0].File+"; the records that both hold were counted once")
}

// contains is false for a line without a time, which may be anywhere in its file.
func (l *logCopy) contains(at time.Time) bool { return !at.Before(l.From) && !at.After(l.To) }
