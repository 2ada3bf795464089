// Package v2 is the stored form of parsed evidence in bundle format 2: the entries of the form
// "parsed", which were anonymized or thinned.
//
// Each shape mirrors the type of its name in package evidence, and is filled from it by field name.
// A pointer stands for a Maybe. Text has a type that says what it holds, and anonymizing goes by that.
// Add fields freely; a key, once written, is never renamed or used for something else.
package v2

import (
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Entry is one entry's evidence. A list's key is that of the lines that hold its elements.
type Entry struct {
	Sources    []Source         `json:"source"`
	Snapshots  []Snapshot       `json:"snapshot"`
	Totals     []LagTotal       `json:"total"`
	Topics     []Topic          `json:"topic"`
	Events     []Event          `json:"event"`
	Activities []Activity       `json:"activity"`
	Settings   []Settings       `json:"settings"`
	Stacks     [][]Frame        `json:"stack"` // each distinct one once, numbered from 1
	Dumps      []ThreadDump     `json:"dump"`
	GCPauses   []GCPause        `json:"gc_pause"`
	GCCounters []GCCounter      `json:"gc_counter"`
	Hosts      []Host           `json:"host"`
	CPU        []CPUSample      `json:"cpu"`
	Throttles  []ThrottleSample `json:"throttle"`
	Network    []NetworkSample  `json:"network"`

	Connections []Connection `json:"connection"`

	Containers     []Container     `json:"container"`
	Autoscalers    []Autoscaler    `json:"autoscaler"`
	WorkloadEvents []WorkloadEvent `json:"workload_event"`

	Metrics []Metric `json:"metric"`
}

// Source leaves out the file's name, as Origin does: it is the entry's, and a merge may change it.
type Source struct {
	Kind     evidence.SourceKind `json:"kind,omitzero"`
	Host     HostName            `json:"host,omitzero"`
	Records  int                 `json:"records,omitzero"`
	BadLines int                 `json:"bad_lines,omitzero"`
	Summary  FreeText            `json:"summary,omitzero"`
	TimeFrom Nameless            `json:"time_from,omitzero"`
	From     time.Time           `json:"from,omitzero"`
	To       time.Time           `json:"to,omitzero"`
	Warnings []Warning           `json:"warnings,omitzero"`
	Failed   bool                `json:"failed,omitzero"`
	Exporter evidence.Exporter   `json:"exporter,omitzero"`
}

type Origin struct {
	Line     int      `json:"line,omitzero"`
	Text     FreeText `json:"text,omitzero"`
	Sequence int      `json:"sequence,omitzero"`
	Subject
}

type Subject struct {
	Process   StreamName       `json:"process,omitzero"`
	Workload  PodName          `json:"workload,omitzero"`
	Mixed     bool             `json:"mixed,omitzero"`
	Role      evidence.Role    `json:"role,omitzero"`
	Host      HostName         `json:"host,omitzero"`
	Pod       PodName          `json:"pod,omitzero"`
	Container PodName          `json:"container,omitzero"`
	PID       int              `json:"pid,omitzero"`
	BrokerID  *int32           `json:"broker_id,omitzero"`
	Runtime   evidence.Runtime `json:"runtime,omitzero"`
}

type Stamp struct {
	At    time.Time `json:"at,omitzero"`
	Rough bool      `json:"rough,omitzero"`
}

type Partition struct {
	Topic  TopicName `json:"topic,omitzero"`
	Number int32     `json:"partition"`
}

type Snapshot struct {
	Origin `json:"origin,omitzero"`
	Stamp
	Group        GroupName           `json:"group,omitzero"`
	State        evidence.GroupState `json:"state,omitzero"`
	Protocol     evidence.Protocol   `json:"protocol,omitzero"`
	Assignor     FreeText            `json:"assignor,omitzero"`
	Rows         []Offsets           `json:"offsets,omitzero"`
	OwnersHidden bool                `json:"owners_hidden,omitzero"`
	MemberCount  *int                `json:"member_count,omitzero"`
	Members      []Member            `json:"members,omitzero"`
	Sampled      bool                `json:"sampled,omitzero"`
	NotBefore    time.Time           `json:"not_before,omitzero"`
}

type Offsets struct {
	Partition
	Line          int            `json:"line,omitzero"`
	Text          FreeText       `json:"text,omitzero"`
	Committed     *int64         `json:"committed,omitzero"`
	HighWatermark *int64         `json:"high_watermark,omitzero"`
	Lag           *int64         `json:"lag,omitzero"`
	Member        ClientName     `json:"member,omitzero"`
	ClientID      ClientName     `json:"client_id,omitzero"`
	Address       HostName       `json:"address,omitzero"`
	Detail        *OffsetsDetail `json:"detail,omitzero"`
}

type OffsetsDetail struct {
	LogStart    *int64                `json:"log_start,omitzero"`
	LastStable  *int64                `json:"last_stable,omitzero"`
	Leader      *int32                `json:"leader,omitzero"`
	Replicas    int                   `json:"replicas,omitzero"`
	InSync      int                   `json:"in_sync,omitzero"`
	CommittedAt time.Time             `json:"committed_at,omitzero"`
	Status      evidence.BurrowStatus `json:"status,omitzero"`
	Age         *time.Duration        `json:"age_ns,omitzero"`
	Delay       time.Duration         `json:"delay_ns,omitzero"`
}

type Member struct {
	ID             ClientName        `json:"id,omitzero"`
	ClientID       ClientName        `json:"client_id,omitzero"`
	InstanceID     ClientName        `json:"instance_id,omitzero"`
	Address        HostName          `json:"address,omitzero"`
	Line           int               `json:"line,omitzero"`
	Text           FreeText          `json:"text,omitzero"`
	PartitionCount *int              `json:"partition_count,omitzero"`
	Partitions     []Partition       `json:"partitions,omitzero"`
	Started        time.Time         `json:"started,omitzero"`
	Threads        map[TopicName]int `json:"threads,omitzero"`
	Rank           int               `json:"rank,omitzero"`
}

type LagTotal struct {
	Origin `json:"origin,omitzero"`
	At     time.Time `json:"at,omitzero"`
	Group  GroupName `json:"group,omitzero"`
	Topic  TopicName `json:"topic,omitzero"`
	Lag    int64     `json:"lag"`
}

type Topic struct {
	Origin `json:"origin,omitzero"`
	Stamp
	Name           TopicName       `json:"name,omitzero"`
	Partitions     int             `json:"partitions,omitzero"`
	Retention      *time.Duration  `json:"retention_ns,omitzero"`
	RetentionBytes *int64          `json:"retention_bytes,omitzero"`
	Compacted      bool            `json:"compacted,omitzero"`
	Leaderless     []int32         `json:"leaderless,omitzero"`
	OutOfSync      []int32         `json:"out_of_sync,omitzero"`
	HighWatermarks map[int32]int64 `json:"high_watermarks,omitzero"`
	LogStarts      map[int32]int64 `json:"log_starts,omitzero"`

	Leaders          map[int32]int32 `json:"leaders,omitzero"`
	PreferredLeaders map[int32]int32 `json:"preferred_leaders,omitzero"`
}

type Event struct {
	Origin     `json:"origin,omitzero"`
	Kind       evidence.EventKind `json:"kind,omitzero"`
	At         time.Time          `json:"at,omitzero"`
	Count      int                `json:"count,omitzero"`
	Last       time.Time          `json:"last,omitzero"`
	Varied     bool               `json:"varied,omitzero"`
	Rough      bool               `json:"rough,omitzero"`
	Stream     StreamName         `json:"stream,omitzero"`
	Thread     ThreadName         `json:"thread,omitzero"`
	Client     evidence.Client    `json:"client,omitzero"`
	Framework  evidence.Framework `json:"framework,omitzero"`
	Group      GroupName          `json:"group,omitzero"`
	ClientID   ClientName         `json:"client_id,omitzero"`
	InstanceID ClientName         `json:"instance_id,omitzero"`
	Member     ClientName         `json:"member,omitzero"`
	Topics     []TopicName        `json:"topics,omitzero"`
	Partitions []Partition        `json:"partitions,omitzero"`
	Offset     *int64             `json:"offset,omitzero"`
	Generation *int               `json:"generation,omitzero"`
	Members    *int               `json:"members,omitzero"`
	Limit      time.Duration      `json:"limit_ns,omitzero"`
	Duration   time.Duration      `json:"duration_ns,omitzero"`
	Detail     FreeText           `json:"detail,omitzero"`
	Frame      Code               `json:"frame,omitzero"`
	Location   Code               `json:"location,omitzero"`

	Reason        evidence.Reason `json:"reason,omitzero"`
	WaitsOn       Dependency      `json:"waits_on,omitzero"`
	EndedProcess  bool            `json:"ended_process,omitzero"`
	OtherWork     bool            `json:"other_work,omitzero"`
	ExitCode      *int            `json:"exit_code,omitzero"`
	Commit        *int64          `json:"commit,omitzero"`
	EndOffset     *int64          `json:"end_offset,omitzero"`
	Broker        *int32          `json:"broker,omitzero"`
	BrokerAddress Endpoint        `json:"broker_address,omitzero"`
}

type Dependency struct {
	Kind    evidence.DependencyKind `json:"kind,omitzero"`
	Name    FreeText                `json:"name,omitzero"`
	Address Endpoint                `json:"address,omitzero"`
	Active  *int                    `json:"active,omitzero"`
	Waiting *int                    `json:"waiting,omitzero"`
}

type Activity struct {
	Origin        `json:"origin,omitzero"`
	Stream        StreamName         `json:"stream,omitzero"`
	Thread        ThreadName         `json:"thread,omitzero"`
	Shape         FreeText           `json:"shape,omitzero"`
	From          time.Time          `json:"from,omitzero"`
	To            time.Time          `json:"to,omitzero"`
	Lines         int                `json:"lines,omitzero"`
	Stated        evidence.Histogram `json:"stated,omitzero"`
	Records       int64              `json:"records,omitzero"`
	Gaps          evidence.Histogram `json:"gaps,omitzero"`
	FirstOffset   *int64             `json:"first_offset,omitzero"`
	LastOffset    *int64             `json:"last_offset,omitzero"`
	LastPartition *Partition         `json:"last_partition,omitzero"`
	Identical     int                `json:"identical,omitzero"`
}

type Connection struct {
	Origin        `json:"origin,omitzero"`
	Brokers       Endpoint `json:"brokers,omitzero"`
	ZooKeeper     Endpoint `json:"zookeeper,omitzero"`
	CommandConfig FreeText `json:"command_config,omitzero"`
}

type Settings struct {
	Origin  `json:"origin,omitzero"`
	At      time.Time             `json:"at,omitzero"`
	Stream  StreamName            `json:"stream,omitzero"`
	Form    evidence.SettingsForm `json:"form,omitzero"`
	Values  map[Nameless]Setting  `json:"values,omitzero"`
	Ignored map[Nameless]Setting  `json:"ignored,omitzero"`
}

type Setting struct {
	Value FreeText `json:"value,omitzero"`
	Line  int      `json:"line,omitzero"`
	Text  FreeText `json:"text,omitzero"`
}

type ThreadDump struct {
	Origin `json:"origin,omitzero"`
	Stamp
	Threads   []Thread `json:"threads,omitzero"`
	Stacks    []int    `json:"stacks,omitzero"` // the number of each thread's stack, or 0 for none
	Deadlocks [][]int  `json:"deadlocks,omitzero"`
	Partial   bool     `json:"partial,omitzero"`
	NoLocks   bool     `json:"no_locks,omitzero"`
}

type Thread struct {
	Name     FreeText             `json:"name,omitzero"`
	ID       int64                `json:"id,omitzero"`
	NativeID int64                `json:"native_id,omitzero"`
	Line     int                  `json:"line,omitzero"`
	State    evidence.ThreadState `json:"state,omitzero"`
	Virtual  bool                 `json:"virtual,omitzero"`
	CPU      *time.Duration       `json:"cpu_ns,omitzero"`
	Elapsed  *time.Duration       `json:"elapsed_ns,omitzero"`
	CPUShare *float64             `json:"cpu_share,omitzero"`
	WaitsFor *int                 `json:"waits_for,omitzero"`
	Future   int64                `json:"future,omitzero"`

	Status    FreeText       `json:"status,omitzero"`
	Waited    *time.Duration `json:"waited_ns,omitzero"`
	Others    int            `json:"others,omitzero"`
	CreatedBy Frame          `json:"created_by,omitzero"`
}

type Frame struct {
	Method   Code `json:"method,omitzero"`
	Location Code `json:"location,omitzero"`
}

type GCPause struct {
	Origin    `json:"origin,omitzero"`
	Start     time.Time      `json:"start,omitzero"`
	Uptime    *time.Duration `json:"uptime_ns,omitzero"`
	Duration  time.Duration  `json:"duration_ns,omitzero"`
	Full      bool           `json:"full,omitzero"`
	Stall     bool           `json:"stall,omitzero"`
	CPUTime   *time.Duration `json:"cpu_time_ns,omitzero"`
	HeapAfter int64          `json:"heap_after,omitzero"`
	HeapSize  int64          `json:"heap_size,omitzero"`
}

type GCCounter struct {
	Origin `json:"origin,omitzero"`
	Stamp
	Uptime   *time.Duration `json:"uptime_ns,omitzero"`
	Interval time.Duration  `json:"interval_ns,omitzero"`
	Young    *int64         `json:"young,omitzero"`
	Full     *int64         `json:"full,omitzero"`
	Time     time.Duration  `json:"time_ns,omitzero"`
	OldUsed  *float64       `json:"old_used,omitzero"`
}

type Host struct {
	Origin    `json:"origin,omitzero"`
	Name      HostName   `json:"name,omitzero"`
	Addresses []HostName `json:"addresses,omitzero"`
	Cores     int        `json:"cores,omitzero"`
}

type CPUSample struct {
	Origin `json:"origin,omitzero"`
	Stamp
	FirstFrame bool     `json:"first_frame,omitzero"`
	Busy       *float64 `json:"busy,omitzero"`
	Stolen     *float64 `json:"stolen,omitzero"`
	MemoryUsed *float64 `json:"memory_used,omitzero"`
	Load       *float64 `json:"load,omitzero"`
	Tasks      []Task   `json:"tasks,omitzero"`
}

type Task struct {
	ID      int64    `json:"id,omitzero"`
	Name    FreeText `json:"name,omitzero"`
	Thread  bool     `json:"thread,omitzero"`
	Share   float64  `json:"share,omitzero"`
	Starved *float64 `json:"starved,omitzero"`
}

type ThrottleSample struct {
	Origin `json:"origin,omitzero"`
	Stamp
	Periods          int64         `json:"periods,omitzero"`
	ThrottledPeriods int64         `json:"throttled_periods,omitzero"`
	ThrottledTime    time.Duration `json:"throttled_time_ns,omitzero"`
	Namespace        Namespace     `json:"namespace,omitzero"`
}

type Metric struct {
	Origin    `json:"origin,omitzero"`
	Measure   evidence.Measure `json:"measure,omitzero"`
	Namespace Namespace        `json:"namespace,omitzero"`
	Instance  Endpoint         `json:"instance,omitzero"`
	Of        ClientName       `json:"of,omitzero"`
	Reason    Nameless         `json:"reason,omitzero"`
	ClientID  ClientName       `json:"client_id,omitzero"`
	Group     GroupName        `json:"group,omitzero"`
	Points    []MetricPoint    `json:"points,omitzero"`
}

type MetricPoint struct {
	At    time.Time `json:"at,omitzero"`
	Value float64   `json:"value,omitzero"`
}

type NetworkSample struct {
	Origin `json:"origin,omitzero"`
	Stamp
	Interface       Nameless `json:"interface,omitzero"`
	Received        *int64   `json:"received,omitzero"`
	Sent            *int64   `json:"sent,omitzero"`
	ReceiveRate     *float64 `json:"receive_rate,omitzero"`
	SendRate        *float64 `json:"send_rate,omitzero"`
	Dropped         *int64   `json:"dropped,omitzero"`
	AdvertisedSpeed *float64 `json:"advertised_speed,omitzero"`
}

type Container struct {
	Origin      `json:"origin,omitzero"`
	Namespace   Namespace `json:"namespace,omitzero"`
	Node        HostName  `json:"node,omitzero"`
	Address     HostName  `json:"address,omitzero"`
	Created     time.Time `json:"created,omitzero"`
	Revision    PodName   `json:"revision,omitzero"`
	Number      int       `json:"number,omitzero"`
	Image       Image     `json:"image,omitzero"`
	MemoryLimit Nameless  `json:"memory_limit,omitzero"`
	Liveness    Nameless  `json:"liveness,omitzero"`
	Startup     Nameless  `json:"startup,omitzero"`
	Restarts    int       `json:"restarts,omitzero"`
	Job         bool      `json:"job,omitzero"`
	Sidecar     bool      `json:"sidecar,omitzero"`
	HasSettings bool      `json:"has_settings,omitzero"`
	Group       GroupName `json:"group,omitzero"`
}

type Image struct {
	Repository ImageName `json:"repository,omitzero"`
	Version    ImageName `json:"version,omitzero"`
}

type Autoscaler struct {
	Origin    `json:"origin,omitzero"`
	Namespace Namespace `json:"namespace,omitzero"`
	Name      PodName   `json:"name,omitzero"`
	Replicas  int       `json:"replicas,omitzero"`
	Most      int       `json:"most,omitzero"`
	Group     GroupName `json:"group,omitzero"`
	Paused    bool      `json:"paused,omitzero"`
}

type WorkloadEvent struct {
	Origin    `json:"origin,omitzero"`
	Kind      evidence.WorkloadEventKind `json:"kind,omitzero"`
	Namespace Namespace                  `json:"namespace,omitzero"`
	Stamp
	First      time.Time      `json:"first,omitzero"`
	Count      int            `json:"count,omitzero"`
	Age        *time.Duration `json:"age_ns,omitzero"`
	FirstAge   *time.Duration `json:"first_age_ns,omitzero"`
	Slack      time.Duration  `json:"slack_ns,omitzero"`
	Revision   PodName        `json:"revision,omitzero"`
	Autoscaler PodName        `json:"autoscaler,omitzero"`
	From       *int           `json:"from,omitzero"`
	To         *int           `json:"to,omitzero"`
	Detail     FreeText       `json:"detail,omitzero"`
}
