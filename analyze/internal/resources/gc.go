package resources

import (
	"cmp"
	"strconv"
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// GC is one JVM's garbage collection during the episode.
type GC struct {
	Host    string
	Watched time.Duration // 0 if the source gives no span
	Paused  time.Duration
	Pauses  []Pause // in order; from counters, one for each step in which the total rose
	// HeapFull means that full collections no longer free the heap.
	HeapFull bool
	Quote    cite.Quote
}

// Pause is a stop of the JVM: one collection, or several back to back. From counters it is an estimate.
type Pause struct {
	Span     timespan.Span // unknown if the source has only the JVM's uptime
	Duration time.Duration
	Quote    cite.Quote
}

// Share is the part of the watched time that the JVM stood still.
func (gc GC) Share() float64 {
	if gc.Watched <= 0 {
		return 0
	}
	return min(float64(gc.Paused)/float64(gc.Watched), 1)
}

// Longest is the longest pause.
func (gc GC) Longest() Pause {
	if len(gc.Pauses) == 0 {
		return Pause{}
	}
	return lists.Most(gc.Pauses, func(p Pause) time.Duration { return p.Duration })
}

// WithLongestPause returns the JVM that stood still the longest at a time. There must be one.
func WithLongestPause(jvms []GC) GC {
	return lists.Most(jvms, func(gc GC) time.Duration { return gc.Longest().Duration })
}

func processKey(origin evidence.Origin) string {
	if origin.PID != 0 {
		return origin.Host + "/" + strconv.Itoa(origin.PID)
	}
	return origin.Host + "/" + origin.File
}

func readGC(set *evidence.Set, scope timespan.Span) []GC {
	var all []GC
	pauses := lists.Filter(set.GCPauses, func(p evidence.GCPause) bool { return scope.Holds(p.Start) })
	for _, own := range lists.Series(pauses, func(p evidence.GCPause) string { return processKey(p.Origin) },
		func(a, b evidence.GCPause) int { return cmp.Or(a.Start.Compare(b.Start), cmp.Compare(a.Line, b.Line)) }) {
		all = append(all, gcFromPauses(own))
	}
	counters := lists.Filter(set.GCCounters, func(c evidence.GCCounter) bool { return mayBeWithin(scope, c.Stamp) })
	for _, own := range lists.Series(counters, func(c evidence.GCCounter) string { return processKey(c.Origin) },
		func(a, b evidence.GCCounter) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Line, b.Line)) }) {
		if gc := gcFromCounters(own); gc.Watched > 0 || gc.Paused > 0 {
			all = append(all, gc)
		}
	}
	return all
}

// fullHeap is the share of the heap that, left after a full collection, gives the application no room.
const fullHeap = 0.9

func gcFromPauses(pauses []evidence.GCPause) GC {
	first, last := pauses[0], pauses[len(pauses)-1]
	gc := GC{Host: first.Host, Quote: cite.Of(last.Origin, evidence.KindGC)}
	if !first.Start.IsZero() {
		gc.Watched = last.Start.Sub(first.Start) + last.Duration
	} else if first.Uptime.Known && last.Uptime.Known {
		gc.Watched = last.Uptime.Value - first.Uptime.Value + last.Duration
	}
	const shortestSpan = 10 * time.Second // a lone pause fills its own span
	gc.Watched = max(gc.Watched, shortestSpan)
	for _, pause := range pauses {
		gc.Paused += pause.Duration
		start := pause.Start
		if start.IsZero() && pause.Uptime.Known {
			start = time.Unix(0, 0).Add(pause.Uptime.Value)
		}
		gc.add(Pause{timespan.At(start).Widen(0, pause.Duration), pause.Duration, cite.Of(pause.Origin, evidence.KindGC)})
		if pause.Full && pause.HeapSize > 0 {
			gc.HeapFull = float64(pause.HeapAfter) >= fullHeap*float64(pause.HeapSize)
		}
	}
	for i := range gc.Pauses {
		if first.Start.IsZero() {
			gc.Pauses[i].Span = timespan.Span{}
		}
	}
	return gc
}

// add joins a pause to the one before if the application had no real chance to run in between.
func (gc *GC) add(pause Pause) {
	const breath = 250 * time.Millisecond
	if len(gc.Pauses) == 0 {
		gc.Pauses = []Pause{pause}
		return
	}
	last := &gc.Pauses[len(gc.Pauses)-1]
	gap := pause.Span.From.Sub(last.Span.To)
	if !pause.Span.Known() || !last.Span.Known() || gap > min(breath, pause.Duration/2) {
		gc.Pauses = append(gc.Pauses, pause)
		return
	}
	if pause.Duration >= last.Duration/2 {
		last.Quote = pause.Quote
	}
	last.Span, last.Duration = last.Span.With(pause.Span.To), last.Duration+pause.Duration
}

func gcFromCounters(counters []evidence.GCCounter) GC {
	last := counters[len(counters)-1]
	gc := GC{Host: last.Host, Quote: cite.Of(last.Origin, evidence.KindGC)}
	for i := 1; i < len(counters); i++ {
		a, b := counters[i-1], counters[i]
		paused := b.Time - a.Time
		if paused < 0 {
			continue // the JVM restarted
		}
		gc.Watched += timeBetween(a, b)
		gc.Paused += paused
		if paused > 0 {
			paused = longestStop(a, b)
			// A pause is added to the total only when it ends.
			pause := Pause{Duration: paused, Quote: cite.Of(b.Origin, evidence.KindGC)}
			if b.Exact() {
				pause.Span = timespan.Of(b.At.Add(-paused), b.At)
			}
			gc.add(pause)
		}
	}
	gc.HeapFull = last.OldUsed.Value >= fullHeap && last.Full.Value > counters[0].Full.Value
	return gc
}

// timeBetween is 0 if it is not known.
func timeBetween(a, b evidence.GCCounter) time.Duration {
	switch {
	case a.Uptime.Known && b.Uptime.Value > a.Uptime.Value:
		return b.Uptime.Value - a.Uptime.Value
	case b.Interval > 0:
		return b.Interval
	case a.Exact() && b.Exact():
		return b.At.Sub(a.At)
	}
	return 0
}

// backToBack is the share of the time at which collections leave the application no real chance to run.
const backToBack = 0.9

// longestStop estimates one stop from the rise in the total: many short collections are not one long one.
// Where there were full collections, they took nearly all of it.
func longestStop(a, b evidence.GCCounter) time.Duration {
	paused := b.Time - a.Time
	if step := timeBetween(a, b); step > 0 && paused.Seconds() >= backToBack*step.Seconds() {
		return paused
	}
	return paused / time.Duration(max(cmp.Or(b.Full.Value-a.Full.Value, b.Young.Value-a.Young.Value), 1))
}
