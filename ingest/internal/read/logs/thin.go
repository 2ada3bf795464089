package logs

import (
	"math"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// The first cycle and the last few always stay whole: they show how the trouble
// began, and how it repeats now. Of lines that mean nothing, one of each stays.
const (
	wholeCycles = 3
	exactItems  = 8 // of a series, in a log that has no cycles
)

// Ends of a range of lines to fold that are no lines.
const (
	pastLastLine = math.MaxInt - 1
	olderHalf    = math.MaxInt // of each series
)

// Thin makes the log one step smaller, and reports whether it could. Histograms,
// true counts, times of first and last repeats, and changes of owner all survive.
func (r *Reduced) Thin() bool {
	before := len(r.Records) + len(r.Activities) + len(r.Context) + len(r.Statistics)
	r.Context = nil
	records := parseRecords(r.Records)
	from, to := thinnable(records)
	r.Records = thinRecords(records, from, to)
	r.Activities = thinSeries(seriesOfActivities(r.Activities), from, to)
	r.Statistics = thinStatistics(r.Statistics)
	r.dropUnusedPlaces()
	smaller := len(r.Records)+len(r.Activities)+len(r.Statistics) < before
	r.Totals.Thinned = r.Totals.Thinned || smaller
	return smaller
}

// thinnable returns the lines to fold: the older half of the cycles from one
// eviction to the next that are still whole. With no cycles, it is olderHalf.
func thinnable(records []parsed) (from, to int) {
	var starts []int
	cycles, rejoined := false, true
	for _, record := range records {
		switch kind := record.Match.Kind(); {
		case isEviction(kind) && record.kept.Repeats > 0:
			cycles = true
		case isEviction(kind) && rejoined:
			starts, rejoined = append(starts, record.kept.Line), false
		case kind == evidence.Joined || kind == evidence.Assigned || kind == evidence.GroupStabilized:
			rejoined = true
		}
	}
	spare := len(starts) - 1 - wholeCycles
	switch {
	case spare > 0:
		return starts[1], starts[1+min(spare/2+1, spare)]
	case cycles || len(starts) > 1:
		return 0, 0
	}
	return 0, olderHalf
}

// thinSeries folds each series' items between two lines into one.
func thinSeries[T any, P foldable[T]](all [][]T, from, to int) []T {
	var kept []T
	for _, items := range all {
		position := func(line int) int {
			at, _ := slices.BinarySearchFunc(items, line, func(item T, line int) int {
				own, _ := P(&item).start()
				return own - line
			})
			return at
		}
		first, end := position(from), position(to)
		if to == olderHalf {
			first, end = min(1, len(items)), min(len(items)/2+2, len(items)-exactItems)
		}
		if end = max(end, first); end > first {
			for i := first + 1; i < end; i++ {
				P(&items[first]).absorb(&items[i])
			}
			items = slices.Delete(items, first+1, end)
		}
		kept = append(kept, items...)
	}
	return inLineOrder[T, P](kept)
}

// grouper gathers items by key, in the order that the keys first appear.
type grouper[K comparable, T any] struct {
	index  map[K]int
	groups [][]T
}

func (g *grouper[K, T]) add(key K, item T) {
	if g.index == nil {
		g.index = map[K]int{}
	}
	if _, found := g.index[key]; !found {
		g.index[key], g.groups = len(g.groups), append(g.groups, nil)
	}
	g.groups[g.index[key]] = append(g.groups[g.index[key]], item)
}

func thinRecords(records []parsed, from, to int) []Record {
	var x examiner
	var meaningful, meaningless grouper[uint64, Record]
	for i, record := range records {
		key, kept := x.seriesAndRecord(record)
		events := record.Events(record.polling)
		switch {
		case slices.ContainsFunc(events, changesOwner):
			meaningful.add(key^uint64(i+1)<<32, kept) // a series of its own never folds
		case record.IsConfigDump(), len(events) > 0:
			meaningful.add(key, kept)
		default:
			meaningless.add(key, kept)
		}
	}
	thinned := thinSeries(meaningful.groups, from, to)
	thinned = append(thinned, thinSeries(meaningless.groups, 0, pastLastLine)...)
	return withoutDigests(inLineOrder(thinned))
}

// seriesAndRecord says which kept records may fold together, and returns the record ready for that.
func (x *examiner) seriesAndRecord(record parsed) (key uint64, kept Record) {
	e := entry{line: record.Line, match: record.Match, kind: record.Match.Kind(), provesThread: record.polling}
	e.line.Stream = record.kept.Stream
	key, kept = x.seriesOf(&e), *record.kept
	_, rest, _ := strings.Cut(kept.Text, "\n")
	kept.digest = mix(mix(0, record.Line.Message), rest)
	for _, event := range record.Events(record.polling) {
		key = x.mixShape(mix(key, string(event.Kind)), event.Detail)
	}
	if record.IsConfigDump() {
		key ^= kept.digest
	}
	return key, kept
}

func changesOwner(event evidence.Event) bool {
	switch event.Kind {
	case evidence.Assigned, evidence.AssignmentShare, evidence.Revoked, evidence.Lost:
		return len(event.Partitions) > 0
	}
	return false
}

func seriesOfActivities(activities []Activity) [][]Activity {
	var series grouper[[3]string, Activity]
	for _, a := range activities {
		series.add([3]string{a.Stream, a.Thread, a.Shape}, a)
	}
	return series.groups
}
