package live

import (
	"context"
	"debug/buildinfo"
	"errors"
	"fmt"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/live/host"
	"github.com/lagmortem/lagmortem/ingest/internal/live/jvm"
	"github.com/lagmortem/lagmortem/ingest/internal/live/pyspy"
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
		counters := &hostSource{process: process, machine: &machine, cpu: newTrack("CPU", "cpu.jsonl", evidence.KindCPU)}
		if namespace := process.NetworkNamespace(); !networks[namespace] {
			networks[namespace] = true // Processes that share interfaces would count their traffic twice.
			counters.network = newTrack("network", "network.jsonl", evidence.KindNetwork)
		}
		sources = append(sources, counters)
		sources = append(sources, runtimeSources(options, process, machine.Name, newTrack)...)
	}
	return sources
}

// runtimeSources returns what can be had from inside a process: a JVM's dumps and GC counters, or Python's stacks.
func runtimeSources(options Options, process *host.Process, machine string, newTrack trackMaker) []source {
	name := fmt.Sprint("pid ", process.PID)
	dumps := &dumpSource{track: newTrack("thread dumps", "threads", evidence.KindThreadDump), process: name, pid: process.PID}
	refused := func(what string, err error) []source {
		return []source{failed{Source: name + ", " + what, Kind: evidence.KindThreadDump, Host: machine, Reason: err.Error()}}
	}
	java, err := jvm.Open(process)
	switch {
	case err == nil:
		java.SignalEmbedded, dumps.take = options.SignalEmbeddedJVM, java.Dump
		if !java.SignalEmbedded && java.IsEmbedded() && pyspy.IsPython(process) {
			if spy, err := pyspy.Open(process, options.Timeout); err == nil {
				dumps.take = dated(spy.Dump)
			}
		}
		return []source{dumps, &gcSource{track: newTrack("GC counters", "gc.jsonl", evidence.KindGC), pid: process.PID, jvm: java}}
	case !errors.Is(err, jvm.ErrNoJVM):
		return refused("thread dumps and GC counters", err)
	case pyspy.IsPython(process):
		spy, err := pyspy.Open(process, options.Timeout)
		if err != nil {
			return refused("thread dumps", err)
		}
		dumps.take = dated(spy.Dump)
		return []source{dumps}
	case !isGo(process):
		return refused("thread dumps and GC counters", fmt.Errorf("%w%s", err, suggestChild(process)))
	case len(options.Pprof) == 0:
		const advice = "for a Go program's goroutines, give --pprof with its debug address"
		return refused("thread dumps", fmt.Errorf("%w; %s%s", err, advice, suggestChild(process)))
	}
	return nil
}

type trackMaker func(what, file string, kind evidence.SourceKind) *track

func isGo(process *host.Process) bool {
	_, err := buildinfo.ReadFile(process.Path("exe"))
	return err == nil
}

// suggestChild serves whoever gave the id of a wrapper script.
func suggestChild(process *host.Process) string {
	for _, name := range []string{"java", "python3", "python"} {
		if children := process.Children(name); len(children) > 0 {
			return fmt.Sprintf("; its child is %s: give --pid %d", name, children[0])
		}
	}
	return ""
}

// failed is a source that could not be opened.
type failed Failure

func (failed) schedule(Options) schedule { return schedule{} }
func (failed) sample(context.Context)    {}
func (failed) close()                    {}
func (f failed) collect(into *Result)    { into.Failures = append(into.Failures, Failure(f)) }

// hostSource reads the host's counters, as one process sees them.
type hostSource struct {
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
	s.cpu.add(ctx, wire.Sample{At: time.Now(), PID: s.process.PID, CPU: &cpu, Machine: s.machine})
	s.machine = nil
	if s.network == nil {
		return
	}
	if interfaces, err := s.process.Interfaces(); err != nil {
		s.network.miss(ctx, err)
	} else if len(interfaces) > 0 {
		s.network.add(ctx, wire.Sample{At: time.Now(), PID: s.process.PID, Interfaces: interfaces})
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
