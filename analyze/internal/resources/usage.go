// Package resources measures garbage collection, CPU and network use during an episode.
package resources

import (
	"time"

	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// Usage is what the hosts' and JVMs' own figures show.
type Usage struct {
	GC    []GC
	CPU   []CPU
	Links []Link
}

// Measure reads the figures that were taken while the trouble was under way, or can't be placed.
// A GC pause counts from lead earlier, as the trouble shows only after it.
func Measure(set *evidence.Set, threads []*stacks.Thread, underWay timespan.Span, lead time.Duration) Usage {
	return Usage{
		GC:    readGC(set, underWay.Widen(lead, timespan.ClockSkew)),
		CPU:   append(readCPU(set.CPU, threads, underWay), readThrottling(set.Throttles, underWay)...),
		Links: readLinks(set.Network, underWay),
	}
}

func mayBeWithin(span timespan.Span, stamp evidence.Stamp) bool {
	return !stamp.Exact() || span.Holds(stamp.At)
}
