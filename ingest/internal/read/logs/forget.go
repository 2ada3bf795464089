package logs

import (
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/read/logs/layout"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// A Follower goes by when lines arrived, as their own stamps may be missing or in an unknown zone.
type arrival struct {
	at    time.Time
	lines int          // so far
	stamp layout.Stamp // of the last of them
}

// mostIntroductions bounds the old start-up records that stay, where each restart brings new client ids.
const mostIntroductions = 200

// Arrived notes that the lines so far had been written by then.
func (f *Follower) Arrived(at time.Time) {
	if f.r != nil {
		f.arrivals = append(f.arrivals, arrival{at: at, lines: f.r.totals.Lines, stamp: f.r.latestStamp()})
	}
}

// Forget drops the lines that arrived before a time, and reports whether there were any.
func (f *Follower) Forget(before time.Time) bool {
	old := 0
	for old < len(f.arrivals) && f.arrivals[old].at.Before(before) {
		old++
	}
	if old > 0 {
		f.r.forget(f.arrivals[old-1].lines+1, f.arrivals[old-1].stamp)
		f.arrivals = slices.Delete(f.arrivals, 0, old)
	}
	return old > 0
}

// KeepLast drops what the log's own stamps put more than a span before its end, and reports whether there was any.
// It is for the lines that were there before the log was followed.
func (f *Follower) KeepLast(span time.Duration) bool {
	kept := f.Reduced()
	if kept == nil || kept.Totals.Last.IsZero() {
		return false
	}
	from := kept.Totals.Last
	if from.Micros -= span.Microseconds(); from.Micros <= kept.Totals.First.Micros {
		return false
	}
	first := kept.Totals.Lines + 1
	for _, record := range kept.Records {
		if record.Time.Micros >= from.Micros {
			first = min(first, record.Line)
		}
	}
	for _, activity := range kept.Activities {
		if activity.From.Micros >= from.Micros {
			first = min(first, activity.Line)
		}
	}
	f.r.forget(first, from)
	return true
}

// forget drops what was kept of the lines before the first. It fills new stores, which fold as little as at the start.
func (r *reducer) forget(first int, from layout.Stamp) {
	r.totals.First = from
	r.records.forget(first)

	fresh := newActivityKeeper()
	keep := func(a *Activity) bool { return a.Line >= first }
	refill(r.activities.consumers, fresh.consumers, keep)
	refill(r.activities.others, fresh.others, keep)
	r.activities.bareLines = 0

	isOld := func(e Excerpt) bool { return e.Line < first }
	r.gcLines = slices.DeleteFunc(r.gcLines, isOld)
	r.dumps.kept, r.statistics.kept = slices.DeleteFunc(r.dumps.kept, isOld), slices.DeleteFunc(r.statistics.kept, isOld)
	r.dumps.size, r.dumps.dropped, r.statistics.size = 0, 0, 0
	for _, dump := range r.dumps.kept {
		r.dumps.size += len(dump.Text) + itemOverhead
	}
	for _, statistics := range r.statistics.kept {
		r.statistics.size += len(statistics.Text)
	}

	var contexts contextKeeper
	for i := max(r.context.started-maxContexts, 0); i < r.context.started; i++ {
		if one := r.context.ring[i%maxContexts]; one.line+linesBefore >= first {
			contexts.ring[contexts.started], contexts.wanted = one, r.context.wanted
			contexts.started++
		}
	}
	r.context = contexts
}

func (k *recordKeeper) forget(first int) {
	for i := len(k.open) - 1; i >= 0; i-- {
		if k.open[i].lastLine < first {
			k.close(i)
		}
	}
	introductions := k.introductionsBefore(first)
	fresh := newRecordKeeper()
	for i, old := range k.stores() {
		refill(old, fresh.stores()[i], func(record *Record) bool { return record.Line >= first || introductions[record.Line] })
	}
}

// introductionsBefore returns the old lines that still hold: each consumer's last settings, subscription and assignment.
func (k *recordKeeper) introductionsBefore(first int) map[int]bool {
	var lines []int
	for _, s := range []*recordStore{k.startups, k.membership} {
		for _, one := range s.all {
			items := one.items()
			recent, _ := slices.BinarySearchFunc(items, first, func(r Record, line int) int { return r.Line - line })
			if recent == 0 {
				continue
			}
			last := items[recent-1 : recent]
			kind := parseRecords(last)[0].Match.Kind()
			introduces := s == k.startups || kind == evidence.Subscribed || kind == evidence.Joined || kind == evidence.Assigned
			if introduces && last[0].Repeats == 0 {
				lines = append(lines, last[0].Line)
			}
		}
	}
	slices.Sort(lines)
	kept := map[int]bool{}
	for _, line := range lines[max(len(lines)-mostIntroductions, 0):] {
		kept[line] = true
	}
	return kept
}

// refill gives a store the limits of an empty one, and of its own items those to keep.
func refill[T any, P foldable[T]](s, empty *store[T, P], keep func(*T) bool) {
	for _, one := range s.all {
		items := one.items()
		for i := range items {
			if item := &items[i]; keep(item) {
				*empty.place(one.key, P(item).size()) = *item
			}
		}
	}
	*s = *empty
}
