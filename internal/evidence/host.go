package evidence

import "time"

// Host ties a machine's name to its addresses. Either may be empty, and one
// machine may be described several times.
type Host struct {
	Origin
	Name      string
	Addresses []string
	Cores     int // 0 if unknown
}

// CPUSample is the use of CPU over a short span that ends at Stamp.
type CPUSample struct {
	Origin
	Stamp
	// FirstFrame marks top's first screen, whose figures cover no defined span.
	FirstFrame bool
	// Shares of the whole host, 0 to 1.
	Busy, Stolen, MemoryUsed Maybe[float64]
	Load                     Maybe[float64]
	Tasks                    []Task
}

// Task is a process or a thread in a CPUSample.
type Task struct {
	ID     int64 // for a thread, its NativeID in a dump
	Name   string
	Thread bool
	Share  float64 // of one core
	// Starved is the share of the time that it was ready and had no core.
	Starved Maybe[float64]
}

// ThrottleSample is one reading of a cgroup's totals. Files without throttling
// keys yield none.
type ThrottleSample struct {
	Origin
	Stamp
	Periods, ThrottledPeriods int64
	ThrottledTime             time.Duration
	Namespace                 string // of a pod that a cluster's metrics are about
}

// NetworkSample is one reading of one interface: totals, or rates where the
// tool prints those.
type NetworkSample struct {
	Origin
	Stamp
	Interface             string
	Received, Sent        Maybe[int64]   // bytes since the counter started
	ReceiveRate, SendRate Maybe[float64] // bytes per second, over the span that ends at Stamp
	Dropped               Maybe[int64]
	AdvertisedSpeed       Maybe[float64] // bits per second
}
