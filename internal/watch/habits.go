package watch

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/recording"
)

const (
	// overdueFactor is how many of its usual waits a pulse may miss.
	overdueFactor = 3
	// shortestSilence spares a busy consumer's garbage collection.
	shortestSilence = 5 * time.Second
	// fewestBeats is what it takes to see a habit.
	fewestBeats = 3
	// habitLife is how long a wait counts as habit, and how long a pulse is remembered once it is no longer seen.
	habitLife = time.Hour
)

// habits knows how often each partition is committed and each thread logs a record, and so when one is overdue.
// It only decides when to take a dump. Whether there is trouble is for the analysis to say.
type habits struct {
	pulses map[string]*pulse
	// idleUntil is how long the latest offsets vouch that no record waits.
	idleUntil, sampled time.Time
}

// A pulse is a number that changes as long as work gets done.
type pulse struct {
	value int64
	since time.Time // that it has been unchanged while there was work to do
	seen  time.Time
	beats int
	// longest holds the two longest waits. The lesser is the habit, so that one hang does not become it.
	longest [2]wait
	// dumpedAt is the silence at the last dump. The next is due at twice that.
	dumpedAt time.Duration
}

type wait struct {
	length time.Duration
	ended  time.Time
}

// note takes in the news, and describes a silence that calls for a dump, if there is one.
func (h *habits) note(now time.Time, news recording.News) (silence string, isDue bool) {
	check := func(key, what string, at time.Time, value int64, waiting bool) {
		p := h.pulses[key]
		if p == nil {
			p = &pulse{value: value, since: at}
			h.pulses[key] = p
		}
		if p.note(at, value, waiting) {
			silence = cmp.Or(silence, fmt.Sprintf("no %s for %s, where there is usually one every %s",
				what, human.Duration(at.Sub(p.since).Round(time.Second)), human.Duration(max(p.usual().Round(time.Second), time.Second))))
		}
	}
	anyWaits := false // or may, for all that is known
	for _, snapshot := range news.Snapshots {
		for _, row := range snapshot.Rows {
			waits := row.HighWatermark().Value-row.Committed().Value > evidence.MarkerLag
			anyWaits = anyWaits || waits || !row.HighWatermark().Known
			if row.Committed().Known && row.HighWatermark().Known {
				what := "commit on " + row.Partition().String()
				check(what+string(snapshot.Protocol)+snapshot.Group, what, snapshot.At, row.Committed().Value, waits)
			}
		}
	}
	h.noteIdleness(now, news.Snapshots, anyWaits)
	for _, who := range slices.Sorted(maps.Keys(news.Work)) {
		check(who, "record line from "+who, now, news.Work[who], now.After(h.idleUntil))
	}
	maps.DeleteFunc(h.pulses, func(_ string, p *pulse) bool { return now.Sub(p.seen) > habitLife })
	return silence, silence != ""
}

// noteIdleness lets offsets vouch until two more samples are due, as the brokers may stop answering.
func (h *habits) noteIdleness(now time.Time, snapshots []evidence.Snapshot, anyWaits bool) {
	if len(snapshots) == 0 {
		return
	}
	h.idleUntil = time.Time{}
	if !anyWaits && !h.sampled.IsZero() {
		h.idleUntil = now.Add(2 * now.Sub(h.sampled))
	}
	h.sampled = now
}

// note reports whether a dump is due.
func (p *pulse) note(at time.Time, value int64, waiting bool) bool {
	p.seen = at
	silence := at.Sub(p.since)
	switch {
	case value != p.value:
		p.beat(wait{silence, at})
		p.value, p.since, p.dumpedAt = value, at, 0
	case !waiting:
		p.since, p.dumpedAt = at, 0
	case p.beats < fewestBeats, p.dumpedAt > longestWait/2: // It has no habit yet, or its work has gone elsewhere for good.
	case silence >= max(overdueFactor*p.usual(), shortestSilence, 2*p.dumpedAt):
		p.dumpedAt = silence
		return true
	}
	return false
}

func (p *pulse) beat(latest wait) {
	waits := slices.DeleteFunc([]wait{latest, p.longest[0], p.longest[1]}, func(w wait) bool {
		return latest.ended.Sub(w.ended) > habitLife
	})
	slices.SortStableFunc(waits, func(a, b wait) int { return cmp.Compare(b.length, a.length) })
	p.longest = [2]wait{waits[0], waits[min(1, len(waits)-1)]}
	p.beats++
}

func (p *pulse) usual() time.Duration { return p.longest[1].length }

// A ration is so many dumps an hour, and none right after another.
type ration struct {
	limit int
	spent []time.Time
}

// shortestDumpGap keeps several overdue pulses from each taking a dump of the same moment.
const shortestDumpGap = 3 * time.Second

func (r *ration) allows(now time.Time) bool {
	r.spent = slices.DeleteFunc(r.spent, func(at time.Time) bool { return now.Sub(at) > time.Hour })
	return len(r.spent) < r.limit && (len(r.spent) == 0 || now.Sub(r.spent[len(r.spent)-1]) >= shortestDumpGap)
}

func (r *ration) spend(now time.Time) { r.spent = append(r.spent, now) }
