package parse

import (
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// merge joins the entries' evidence, and counts once what several of them hold.
func merge(sets []*evidence.Set) *evidence.Set {
	trimOverlappingLogs(sets)
	m := merger{sets: sets, repeats: make([]int, len(sets))}
	all := &evidence.Set{
		Snapshots: once(m, func(s *evidence.Set) []evidence.Snapshot { return s.Snapshots }, sameSnapshot,
			func(s evidence.Snapshot) sighting { return sighting{s.At, s.Group, ""} }),
		Dumps: once(m, func(s *evidence.Set) []evidence.ThreadDump { return s.Dumps }, sameDump,
			func(d evidence.ThreadDump) sighting { return sighting{d.At, "", d.Host} }),
		Totals: once(m, func(s *evidence.Set) []evidence.LagTotal { return s.Totals }, sameValues,
			func(t evidence.LagTotal) sighting { return sighting{t.At, t.Group + " " + t.Topic, ""} }),
		GCPauses: once(m, func(s *evidence.Set) []evidence.GCPause { return s.GCPauses }, sameValues,
			func(p evidence.GCPause) sighting { return sighting{p.Start, "", p.Host} }),
		GCCounters: once(m, func(s *evidence.Set) []evidence.GCCounter { return s.GCCounters }, sameValues,
			func(c evidence.GCCounter) sighting { return sighting{c.At, "", c.Host} }),
		CPU: once(m, func(s *evidence.Set) []evidence.CPUSample { return s.CPU }, sameValues,
			func(c evidence.CPUSample) sighting { return sighting{c.At, "", c.Host} }),
		Throttles: once(m, func(s *evidence.Set) []evidence.ThrottleSample { return s.Throttles }, sameValues,
			func(t evidence.ThrottleSample) sighting { return sighting{t.At, "", t.Host} }),
		Network: once(m, func(s *evidence.Set) []evidence.NetworkSample { return s.Network }, sameValues,
			func(n evidence.NetworkSample) sighting { return sighting{n.At, n.Interface, n.Host} }),
	}
	for i, set := range sets {
		if m.repeats[i] > 0 {
			warn(set, fmt.Sprintf("repeats %s of other sources, counted once", human.Count(m.repeats[i], "sample")))
		}
		all.Sources = append(all.Sources, set.Sources...)
		all.Topics = append(all.Topics, set.Topics...)
		all.Events = append(all.Events, set.Events...)
		all.Activities = append(all.Activities, set.Activities...)
		all.Settings = append(all.Settings, set.Settings...)
		all.Hosts = append(all.Hosts, set.Hosts...)
	}
	return all
}

func warn(set *evidence.Set, warning string) {
	set.Sources[0].Warnings = append(set.Sources[0].Warnings, warning)
}

type merger struct {
	sets    []*evidence.Set
	repeats []int // by set
}

// sighting is when, of what and where a sample was taken. Only samples that share it are compared.
type sighting struct {
	at      time.Time
	subject string
	host    string
}

// once lists the samples of all sets, without those that an earlier set has. Samples with no time are all kept.
func once[T any](m merger, of func(*evidence.Set) []T, same func(a, b T) bool, sight func(T) sighting) []T {
	var all []T
	earlier := map[sighting][]int{}
	for i, set := range m.sets {
		start := len(all)
		for _, sample := range of(set) {
			seen := sight(sample)
			repeated := slices.ContainsFunc(earlier[seen.anywhere()], func(j int) bool {
				return sameHost(sight(all[j]).host, seen.host) && same(all[j], sample)
			})
			if repeated {
				m.repeats[i]++
			} else {
				all = append(all, sample)
			}
		}
		for j := start; j < len(all) && i < len(m.sets)-1; j++ {
			if seen := sight(all[j]); !seen.at.IsZero() {
				earlier[seen.anywhere()] = append(earlier[seen.anywhere()], j)
			}
		}
	}
	return all
}

func (s sighting) anywhere() sighting { return sighting{at: s.at.UTC(), subject: s.subject} }

func sameHost(a, b string) bool { return a == b || a == "" || b == "" }

// sameValues compares two samples apart from where they were read.
func sameValues[T any](a, b T) bool {
	reflect.ValueOf(&a).Elem().FieldByName("Origin").SetZero()
	reflect.ValueOf(&b).Elem().FieldByName("Origin").SetZero()
	return reflect.DeepEqual(a, b)
}

func sameSnapshot(a, b evidence.Snapshot) bool {
	sameRow := func(a, b evidence.Offsets) bool {
		return a.Partition == b.Partition && a.Committed == b.Committed && a.HighWatermark == b.HighWatermark &&
			a.Lag == b.Lag && a.Member == b.Member
	}
	sameMember := func(a, b evidence.Member) bool { return a.ID == b.ID && a.PartitionCount == b.PartitionCount }
	return len(a.Offsets)+len(a.Members) > 0 && a.State == b.State && a.Protocol == b.Protocol && a.MemberCount == b.MemberCount &&
		slices.EqualFunc(a.Offsets, b.Offsets, sameRow) && slices.EqualFunc(a.Members, b.Members, sameMember)
}

func sameDump(a, b evidence.ThreadDump) bool {
	return (a.PID == b.PID || a.PID == 0 || b.PID == 0) && slices.EqualFunc(a.Threads, b.Threads, func(a, b evidence.Thread) bool {
		return a.Name == b.Name && a.NativeID == b.NativeID && a.CPU == b.CPU && a.State == b.State && slices.Equal(a.Frames, b.Frames)
	})
}
