package evidence

import (
	"cmp"
	"strconv"
	"time"
)

// Kinds has a row for each list of observations in a Set. Storing, merging, thinning and splitting by group all go by it.
var Kinds = []Kind{
	kindOf(row[Snapshot]{
		name: "Snapshots", about: AboutGroup, in: func(s *Set) *[]Snapshot { return &s.Snapshots },
		span: func(s *Snapshot) (from, to time.Time) { return s.At, s.At },
		series: func(s *Snapshot) string {
			return s.Group + string(s.Protocol) + strconv.FormatBool(len(s.Rows) > 0) + strconv.FormatBool(len(s.Members) > 0)
		},
		fewest: FewestSamples, same: sameSnapshot, changed: ownersDiffer,
	}),
	kindOf(row[LagTotal]{
		name: "Totals", about: AboutGroup, in: func(s *Set) *[]LagTotal { return &s.Totals },
		span:   func(t *LagTotal) (from, to time.Time) { return t.At, t.At },
		series: func(t *LagTotal) string { return t.Group + " " + t.Topic },
		fewest: FewestSamples,
	}),
	kindOf(row[Topic]{name: "Topics", about: AboutCluster, in: func(s *Set) *[]Topic { return &s.Topics }}),
	kindOf(row[Connection]{name: "Connections", about: AboutCluster, in: func(s *Set) *[]Connection { return &s.Connections }}),

	kindOf(row[Event]{
		name: "Events", about: AboutProcess, in: func(s *Set) *[]Event { return &s.Events },
		span: func(e *Event) (from, to time.Time) { return e.At, e.Last },
	}),
	kindOf(row[Activity]{
		name: "Activities", about: AboutProcess, in: func(s *Set) *[]Activity { return &s.Activities },
		span: func(a *Activity) (from, to time.Time) { return a.From, a.To },
	}),
	kindOf(row[Settings]{
		name: "Settings", about: AboutProcess, in: func(s *Set) *[]Settings { return &s.Settings },
		span: func(s *Settings) (from, to time.Time) { return s.At, untilFurtherNotice },
	}),

	kindOf(row[ThreadDump]{
		name: "Dumps", about: AboutProcess, in: func(s *Set) *[]ThreadDump { return &s.Dumps },
		span:   func(d *ThreadDump) (from, to time.Time) { return d.At, d.At },
		fewest: fewestDumps, same: sameDump, changed: deadlocksDiffer,
	}),
	kindOf(row[GCPause]{
		name: "GCPauses", about: AboutProcess, in: func(s *Set) *[]GCPause { return &s.GCPauses },
		span:   func(p *GCPause) (from, to time.Time) { return p.Start, p.Start },
		fewest: fewestPauses, changed: endsInLongPause,
	}),
	kindOf(row[GCCounter]{
		name: "GCCounters", about: AboutProcess, in: func(s *Set) *[]GCCounter { return &s.GCCounters },
		span:   func(c *GCCounter) (from, to time.Time) { return c.At, c.At },
		fewest: FewestSamples, changed: pausedBetween,
	}),

	kindOf(row[Host]{name: "Hosts", about: AboutCluster, in: func(s *Set) *[]Host { return &s.Hosts }}),
	kindOf(row[CPUSample]{
		name: "CPU", about: AboutHost, in: func(s *Set) *[]CPUSample { return &s.CPU },
		span:   func(c *CPUSample) (from, to time.Time) { return c.At, c.At },
		fewest: FewestSamples,
	}),
	kindOf(row[ThrottleSample]{
		name: "Throttles", about: AboutHost, in: func(s *Set) *[]ThrottleSample { return &s.Throttles },
		span:   func(t *ThrottleSample) (from, to time.Time) { return t.At, t.At },
		fewest: FewestSamples,
	}),
	kindOf(row[NetworkSample]{
		name: "Network", about: AboutHost, in: func(s *Set) *[]NetworkSample { return &s.Network },
		span:   func(n *NetworkSample) (from, to time.Time) { return n.At, n.At },
		series: func(n *NetworkSample) string { return n.Interface },
		fewest: FewestSamples,
	}),

	kindOf(row[Container]{name: "Containers", about: AboutWorkload, in: func(s *Set) *[]Container { return &s.Containers }}),
	kindOf(row[Autoscaler]{name: "Autoscalers", about: AboutWorkload, in: func(s *Set) *[]Autoscaler { return &s.Autoscalers }}),
	kindOf(row[WorkloadEvent]{
		name: "WorkloadEvents", about: AboutWorkload, in: func(s *Set) *[]WorkloadEvent { return &s.WorkloadEvents },
		span: func(e *WorkloadEvent) (from, to time.Time) {
			if !e.Exact() {
				return from, to
			}
			return cmp.Or(e.First, e.At), e.At
		},
	}),

	kindOf(row[Metric]{
		name: "Metrics", about: AboutWorkload, in: func(s *Set) *[]Metric { return &s.Metrics },
		span: func(m *Metric) (from, to time.Time) {
			if len(m.Points) == 0 {
				return from, to
			}
			return m.Points[0].At, m.Points[len(m.Points)-1].At
		},
	}),
}

// About says what a kind of observation describes, and so which groups it goes to.
type About int

// What observations describe.
const (
	AboutCluster  About = iota // topics, brokers and names of machines: every group's
	AboutGroup                 // the group that it names
	AboutProcess               // the groups that its subject runs
	AboutHost                  // the groups that have a member on its machine or in its pod
	AboutWorkload              // the groups whose members its Deployment or StatefulSet runs
)

// No series is thinned below these, which the rules need to see a trend.
const (
	FewestSamples = 12
	fewestDumps   = 4
	fewestPauses  = 200
)

// untilFurtherNotice ends the span of what still applies after it was seen.
var untilFurtherNotice = time.Date(9999, time.January, 1, 0, 0, 0, 0, time.UTC)

// row describes one kind. Only name, about and in are needed.
type row[T any] struct {
	name  string // of its list in Set
	about About
	in    func(*Set) *[]T
	span  func(*T) (from, to time.Time) // nil if it holds at all times

	// fewest is how many of a series thinning leaves. It is 0 for a kind that is not sampled,
	// which is never thinned, nor counted once where two sources hold it.
	fewest  int
	series  func(*T) string    // tells one subject's series apart; nil if it has just one
	same    func(a, b *T) bool // nil compares all but the origins
	changed func(a, b *T) bool // thinning keeps both sides of a change
}
