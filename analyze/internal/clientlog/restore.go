package clientlog

import (
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// Restore is one rebuilding of Kafka Streams' state stores.
type Restore struct {
	timespan.Span
	Events   []*Event
	Finished bool
	// Tasks are the numbers of the changelogs' partitions, which are those of the tasks' input too.
	Tasks []int32
	// Position and End add up the last offsets that were logged for the Changelogs. One that finished is at its end.
	Position, End int64
	Changelogs    int
	Pace          float64 // records a second; 0 if it was not seen
}

const (
	// progressInterval is how often Streams logs the progress of a restore, with some slack.
	progressInterval = 15 * time.Second
	// betweenRestores is longer than a restore goes without a line, however slow its changelog.
	betweenRestores = 2 * time.Minute
)

// LatestRestore returns the episode's last restore, or nil.
func (x *Excerpt) LatestRestore() *Restore {
	var latest *Restore
	for _, events := range lists.Series(x.EventsOf(evidence.Restoring), func(e *Event) string { return e.Stream }, InOrder) {
		if r := lastRestoreIn(events); latest == nil || r.outranks(latest) {
			latest = r
		}
	}
	return latest
}

// outranks prefers the later of two instances' restores or, if they ran at the same time, the longer.
func (r *Restore) outranks(other *Restore) bool {
	if r.Widen(progressInterval, progressInterval).Overlaps(other.Span) {
		return r.Duration() > other.Duration()
	}
	return r.To.After(other.To)
}

func lastRestoreIn(events []*Event) *Restore {
	r, silence := &Restore{}, betweenRestores
	for _, e := range events {
		began := e.At.Add(-e.Duration)
		if r.Known() && began.Sub(r.To) > silence {
			r = &Restore{}
		}
		if r.Events = append(r.Events, e); !e.At.IsZero() {
			r.Span = r.With(began).With(e.End())
		}
		if silence = betweenRestores; e.Reason == evidence.RestoreFinished {
			silence = progressInterval
		}
	}
	r.measure()
	return r
}

func (r *Restore) measure() {
	named := lists.Filter(r.Events, func(e *Event) bool { return len(e.Partitions) > 0 })
	changelog := func(e *Event) string { return e.Partitions[0].String() }
	r.Finished = r.Events[len(r.Events)-1].Reason == evidence.RestoreFinished
	for _, lines := range lists.Series(named, changelog, InOrder) {
		r.Tasks = append(r.Tasks, lines[0].Partitions[0].Number)
		progress := lists.Filter(lines, func(e *Event) bool { return e.Offset.Known && e.EndOffset.Known })
		if len(progress) == 0 {
			continue
		}
		first, last := progress[0], progress[len(progress)-1]
		r.End, r.Changelogs = r.End+last.EndOffset.Value, r.Changelogs+1
		if lines[len(lines)-1].Reason == evidence.RestoreFinished {
			r.Position += last.EndOffset.Value
			continue
		}
		r.Position, r.Finished = r.Position+min(last.Offset.Value, last.EndOffset.Value), false
		if last.At.After(first.At) {
			r.Pace += float64(last.Offset.Value-first.Offset.Value) / last.At.Sub(first.At).Seconds()
		}
	}
}
