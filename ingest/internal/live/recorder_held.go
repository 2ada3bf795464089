package live

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/live/host"
	"github.com/lagmortem/lagmortem/ingest/internal/live/wire"
)

const (
	// mostHeld bounds the bytes of one source's samples, or of its dumps. The oldest go first.
	mostHeld = 16 << 20
	overHeld = "older samples were dropped, to stay within 16 MiB of memory"
)

// held is a source that is sampled without end, so that its past must be let go of.
type held struct {
	source source
	tracks []*track
	say    func(string, ...any)

	busy     atomic.Bool // a dump is being taken
	lastRead time.Time   // the time of the sample that latest returned

	mu     sync.Mutex
	said   map[string]time.Time // when each problem was reported
	outage []string             // the reasons why samples have been missed since the last one
}

// hold finds the tracks of a source, or reports why it could not be opened.
func hold(source source, say func(string, ...any)) *held {
	h := &held{source: source, say: say, said: map[string]time.Time{}}
	switch s := source.(type) {
	case *store:
		h.tracks = []*track{s.track}
	case *dumpSource:
		h.tracks = []*track{s.track}
	case *gcSource:
		h.tracks = []*track{s.track}
	case *hostSource:
		h.tracks = slices.DeleteFunc([]*track{s.cpu, s.network}, func(t *track) bool { return t == nil })
	case failed:
		h.sayFailures([]Failure{Failure(s)})
	}
	return h
}

// sample takes one, and reports what has begun or ceased to go wrong.
func (h *held) sample(ctx context.Context) {
	began := time.Now()
	h.source.sample(ctx)
	if ctx.Err() != nil {
		return
	}
	var problems []Failure
	var missed []string
	for _, t := range h.tracks {
		t.mu.Lock()
		for _, gap := range t.gaps {
			if !gap.to.Before(began) && gap.reason != host.ErrEnded.Error() {
				problems, missed = append(problems, Failure{Source: t.source, Reason: gap.reason}), append(missed, gap.reason)
			}
		}
		for _, problem := range t.problems[:min(len(t.problems), maxProblems)] {
			problems = append(problems, Failure{Source: t.source, Reason: problem})
		}
		t.mu.Unlock()
	}
	h.sayFailures(problems)
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(missed) > 0 {
		earlier := h.outage[:min(len(h.outage), maxProblems)] // A reason may be worded anew each time.
		h.outage = slices.Compact(slices.Sorted(slices.Values(append(missed, earlier...))))
	} else if h.outage != nil {
		h.say("%s: read again", h.tracks[0].source)
		maps.DeleteFunc(h.said, func(reason string, _ time.Time) bool { return slices.Contains(h.outage, reason) })
		h.outage = nil
	}
}

func (h *held) sayFailures(failures []Failure) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, failure := range failures {
		if _, said := h.said[failure.Reason]; !said {
			h.said[failure.Reason] = time.Now()
			h.say("%s: %s", failure.Source, failure.Reason)
		}
	}
}

// latest returns the last sample of groups, and whether it is one that was not returned before.
func (h *held) latest() (entry Entry, isNew bool) {
	if s, ok := h.source.(*store); ok {
		s.track.mu.Lock()
		defer s.track.mu.Unlock()
		if entry = s.entry; entry.Data != nil && !entry.To.Equal(h.lastRead) {
			entry.Data, h.lastRead = entry.Data[bytes.LastIndexByte(entry.Data[:len(entry.Data)-1], '\n')+1:], entry.To
			return entry, true
		}
	}
	return Entry{}, false
}

// forget lets old problems go too. One that lasts is noted, and reported, anew.
func (h *held) forget(before time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	maps.DeleteFunc(h.said, func(_ string, at time.Time) bool { return at.Before(before) })
	for _, t := range h.tracks {
		t.mu.Lock()
		t.gaps = slices.DeleteFunc(t.gaps, func(g gap) bool { return g.to.Before(before) })
		t.problems = slices.DeleteFunc(t.problems, func(problem string) bool { return h.said[problem].IsZero() })
		tooLarge := t.entry.forget(before)
		t.mu.Unlock()
		if tooLarge {
			t.warn(overHeld)
		}
	}
	if s, ok := h.source.(*dumpSource); ok {
		s.mu.Lock()
		defer s.mu.Unlock()
		size, kept := 0, len(s.dumps)
		for kept > 0 && size < mostHeld && !s.dumps[kept-1].At.Before(before) {
			kept--
			size += len(s.dumps[kept].Text)
		}
		s.dumps = slices.Delete(s.dumps, 0, kept)
	}
}

// forget drops the samples from before a time, and reports whether later ones had to go too.
// It changes no byte in place, as a Result may share them.
func (e *Entry) forget(before time.Time) (tooLarge bool) {
	var machine *wire.Machine // is in the first sample only, and must stay
	for len(e.Data) > 0 && (e.From.Before(before) || len(e.Data) > mostHeld) {
		tooLarge = tooLarge || !e.From.Before(before)
		line, rest, _ := bytes.Cut(e.Data, []byte("\n"))
		if machine == nil {
			machine = decodeSample(line).Machine
		}
		e.Data, e.From = rest, decodeSample(rest).At
	}
	if len(e.Data) == 0 {
		e.Data = nil
	} else if machine != nil {
		_, rest, _ := bytes.Cut(e.Data, []byte("\n"))
		first := decodeSample(e.Data)
		first.Machine = machine
		line, _ := json.Marshal(first)
		e.Data = slices.Concat(line, []byte("\n"), rest)
	}
	return tooLarge
}

// decodeSample reads the first line of what a track wrote.
func decodeSample(data []byte) (sample wire.Sample) {
	line, _, _ := bytes.Cut(data, []byte("\n"))
	_ = json.Unmarshal(line, &sample)
	return sample
}
