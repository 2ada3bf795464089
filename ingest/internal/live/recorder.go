package live

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/recording"
)

// clientLife is how long one Kafka client serves. It remembers every group that it has seen, and asks only once for retention.
const clientLife = time.Hour

// A Recorder samples its sources without end, and takes dumps only when it is asked to.
// Its methods must not be called concurrently.
type Recorder struct {
	options Options
	plan    recording.Plan
	meter   *meter
	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup

	groups    groupSources
	held      []*held // the groups' stores and the pprof endpoints
	processes []*followed
	finder    finder
}

// Record starts to sample. A source that fails is reported and tried again; an error means that the options can't be used.
func Record(options Options, plan recording.Plan) (*Recorder, error) {
	options.Timeout, options.Interval = cmp.Or(options.Timeout, defaultTimeout), cmp.Or(options.Interval, usualInterval)
	r := &Recorder{options: options, plan: plan, meter: newMeter(Options{})}
	var err error
	if r.groups, err = newGroupSources(options, r.meter); err != nil {
		return nil, err
	}
	r.ctx, r.stop = context.WithCancel(context.Background())
	if err := r.followNamed(); err != nil {
		r.Close()
		return nil, err
	}
	for _, source := range slices.Concat(r.groups.sources(), newPprofSources(options, r.meter)) {
		r.held = append(r.held, r.start(r.ctx, source))
	}
	return r, nil
}

// start samples a source in the background, unless it is one of dumps.
func (r *Recorder) start(ctx context.Context, source source) *held {
	h := hold(source, r.plan.Say)
	if _, onDemand := source.(*dumpSource); onDemand {
		return h
	}
	r.running.Go(func() {
		defer source.close()
		ticks, renewed := time.Tick(r.options.Interval), time.Now()
		for ctx.Err() == nil {
			h.sample(ctx)
			if store, ok := source.(*store); ok {
				var missing Result
				r.groups.explainMissing(&missing)
				h.sayFailures(missing.Failures)
				if time.Since(renewed) > clientLife {
					store.renew()
					renewed = time.Now()
				}
			}
			select {
			case <-ctx.Done():
			case <-ticks:
			}
		}
	})
	return h
}

// renew makes the store forget, with its next sample, the groups that are gone.
func (s *store) renew() {
	s.brokers.close()
	s.brokers.kafka = nil
	s.mu.Lock()
	defer s.mu.Unlock()
	s.catalogue.stale = true
}

// heldOf returns the sources of some processes, and those that are of none.
func (r *Recorder) heldOf(processes []*followed) []*held {
	all := slices.Clone(r.held)
	for _, process := range processes {
		all = append(all, process.held...)
	}
	return all
}

// Poll adds to the news the groups' latest samples, and the processes that have ended.
func (r *Recorder) Poll(news *recording.News) {
	news.Exits = r.noteExits()
	r.findProcesses()
	var latest evidence.Set
	for _, h := range r.held {
		if entry, isNew := h.latest(); isNew {
			_ = Read(entry, &latest) // It was written here, a moment ago.
		}
	}
	news.Snapshots = latest.Snapshots
}

// Dump asks every running process for its stacks, in the background, and returns how many it asked.
func (r *Recorder) Dump() (asked int) {
	for _, h := range r.heldOf(r.alive()) {
		if _, dumps := h.source.(*dumpSource); dumps && h.busy.CompareAndSwap(false, true) {
			asked++
			r.running.Go(func() {
				h.sample(r.ctx)
				h.busy.Store(false)
			})
		}
	}
	return asked
}

// Forget drops what was seen before a time.
func (r *Recorder) Forget(before time.Time) {
	r.processes = slices.DeleteFunc(r.processes, func(p *followed) bool { return p.reported && p.ended.Before(before) })
	for _, h := range r.heldOf(r.processes) {
		h.forget(before)
	}
}

// Result returns what is held: all of it, or only the groups.
func (r *Recorder) Result(whole bool) Result {
	var result Result
	var sources []source
	for _, h := range r.heldOf(r.processes) {
		if _, isStore := h.source.(*store); whole || isStore {
			h.source.collect(&result)
		}
		sources = append(sources, h.source)
	}
	r.groups.explainMissing(&result)
	result.Zone = zoneOf(sources)
	return result
}

// Close stops the sampling.
func (r *Recorder) Close() {
	r.stop()
	r.running.Wait()
	r.groups.security.Close()
	for _, process := range r.processes {
		if !process.reported {
			process.exit.Close()
		}
	}
}
