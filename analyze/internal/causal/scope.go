package causal

import (
	"slices"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Scope is the part of a group that a finding can touch. The zero Scope touches nothing.
type Scope struct {
	WholeGroup bool
	Partitions []evidence.Partition // in order
	Members    []string
	// Timings holds each partition's own, where trouble reached them at different times.
	Timings map[evidence.Partition]Timing
}

func (s Scope) isEmpty() bool { return !s.WholeGroup && len(s.Partitions) == 0 && len(s.Members) == 0 }

func (s Scope) holds(partition evidence.Partition) bool {
	_, found := slices.BinarySearchFunc(s.Partitions, partition, evidence.Partition.Compare)
	return found
}

// reaches is true of any partition for members whose partitions are not known.
func (s Scope) reaches(partition evidence.Partition) bool {
	return s.WholeGroup || s.holds(partition) || len(s.Partitions) == 0
}

// Meets compares two scopes by the finest detail that both give.
func (s Scope) Meets(other Scope) bool {
	switch {
	case s.isEmpty() || other.isEmpty():
		return false
	case s.WholeGroup || other.WholeGroup:
		return true
	case len(s.Partitions) > 0 && len(other.Partitions) > 0:
		return slices.ContainsFunc(other.Partitions, s.holds)
	case len(s.Members) > 0 && len(other.Members) > 0:
		return slices.ContainsFunc(other.Members, func(member string) bool { return slices.Contains(s.Members, member) })
	}
	// One names members and the other partitions, and nothing says who owns what.
	return true
}

// coversMostOf reports whether the other scope lies mainly within this one.
func (s Scope) coversMostOf(other Scope) bool {
	if s.WholeGroup || len(s.Partitions) == 0 || len(other.Partitions) == 0 {
		return s.Meets(other)
	}
	common := 0
	for _, partition := range other.Partitions {
		if s.holds(partition) {
			common++
		}
	}
	return 2*common > len(other.Partitions)
}
