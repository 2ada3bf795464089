package live

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/live/host"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/recording"
)

const (
	// mostProcesses keeps a pattern that matches too much from loading the machine.
	mostProcesses = 16
	// A search reads every process's command line, so it is frequent only while a restart is to be expected.
	usualSearchGap, eagerSearchGap = 15 * time.Second, 500 * time.Millisecond
	eagerFor                       = time.Minute
	// reapTime is how long a parent may take to collect a process's exit status.
	reapTime = 2 * time.Second
)

// followed is one run of a process.
type followed struct {
	*host.Process
	held []*held
	stop context.CancelFunc
	exit host.ExitWatch
	// restartsAs is the command line of one that was named by its id, until its successor is found.
	restartsAs string
	network    evidence.Maybe[string] // the namespace whose interfaces it samples, if any

	ended    time.Time
	reported bool
}

// finder looks for processes.
type finder struct {
	searched, eagerSince time.Time
	// awaited are the command lines of the processes that were named by their ids and have ended.
	awaited []string
	// bystanders had such a command line already, and so are other replicas.
	bystanders []int
	full       bool
}

// followNamed fails for an id that is no process, as there is then nothing to know its successor by.
func (r *Recorder) followNamed() error {
	for _, pid := range r.options.PIDs {
		process, err := host.Open(pid)
		if err != nil {
			return fmt.Errorf("pid %d: %w", pid, err)
		}
		line := process.CommandLine()
		r.follow(process).restartsAs = line
		r.finder.bystanders = append(r.finder.bystanders, host.Find(func(other string) bool { return other == line })...)
	}
	r.finder.eagerSince = time.Now()
	if r.findProcesses(); r.plan.Process != nil && len(r.processes) == len(r.options.PIDs) {
		r.plan.Say("No process with an open socket matches --process %q yet", r.plan.Process)
	}
	return nil
}

func (r *Recorder) follow(process *host.Process) *followed {
	r.plan.Say("Following process %d (%s)", process.PID, process.Name)
	ctx, stop := context.WithCancel(r.ctx)
	f := &followed{Process: process, stop: stop, exit: process.WatchExit()}
	namespace := evidence.Known(process.NetworkNamespace())
	if !slices.ContainsFunc(r.alive(), func(other *followed) bool { return other.network == namespace }) {
		f.network = namespace
	}
	options := r.options
	options.PIDs = []int{process.PID}
	for _, source := range newProcessSources(options, r.meter) {
		if counters, ok := source.(*hostSource); ok && !f.network.Known {
			counters.network = nil // The traffic would count twice.
		}
		f.held = append(f.held, r.start(ctx, source))
	}
	r.processes = append(r.processes, f)
	return f
}

func (r *Recorder) alive() []*followed {
	return slices.DeleteFunc(slices.Clone(r.processes), func(p *followed) bool { return !p.ended.IsZero() })
}

func (r *Recorder) findProcesses() {
	finder, gap := &r.finder, usualSearchGap
	if time.Since(finder.eagerSince) < eagerFor {
		gap = eagerSearchGap
	}
	if r.plan.Process == nil && len(finder.awaited) == 0 || time.Since(finder.searched) < gap {
		return
	}
	finder.searched = time.Now()
	byPattern := func(line string) bool { return r.plan.Process != nil && r.plan.Process.MatchString(line) }
	for _, pid := range host.Find(func(line string) bool { return byPattern(line) || slices.Contains(finder.awaited, line) }) {
		alive := r.alive()
		if slices.ContainsFunc(alive, func(p *followed) bool { return p.PID == pid }) {
			continue
		}
		process, err := host.Open(pid)
		if err != nil {
			continue // It has ended already.
		}
		line := process.CommandLine()
		switch at := slices.Index(finder.awaited, line); {
		case at >= 0 && !slices.Contains(finder.bystanders, pid):
			r.follow(process).restartsAs = line
			finder.awaited = slices.Delete(finder.awaited, at, at+1)
		case !byPattern(line):
		case len(alive) < mostProcesses:
			r.follow(process)
		case !finder.full:
			finder.full = true
			r.plan.Say("--process matches more than %d processes, which is the limit; the others are not followed", mostProcesses)
		}
	}
}

func (r *Recorder) noteExits() (exits []recording.Exit) {
	for _, p := range r.processes {
		if p.reported {
			continue
		}
		if p.ended.IsZero() {
			if _, err := p.Stat(); err == nil {
				continue
			}
			p.stop()
			p.ended = time.Now()
			r.finder.eagerSince = p.ended
			if p.restartsAs != "" {
				r.finder.awaited = append(r.finder.awaited, p.restartsAs)
			}
		}
		exit := recording.Exit{PID: p.PID, At: p.ended, How: "ended"}
		if how, abnormal, known := p.exit.Status(); known {
			exit.How, exit.Abnormal = how, evidence.Known(abnormal)
		} else if time.Since(p.ended) < reapTime {
			continue
		}
		p.exit.Close()
		p.reported, exits = true, append(exits, exit)
		p.noteEnd(exit)
	}
	return exits
}

// noteEnd puts into the bundle how the process ended.
func (p *followed) noteEnd(exit recording.Exit) {
	for _, h := range p.held {
		if counters, ok := h.source.(*hostSource); ok {
			counters.cpu.miss(context.Background(), fmt.Errorf("the process %s", exit.How))
		}
	}
}
