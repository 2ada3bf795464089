package live

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/live/wire"
	"github.com/lagmortem/lagmortem/internal/human"
)

// maxProblems keeps a cluster with a thousand forbidden groups from filling the screen.
const maxProblems = 10

// A track gathers one entry, and the problems that were met on the way.
type track struct {
	source string // names it to the user
	meter  *meter

	mu       sync.Mutex
	entry    Entry
	problems []string
	gaps     []gap
}

// A gap is the samples that were missed for one reason.
type gap struct {
	reason   string
	from, to time.Time
	count    int
}

// add records a sample. One that was cut short is kept only if there is no other.
func (t *track) add(ctx context.Context, sample wire.Sample) {
	sample.At = sample.At.UTC().Truncate(time.Millisecond)
	line, err := json.Marshal(sample)
	if err != nil {
		t.miss(ctx, err)
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.entry.Data == nil {
		t.entry.From = sample.At
	} else if ctx.Err() != nil {
		return
	}
	t.entry.To = sample.At
	t.entry.Data = append(append(t.entry.Data, line...), '\n')
}

// warn notes something that the samples lack.
func (t *track) warn(problem string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !slices.Contains(t.problems, problem) {
		t.problems = append(t.problems, problem)
	}
}

// miss notes a sample that could not be taken.
func (t *track) miss(ctx context.Context, err error) {
	if ctx.Err() != nil {
		return
	}
	now, reason := time.Now(), err.Error()
	t.mu.Lock()
	defer t.mu.Unlock()
	i := slices.IndexFunc(t.gaps, func(g gap) bool { return g.reason == reason })
	if i < 0 {
		i, t.gaps = len(t.gaps), append(t.gaps, gap{reason: reason, from: now})
	}
	t.gaps[i].to = now
	t.gaps[i].count++
	if t.entry.Data != nil {
		t.meter.problem(t.source, reason)
	}
}

// collect adds the entry, or a failure if there is no sample and a reason for that.
func (t *track) collect(into *Result) {
	t.mu.Lock()
	defer t.mu.Unlock()
	var notes []string
	for _, missed := range t.gaps {
		if t.entry.Data == nil {
			notes = append(notes, missed.reason)
		} else {
			notes = append(notes, missed.String())
		}
	}
	for _, problem := range t.problems {
		if !slices.Contains(notes, problem) {
			notes = append(notes, problem)
		}
	}
	if len(notes) > maxProblems {
		notes = append(notes[:maxProblems], "and "+human.Count(len(notes)-maxProblems, "more problem"))
	}
	switch {
	case t.entry.Data != nil:
		entry := t.entry
		entry.Warnings = notes
		into.Entries = append(into.Entries, entry)
	case len(notes) > 0:
		into.Failures = append(into.Failures, Failure{
			Source: t.source, Kind: t.entry.Kind, Host: t.entry.Host, Reason: strings.Join(notes, ". "),
		})
	}
}

func (g gap) String() string {
	if g.count == 1 {
		return fmt.Sprintf("a gap at %s: %s", human.Clock(g.from), g.reason)
	}
	return fmt.Sprintf("a gap of %s between %s and %s: %s", human.Count(g.count, "sample"), human.Clock(g.from), human.Clock(g.to), g.reason)
}
