// Package alerting writes Prometheus rules for an incident, works out when each would have fired on the incident's own
// offsets, and writes a test in which promtool confirms that time.
package alerting

import (
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Symptom is what a fault looks like to an exporter of offsets.
type Symptom int

// The symptoms, in the order in which their rules are written.
const (
	Stall     Symptom = iota // commits stop while records wait
	Backlog                  // commits don't keep up
	NoMembers                // the group is empty
	Churn                    // members keep leaving
	Rewind                   // a committed offset goes back
	Deletion                 // retention passes the committed offset
)

// Incident is what the analysis knows of one group that bears on alerts.
type Incident struct {
	Group    string // empty if the evidence names none
	Title    string // of the verdict
	Healthy  bool
	Ongoing  bool
	Symptoms []Symptom
	// Onset and FirstEviction are zero if there was none, or its time is not known.
	Onset, FirstEviction time.Time

	// Pause is the longest that the group's settings let a partition go without a commit, with no fault to fix.
	Pause Wait
	// Batch is the most records that a poll returns.
	Batch int64
	// LeftOut are topics whose lag is no fault: those that the group has given up, and retry topics.
	LeftOut []string

	Partitions []Partition
	Lag        []Point // of the whole group
	Members    []Point
}

// Wait is a length of time, and where it came from.
type Wait struct {
	Length time.Duration
	From   string
}

// Partition holds one partition's samples.
type Partition struct {
	evidence.Partition
	Lag []Point
	// Committed and End have the same times, and a commit is never past the end.
	Committed, End []Point
	LogStart       []Point
}

// Point is a sample. Those of a series are in time order.
type Point struct {
	At    time.Time
	Value int64
}

// offsetTimes are those of the partition that was sampled most.
func (i Incident) offsetTimes() (longest []Point) {
	for _, p := range i.Partitions {
		if len(p.Committed) > len(longest) {
			longest = p.Committed
		}
	}
	return longest
}
