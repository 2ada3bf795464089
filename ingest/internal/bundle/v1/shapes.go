// Package v1 reads the parsed evidence of bundle format 1: the entries of the form "observations".
//
// Users hold such bundles, so the shapes and the words here are frozen. When package evidence
// changes, only the converters follow it.
package v1

import "time"

// line holds one observation. Apart from its own, the keys are the fields' names.
type line struct {
	Source    *source    `json:"source"`
	Snapshot  *snapshot  `json:"snapshot"`
	Total     *total     `json:"total"`
	Topic     *topic     `json:"topic"`
	Event     *event     `json:"event"`
	Activity  *activity  `json:"activity"`
	Settings  *settings  `json:"settings"`
	GCPause   *gcPause   `json:"gc_pause"`
	GCCounter *gcCounter `json:"gc_counter"`
	Host      *host      `json:"host"`
	CPU       *cpu       `json:"cpu"`
	Throttle  *throttle  `json:"throttle"`
	Network   *network   `json:"network"`

	// Stack lines are numbered from 1, and come before the first dump that needs them.
	Stack []frame `json:"stack"`
	Dump  *dump   `json:"dump"`
	// Stacks goes with Dump: the number of each thread's stack, or 0 for none.
	Stacks []int `json:"stacks"`
}

type maybe[T comparable] struct {
	Value T
	Known bool
}

type origin struct {
	File, Text, Host string
	Line, PID        int
}

type stamp struct {
	At    time.Time
	Rough bool
}

type source struct {
	File, Kind, Host, Summary, TimeFrom string
	Records, BadLines                   int
	From, To                            time.Time
	Warnings                            []string
	Failed                              bool
}

type partition struct {
	Topic  string
	Number int32
}

type snapshot struct {
	origin
	stamp
	Group, State, Protocol, Assignor string
	Offsets                          []offsets
	OwnersHidden, Sampled            bool
	MemberCount                      maybe[int]
	Members                          []member
}

type offsets struct {
	partition
	Line                            int
	Text, Member, ClientID, Address string
	Committed, HighWatermark, Lag   maybe[int64]
	Detail                          *offsetsDetail
}

type offsetsDetail struct {
	LogStart, LastStable maybe[int64]
	Leader               maybe[int32]
	Replicas, InSync     int
	CommittedAt          time.Time
	Age                  maybe[time.Duration]
}

type member struct {
	ID, ClientID, InstanceID, Address, Text string
	Line, Rank                              int
	PartitionCount                          maybe[int]
	Partitions                              []partition
	Started                                 time.Time
	Threads                                 map[string]int
}

type total struct {
	origin
	At           time.Time
	Group, Topic string
	Lag          int64
}

type topic struct {
	origin
	Name                      string
	Partitions                int
	Retention                 maybe[time.Duration]
	RetentionBytes            maybe[int64]
	Compacted                 bool
	Leaderless                []int32
	HighWatermarks, LogStarts map[int32]int64
	Stamp                     stamp
}

type event struct {
	origin
	Kind, Client, Framework             string
	At, Last                            time.Time
	Count                               int
	Varied, Rough                       bool
	Stream, Thread, Detail, Frame       string
	Group, ClientID, InstanceID, Member string
	Topics                              []string
	Partitions                          []partition
	Offset                              maybe[int64]
	Generation, Members                 maybe[int]
	Limit, Duration                     time.Duration
}

type activity struct {
	origin
	Stream, Thread, Shape   string
	From, To                time.Time
	Lines, Identical        int
	Stated, Gaps            histogram
	Records                 int64
	FirstOffset, LastOffset maybe[int64]
	LastPartition           maybe[partition]
}

type histogram struct {
	Count int64         `json:"count"`
	Sum   time.Duration `json:"sum_ns"`
	Min   time.Duration `json:"min_ns"`
	Max   time.Duration `json:"max_ns"`
	Bins  []bin         `json:"bins"`
}

type bin struct {
	Index int32 `json:"i"`
	Count int64 `json:"n"`
}

type settings struct {
	origin
	At              time.Time
	Stream, Form    string
	Values, Ignored map[string]setting
}

type setting struct {
	Value, Text string
	Line        int
}

type dump struct {
	origin
	stamp
	Threads          []thread
	Deadlocks        [][]int
	Partial, NoLocks bool
}

type thread struct {
	Name, State  string
	ID, NativeID int64
	Line         int
	Virtual      bool
	CPU, Elapsed maybe[time.Duration]
	CPUShare     maybe[float64]
	WaitsFor     maybe[int]
}

type frame struct{ Method, Location string }

type gcPause struct {
	origin
	Start               time.Time
	Uptime, CPUTime     maybe[time.Duration]
	Duration            time.Duration
	Full, Stall         bool
	HeapAfter, HeapSize int64
}

type gcCounter struct {
	origin
	stamp
	Uptime         maybe[time.Duration]
	Interval, Time time.Duration
	Young, Full    maybe[int64]
	OldUsed        maybe[float64]
}

type host struct {
	origin
	Name      string
	Addresses []string
	Cores     int
}

type cpu struct {
	origin
	stamp
	FirstFrame                     bool
	Busy, Stolen, MemoryUsed, Load maybe[float64]
	Tasks                          []task
}

type task struct {
	ID      int64
	Name    string
	Thread  bool
	Share   float64
	Starved maybe[float64]
}

type throttle struct {
	origin
	stamp
	Periods, ThrottledPeriods int64
	ThrottledTime             time.Duration
}

type network struct {
	origin
	stamp
	Interface                              string
	Received, Sent, Dropped                maybe[int64]
	ReceiveRate, SendRate, AdvertisedSpeed maybe[float64]
}
