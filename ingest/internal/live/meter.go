package live

import (
	"sync"
	"time"
)

const progressInterval = 500 * time.Millisecond

// A meter counts what was gathered and reports progress.
type meter struct {
	start  time.Time
	report func(Progress)

	mu        sync.Mutex
	progress  Progress
	announced map[string]bool // nil until the capture is known to go on
}

func newMeter(options Options) *meter {
	m := &meter{start: time.Now(), report: options.Progress, progress: Progress{Duration: options.Duration}}
	if m.report == nil {
		m.report = func(Progress) {}
	}
	return m
}

// run reports progress until stop is called.
func (m *meter) run() (stop func()) {
	stopped := make(chan struct{})
	var ticking sync.WaitGroup
	ticking.Go(func() {
		for {
			select {
			case <-stopped:
				m.update(func(p *Progress) { p.Done = true })
				return
			case <-time.After(progressInterval):
				m.update(func(*Progress) {})
			}
		}
	})
	return func() {
		close(stopped)
		ticking.Wait()
	}
}

func (m *meter) update(change func(*Progress)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change(&m.progress)
	m.progress.Elapsed = time.Since(m.start)
	m.report(m.progress)
}

// announce tells of the first round's failures at once, so that nobody waits
// out a window for a source that is not being read.
func (m *meter) announce(early Result) {
	if m.progress.Duration == 0 {
		return
	}
	m.mu.Lock()
	m.announced = map[string]bool{}
	m.mu.Unlock()
	for _, failure := range early.Failures {
		m.problem(failure.Source, failure.Reason)
	}
}

func (m *meter) problem(source, reason string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.announced == nil || m.announced[reason] {
		return
	}
	m.announced[reason] = true
	progress := m.progress
	progress.Problem = source + ": " + reason
	m.report(progress)
}
