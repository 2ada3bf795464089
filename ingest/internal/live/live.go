// Package live samples running systems over a window of time, and reads what
// it stored back into evidence.
package live

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/live/pprof"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// defaultTimeout gives a struggling server time, and reports a silent one well within 15 s.
const defaultTimeout = 7 * time.Second

// Options say what to capture.
type Options struct {
	Bootstrap     []string
	Groups        []string // none means all
	CommandConfig string   // a file's path
	KafkaVersion  string
	ZooKeeper     string // "zk1:2181,zk2:2181/chroot"
	ZooKeeperAuth string // "user:password"
	PIDs          []int
	Pprof         []pprof.Endpoint
	// SignalEmbeddedJVM allows SIGQUIT to a process that holds a JVM and is no Java launcher.
	SignalEmbeddedJVM bool

	Duration time.Duration // 0 takes one snapshot
	Interval time.Duration // 0 suits it to the duration
	Timeout  time.Duration // for one request; 0 means defaultTimeout
	Progress func(Progress)
}

// Progress says how far a capture has come. Calls never overlap.
type Progress struct {
	Elapsed, Duration time.Duration
	Samples, Dumps    int
	// Problem is set once for each thing that fails while the capture goes on.
	Problem string
	Done    bool
}

// Result is what a capture gathered.
type Result struct {
	Entries  []Entry
	Dumps    []Dump
	Failures []Failure
	Zone     string // of the host: an IANA name, or an offset such as "+02:00"
	// Flags are those that reached the cluster, as a command line has them. They hold no secret.
	Flags string
}

// Entry is one source's samples.
type Entry struct {
	Name     string
	Kind     evidence.SourceKind
	Host     string
	From, To time.Time
	Warnings []string
	Data     []byte // a wire.Sample on each line
}

// Dump is a thread dump as the runtime or py-spy wrote it.
type Dump struct {
	Name, Host string
	PID        int
	At         time.Time
	Text       string
}

// Failure is a source that gave nothing.
type Failure struct {
	Source       string
	Kind         evidence.SourceKind
	Host, Reason string
}

// A source is sampled on its own schedule, so that a slow one holds up no other.
type source interface {
	schedule(Options) schedule
	sample(ctx context.Context)
	// collect adds what was gathered so far to the result.
	collect(into *Result)
	close()
}

// Capture samples every source until the window or the context ends, and
// returns what it gathered. It gives up after the first round if that yields
// nothing, unless the cluster is only in trouble. An error means that the options can't be used.
func Capture(ctx context.Context, options Options) (Result, error) {
	options.Timeout = cmp.Or(options.Timeout, defaultTimeout)
	meter := newMeter(options)
	groups, err := newGroupSources(options, meter)
	if err != nil {
		return Result{}, err
	}
	defer groups.security.Close()
	processes := newProcessSources(options, meter)
	sources := slices.Concat(groups.sources(), processes, newPprofSources(options, meter))
	gather := func() Result {
		var result Result
		for _, source := range sources {
			source.collect(&result)
		}
		groups.explainMissing(&result)
		return result
	}

	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	var firstRound, running sync.WaitGroup
	firstRound.Add(len(sources))
	for _, source := range sources {
		running.Go(func() {
			defer source.close()
			source.sample(ctx)
			firstRound.Done()
			source.schedule(options).follow(ctx, meter.start, source.sample)
		})
	}
	stop := meter.run()
	firstRound.Wait()
	if early := gather(); len(early.Entries)+len(early.Dumps) == 0 && !groups.mayRecover() {
		giveUp()
	} else if ctx.Err() == nil {
		meter.announce(early)
	}
	running.Wait()
	stop()
	result := gather()
	result.Zone = zoneOf(processes)
	return result, nil
}
