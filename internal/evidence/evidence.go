// Package evidence holds the typed observations that ingest produces and
// analyze reads. Every format parses into these types, so a rule never learns
// which format a sample came from.
//
// All times are UTC, and a zero time means that the source does not say.
package evidence

import (
	"cmp"
	"time"
)

// Set is everything that was observed about an incident. Its slices are in no
// particular order, and each list of observations has a row in Kinds.
type Set struct {
	Hints    Hints
	Sources  []Source
	Warnings []string // about the evidence as a whole, such as clocks that disagree
	Aliases  []Alias

	Snapshots []Snapshot
	// ClusterTables hold more snapshots, which AllSnapshots includes. A group's share of the evidence has none.
	ClusterTables []ClusterTable

	Totals []LagTotal
	Topics []Topic

	Connections []Connection

	Events     []Event
	Activities []Activity
	Settings   []Settings

	Dumps      []ThreadDump
	GCPauses   []GCPause
	GCCounters []GCCounter

	Hosts     []Host
	CPU       []CPUSample
	Throttles []ThrottleSample
	Network   []NetworkSample

	Containers     []Container
	Autoscalers    []Autoscaler
	WorkloadEvents []WorkloadEvent

	Metrics []Metric
}

// Hints are what the user said because the files don't.
type Hints struct {
	Group        string // the only one to explain; it is not kept in a bundle
	Since, Until time.Time
	RecordTime   time.Duration
	LinkSpeed    float64 // bits per second
}

// SourceKind says what sort of evidence a source holds.
type SourceKind string

// The kinds of source.
const (
	KindLog           SourceKind = "log"
	KindGroupTable    SourceKind = "group-table"
	KindKafkaSnapshot SourceKind = "kafka-snapshot"
	KindZooKeeper     SourceKind = "zookeeper"
	KindLagHistory    SourceKind = "lag-history"
	KindMetrics       SourceKind = "metrics"
	KindThreadDump    SourceKind = "thread-dump"
	KindGC            SourceKind = "gc"
	KindCPU           SourceKind = "cpu"
	KindNetwork       SourceKind = "network"
	KindSettings      SourceKind = "settings"
	KindKubernetes    SourceKind = "kubernetes"
	KindUnknown       SourceKind = "unknown"
)

// Source says how much of one input was understood. A file that holds several
// kinds of evidence is listed once for each.
type Source struct {
	File     string
	Kind     SourceKind
	Host     string
	Records  int    // in the kind's own unit: dumps, tables, log records
	BadLines int    // lines that could not be read
	Summary  string // "3 dumps of 27 threads"
	TimeFrom string // where its times came from: "date lines", "the file's name"
	From, To time.Time
	Warnings []string
	Exporter Exporter
	Failed   bool // nothing could be gathered; Warnings says why
}

// Origin points to where an observation was read, and says who it is about.
type Origin struct {
	File string
	Line int    // from 1, in the user's original file; 0 if it has no lines
	Text string // the line itself, for quoting
	// Sequence is the line's number in time order, where the file is an export whose lines are in another.
	Sequence int
	// FileRank is where the file's real name sorted, if File is a stand-in.
	FileRank int
	Subject
}

// Position tells apart, and orders, the observations of one file.
func (o *Origin) Position() int { return cmp.Or(o.Sequence, o.Line) }

// CompareFile orders files by their real names. That order breaks ties, and so must outlast anonymizing.
func (o *Origin) CompareFile(other *Origin) int {
	return cmp.Or(cmp.Compare(o.FileRank, other.FileRank), cmp.Compare(o.File, other.File))
}

// Stamp is the time of a snapshot.
type Stamp struct {
	At time.Time
	// Rough marks a time taken from a file's modification time. It may place a
	// snapshot, and never yields a rate or a stall.
	Rough bool
}

// Exact reports whether rates and durations may be computed from the stamp.
func (s Stamp) Exact() bool { return !s.At.IsZero() && !s.Rough }
