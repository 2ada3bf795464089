package wire

// GC is a JVM's collector totals since it started.
type GC struct {
	StartedMillis int64       `json:"started_epoch_ms,omitempty"`
	Collectors    []Collector `json:"collectors"`
	// The old generation, in bytes.
	OldUsed     int64 `json:"old_used,omitempty"`
	OldCapacity int64 `json:"old_capacity,omitempty"`
	OldMax      int64 `json:"old_max,omitempty"`
}

// The values of Collector.Number that jstat calls young and full. Any other
// counts the pauses of concurrent cycles.
const (
	YoungCollector = 0
	FullCollector  = 1
)

// Collector is the totals of one of a JVM's collectors.
type Collector struct {
	Number int    `json:"number"`
	Name   string `json:"name,omitempty"`
	Count  int64  `json:"count"`
	Micros int64  `json:"us"`
}

// Machine is the host as a process sees it.
type Machine struct {
	Name      string   `json:"name,omitempty"`
	Addresses []string `json:"addresses,omitempty"`
	Cores     int      `json:"cores,omitempty"`
}

// CPU holds totals, so that any two readings give a rate.
type CPU struct {
	// Of all the host's cores together. Busy leaves out stolen time.
	BusyMillis   int64 `json:"busy_ms"`
	StolenMillis int64 `json:"stolen_ms"`
	TotalMillis  int64 `json:"total_ms"`

	Load            *float64 `json:"load,omitempty"`
	MemoryTotal     int64    `json:"memory_total,omitempty"`
	MemoryAvailable int64    `json:"memory_available,omitempty"`

	Process  Task    `json:"process"`
	Resident int64   `json:"resident,omitempty"` // the process's memory, in bytes
	Threads  []Task  `json:"threads,omitempty"`
	Cgroup   *Cgroup `json:"cgroup,omitempty"`
}

// Task is the totals of a process or thread.
type Task struct {
	ID        int64  `json:"id"` // a thread's is the one inside its container, as in a dump
	Name      string `json:"name,omitempty"`
	RunMillis int64  `json:"run_ms"`
	// WaitMillis is the time spent ready to run, with no core to run on.
	WaitMillis *int64 `json:"wait_ms,omitempty"`
}

// Cgroup is the totals of the CPU quota that applies to a process.
type Cgroup struct {
	Periods         int64 `json:"periods"`
	Throttled       int64 `json:"throttled"`
	ThrottledMicros int64 `json:"throttled_us"`
}

// Interface is the totals of one network interface.
type Interface struct {
	Name     string `json:"name"`
	Received int64  `json:"received"`
	Sent     int64  `json:"sent"`
	Dropped  int64  `json:"dropped"`
	Megabits int64  `json:"speed_mbit,omitempty"` // as advertised
}
