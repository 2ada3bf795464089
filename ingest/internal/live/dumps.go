package live

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/live/host"
	"github.com/lagmortem/lagmortem/ingest/internal/live/jvm"
	"github.com/lagmortem/lagmortem/ingest/internal/live/pprof"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// A dumper takes one process's stacks, in the form that a JVM's come in: dated on their first line.
type dumper func(context.Context) (jvm.Dump, error)

// dated makes a dumper of a tool that prints no time.
func dated(take func(context.Context) (string, error)) dumper {
	return func(ctx context.Context) (jvm.Dump, error) {
		text, err := take(ctx)
		return jvm.Dated(text, time.Now()), err
	}
}

// newPprofSources returns a source for each Go program.
func newPprofSources(options Options, meter *meter) []source {
	var sources []source
	for i, endpoint := range options.Pprof {
		entry := Entry{Name: fmt.Sprintf("pprof-%d-goroutines", i+1), Kind: evidence.KindThreadDump, Host: hostOf(endpoint)}
		// Nothing but the port tells two programs on one host apart.
		isNeighbour := func(other pprof.Endpoint) bool {
			return other.Address() != endpoint.Address() && hostOf(other) == entry.Host
		}
		if slices.ContainsFunc(options.Pprof, isNeighbour) {
			entry.Host = endpoint.Address()
		}
		process := "pprof at " + endpoint.Address()
		sources = append(sources, &dumpSource{
			track:   &track{source: process, meter: meter, entry: entry},
			process: process,
			take:    dated(func(ctx context.Context) (string, error) { return endpoint.Dump(ctx, options.Timeout) }),
		})
	}
	return sources
}

func hostOf(endpoint pprof.Endpoint) string {
	name, isLocal := endpoint.Host()
	if machine, err := os.Hostname(); isLocal && err == nil {
		return machine
	}
	return name
}

// dumpSource uses its track for the problems only.
type dumpSource struct {
	*track
	process string // names it to the user
	pid     int    // 0 if unknown
	take    dumper

	mu     sync.Mutex
	dumps  []Dump
	offset evidence.Maybe[time.Duration] // of a JVM's clock from UTC
}

func (s *dumpSource) schedule(options Options) schedule { return dumpSchedule(options) }

func (s *dumpSource) sample(ctx context.Context) {
	dump, err := s.take(ctx)
	if errors.Is(err, host.ErrEnded) {
		return
	}
	if err != nil {
		s.miss(ctx, err)
		return
	}
	s.mu.Lock()
	s.offset = dump.ZoneOffset
	s.dumps = append(s.dumps, Dump{Host: s.entry.Host, PID: s.pid, At: dump.At, Text: dump.Text})
	s.mu.Unlock()
	s.meter.update(func(p *Progress) { p.Dumps++ })
}

func (s *dumpSource) collect(into *Result) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, dump := range s.dumps { // They are numbered only now, as a recorder forgets the oldest.
		dump.Name = fmt.Sprintf("%s-%d.txt", s.entry.Name, i+1)
		into.Dumps = append(into.Dumps, dump)
	}
	failures := len(into.Failures)
	s.track.collect(into)
	if len(s.dumps) > 0 && len(into.Failures) > failures {
		into.Failures[failures].Source = s.process + ", some thread dumps"
	}
}

func (s *dumpSource) zoneOffset() evidence.Maybe[time.Duration] {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.offset
}

func (s *dumpSource) close() {}
