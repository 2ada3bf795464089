package logs

import (
	"slices"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
)

const (
	// CoarsestLevel folds a series into spans of over a month.
	CoarsestLevel = 20
	// headStart is how many levels a log with a warning or an error of Kafka's stays behind the others.
	headStart = 4
)

// Size estimates the bytes that the log holds, without its thread dumps.
func (r *Reduced) Size() int {
	size := sizeOf(r.Records) + sizeOf(r.Activities)
	for _, excerpt := range slices.Concat(r.Context, r.GC, r.Statistics) {
		size += itemOverhead + len(excerpt.Text)
	}
	return size
}

// Coarsen makes the log one of many that share a budget. With each level, half as many repeats stay exact, and the older
// ones fold into spans that are twice as wide. Counts and histograms survive. Going to a level at once, or step by step, gives the same.
func (r *Reduced) Coarsen(level int) {
	if level <= r.level {
		return
	}
	records := parseRecords(r.Records)
	from, to := r.level, level
	if r.level = level; slices.ContainsFunc(records, showsTrouble) {
		from, to = max(from-headStart, 0), to-headStart
	}
	if to <= 0 {
		return
	}
	const exactAtFirst = 512
	depth, span := max(exactAtFirst>>to, minDepth), layout.Minute<<to/2

	var x examiner
	var series grouper[uint64, Record]
	for _, record := range records {
		series.add(x.seriesAndRecord(record))
	}
	r.Records = withoutDigests(foldOlder(series.groups, depth, span))
	r.Activities = foldOlder(seriesOfActivities(r.Activities), depth, span)
	r.Context = newest(r.Context, max(maxContexts>>to, 1))
	r.GC = newest(r.GC, max(maxGCLines>>to, exactAtFirst/2))
	for range to - from {
		r.Statistics = thinStatistics(r.Statistics)
	}
	r.dropUnusedPlaces()
}

func showsTrouble(record parsed) bool {
	return record.Line.Level >= layout.Warn && record.Match.ByKafka()
}

// foldOlder folds all but the newest items of each series by spans of time.
func foldOlder[T any, P foldable[T]](all [][]T, depth int, span int64) (kept []T) {
	for _, items := range all {
		old := max(len(items)-depth, 0)
		kept = append(append(kept, foldBySpan[T, P](items[:old], span)...), items[old:]...)
	}
	return inLineOrder[T, P](kept)
}

func newest(excerpts []Excerpt, count int) []Excerpt {
	return slices.Clone(excerpts[max(len(excerpts)-count, 0):])
}
