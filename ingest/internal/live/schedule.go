package live

import (
	"context"
	"time"
)

const (
	usualInterval = 5 * time.Second
	// A default interval gives a short window enough samples for a trend, and a long one no more than a chart can show.
	fewestSteps, mostSteps = 4, 240

	// Each dump stops the JVM for a moment. Five tell stuck from slow; a long window gets a few more.
	usualDumpSteps, mostDumpSteps = 4, 19
	dumpInterval                  = 30 * time.Second
	shortestDumpInterval          = time.Second
)

// A schedule divides a window into equal steps, with a sample at each end of each.
type schedule struct {
	window time.Duration
	steps  int
	// needsTwo is for totals, which say nothing alone: a second sample is taken
	// even if the first outlasted the window.
	needsTwo bool
}

func sampleSchedule(options Options) schedule {
	if options.Duration == 0 {
		return schedule{}
	}
	if options.Interval > 0 {
		return schedule{window: options.Duration, steps: max(1, int(options.Duration/options.Interval))}
	}
	steps := min(max(int(options.Duration/usualInterval), fewestSteps), mostSteps)
	return schedule{window: options.Duration, steps: steps}
}

// rateSpan separates the two readings of the host that even a single snapshot takes.
const rateSpan = time.Second

func hostSchedule(options Options) schedule {
	planned := schedule{window: rateSpan, steps: 1}
	if options.Duration > 0 {
		planned = sampleSchedule(options)
	}
	planned.needsTwo = true
	return planned
}

func dumpSchedule(options Options) schedule {
	steps := min(max(int(options.Duration/dumpInterval), usualDumpSteps), mostDumpSteps)
	return schedule{window: options.Duration, steps: min(steps, int(options.Duration/shortestDumpInterval))}
}

// follow takes the samples after the first. Those whose time has passed while
// a slow one was being taken are left out.
func (s schedule) follow(ctx context.Context, start time.Time, sample func(context.Context)) {
	owed := s.needsTwo
	for step := 1; step <= s.steps; step++ {
		length := s.window / time.Duration(s.steps)
		wait := time.Until(start.Add(length * time.Duration(step)))
		if wait < 0 && owed && step == s.steps {
			wait = min(length, rateSpan)
		}
		if wait < 0 {
			continue
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
			sample(ctx)
			owed = false
		}
	}
}
