// Package wire defines the JSON Lines that a live capture stores in a bundle.
// They hold observations only. Old bundles must stay readable, so a field may
// be added and is never renamed, removed or given another meaning.
package wire

import "time"

// Sample is one line: what one source showed at one time.
type Sample struct {
	At  time.Time `json:"at"`
	PID int       `json:"pid,omitempty"`

	Cluster    *Cluster    `json:"cluster,omitempty"`
	GC         *GC         `json:"gc,omitempty"`
	Machine    *Machine    `json:"machine,omitempty"`
	CPU        *CPU        `json:"cpu,omitempty"`
	Interfaces []Interface `json:"interfaces,omitempty"`
}

// unknown fills the places of a Column that were not observed.
const unknown = -1

// MaxPartition bounds a Column, whatever number a server sends.
const MaxPartition = 1 << 20

// Column holds one number for each partition of a topic, by partition number.
type Column []int64

// Set records a value. A negative one means unknown, as it does in Kafka.
func (c *Column) Set(partition int32, value int64) {
	if value < 0 || partition < 0 || partition > MaxPartition {
		return
	}
	for len(*c) <= int(partition) {
		*c = append(*c, unknown)
	}
	(*c)[partition] = value
}

// Get returns a partition's value, and whether it is known.
func (c Column) Get(partition int32) (int64, bool) {
	if partition < 0 || int(partition) >= len(c) || c[partition] < 0 {
		return 0, false
	}
	return c[partition], true
}
