package live

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/live/host"
	"github.com/lagmortem/lagmortem/ingest/internal/live/jvm"
	"github.com/lagmortem/lagmortem/ingest/internal/live/wire"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// newProcessSources returns the sources for every pid. A process that can't be
// read at all is one failure.
func newProcessSources(options Options, meter *meter) []source {
	var sources []source
	networks := map[string]bool{}
	for _, pid := range options.PIDs {
		process, err := host.Open(pid)
		if err != nil {
			sources = append(sources, failed{Source: fmt.Sprintf("pid %d", pid), Kind: evidence.KindCPU, Reason: err.Error()})
			continue
		}
		machine := process.Machine()
		newTrack := func(what, file string, kind evidence.SourceKind) *track {
			entry := Entry{Name: fmt.Sprintf("pid-%d-%s", pid, file), Kind: kind, Host: machine.Name}
			return &track{source: fmt.Sprintf("pid %d, %s", pid, what), meter: meter, entry: entry}
		}
		counters := &hostSource{pid: pid, process: process, machine: &machine, cpu: newTrack("CPU", "cpu.jsonl", evidence.KindCPU)}
		if namespace := process.NetworkNamespace(); !networks[namespace] {
			networks[namespace] = true // Processes that share interfaces would count their traffic twice.
			counters.network = newTrack("network", "network.jsonl", evidence.KindNetwork)
		}
		sources = append(sources, counters)

		java, err := jvm.Open(process)
		if err != nil {
			source := fmt.Sprintf("pid %d, thread dumps and GC counters", pid)
			sources = append(sources, failed{Source: source, Kind: evidence.KindThreadDump, Host: machine.Name, Reason: err.Error()})
			continue
		}
		sources = append(sources,
			&dumpSource{track: newTrack("thread dumps", "threads", evidence.KindThreadDump), pid: pid, jvm: java},
			&gcSource{track: newTrack("GC counters", "gc.jsonl", evidence.KindGC), pid: pid, jvm: java})
	}
	return sources
}

// failed is a source that could not be opened.
type failed Failure

func (failed) schedule(Options) schedule { return schedule{} }
func (failed) sample(context.Context)    {}
func (failed) close()                    {}
func (f failed) collect(into *Result)    { into.Failures = append(into.Failures, Failure(f)) }

// hostSource reads the host's counters, as one process sees them.
type hostSource struct {
	pid          int
	process      *host.Process
	machine      *wire.Machine // until it is recorded
	cpu, network *track        // network is nil if another process's covers it
}

func (s *hostSource) schedule(options Options) schedule { return hostSchedule(options) }

func (s *hostSource) sample(ctx context.Context) {
	cpu, err := s.process.CPU()
	if err != nil {
		s.cpu.miss(ctx, err)
		return
	}
	s.cpu.add(ctx, wire.Sample{At: time.Now(), PID: s.pid, CPU: &cpu, Machine: s.machine})
	s.machine = nil
	if s.network == nil {
		return
	}
	if interfaces, err := s.process.Interfaces(); err != nil {
		s.network.miss(ctx, err)
	} else if len(interfaces) > 0 {
		s.network.add(ctx, wire.Sample{At: time.Now(), PID: s.pid, Interfaces: interfaces})
	}
}

func (s *hostSource) collect(into *Result) {
	s.cpu.collect(into)
	if s.network != nil {
		s.network.collect(into)
	}
}

func (s *hostSource) close() {}

type gcSource struct {
	*track
	pid int
	jvm *jvm.JVM
}

func (s *gcSource) schedule(options Options) schedule { return sampleSchedule(options) }

func (s *gcSource) sample(ctx context.Context) {
	if gc, err := s.jvm.GC(); err == nil {
		s.add(ctx, wire.Sample{At: time.Now(), PID: s.pid, GC: &gc})
	} else if !errors.Is(err, host.ErrEnded) { // The host's source says that, once for all.
		s.miss(ctx, err)
	}
}

func (s *gcSource) close() {}

// dumpSource uses its track for the problems only.
type dumpSource struct {
	*track
	pid int
	jvm *jvm.JVM

	mu     sync.Mutex
	dumps  []Dump
	offset evidence.Maybe[time.Duration] // of the JVM's clock from UTC
}

func (s *dumpSource) schedule(options Options) schedule { return dumpSchedule(options) }

func (s *dumpSource) sample(ctx context.Context) {
	dump, err := s.jvm.Dump(ctx)
	if errors.Is(err, host.ErrEnded) {
		return
	}
	if err != nil {
		s.miss(ctx, err)
		return
	}
	s.mu.Lock()
	s.offset = dump.ZoneOffset
	s.dumps = append(s.dumps, Dump{
		Name: fmt.Sprintf("%s-%d.txt", s.entry.Name, len(s.dumps)+1), Host: s.entry.Host, PID: s.pid, At: dump.At, Text: dump.Text,
	})
	s.mu.Unlock()
	s.meter.update(func(p *Progress) { p.Dumps++ })
}

func (s *dumpSource) collect(into *Result) {
	s.mu.Lock()
	defer s.mu.Unlock()
	into.Dumps = append(into.Dumps, s.dumps...)
	failures := len(into.Failures)
	s.track.collect(into)
	if len(s.dumps) > 0 && len(into.Failures) > failures {
		into.Failures[failures].Source = fmt.Sprintf("pid %d, some thread dumps", s.pid)
	}
}

func (s *dumpSource) close() {}
