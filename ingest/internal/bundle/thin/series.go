package thin

import (
	"fmt"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// No series is thinned below these, which the rules need to see a trend.
const (
	fewestSamples = 12
	fewestDumps   = 4
	fewestPauses  = 200
)

// longPause is long enough to matter to a heartbeat, alone or in a row.
const longPause = 100 * time.Millisecond

type thinner struct {
	keepOneIn     int
	seen, dropped int
	more          bool // a larger keepOneIn would drop more
}

func (t *thinner) thinSet(set *evidence.Set) {
	set.Snapshots = thinSeries(t, set.Snapshots, fewestSamples, ownersDiffer, func(s evidence.Snapshot) string {
		return fmt.Sprint(s.Group, s.Protocol, len(s.Offsets) > 0, len(s.Members) > 0)
	})
	set.Dumps = thinSeries(t, set.Dumps, fewestDumps, dumpsDiffer, func(d evidence.ThreadDump) string { return process(d.Origin) })
	set.GCPauses = thinSeries(t, set.GCPauses, fewestPauses, isLong, func(p evidence.GCPause) string { return process(p.Origin) })
	set.GCCounters = thinSeries(t, set.GCCounters, fewestSamples, pausedBetween, func(c evidence.GCCounter) string { return process(c.Origin) })
	set.Totals = thinSeries(t, set.Totals, fewestSamples, nil, func(l evidence.LagTotal) string { return l.Group + " " + l.Topic })
	set.CPU = thinSeries(t, set.CPU, fewestSamples, nil, func(c evidence.CPUSample) string { return process(c.Origin) })
	set.Throttles = thinSeries(t, set.Throttles, fewestSamples, nil, func(s evidence.ThrottleSample) string { return process(s.Origin) })
	set.Network = thinSeries(t, set.Network, fewestSamples, nil, func(n evidence.NetworkSample) string {
		return process(n.Origin) + n.Interface
	})
}

func process(origin evidence.Origin) string { return fmt.Sprint(origin.Host, " ", origin.PID, " ") }

// thinSeries keeps, of each series, the first sample, the last two, every nth, and both sides of each change.
func thinSeries[T any](t *thinner, samples []T, fewest int, changed func(a, b T) bool, seriesOf func(T) string) []T {
	series := map[string][]int{}
	for i, sample := range samples {
		series[seriesOf(sample)] = append(series[seriesOf(sample)], i)
	}
	keep := make([]bool, len(samples))
	for _, indexes := range series {
		step := max(1, min(t.keepOneIn, len(indexes)/fewest))
		t.more = t.more || len(indexes)/fewest > t.keepOneIn
		for n, i := range indexes {
			keep[i] = n%step == 0 || n >= len(indexes)-2
			if n > 0 && changed != nil && changed(samples[indexes[n-1]], samples[i]) {
				keep[indexes[n-1]], keep[i] = true, true
			}
		}
	}
	var kept []T
	for i, sample := range samples {
		if keep[i] {
			kept = append(kept, sample)
		}
	}
	t.seen, t.dropped = t.seen+len(samples), t.dropped+len(samples)-len(kept)
	return kept
}

// ownersDiffer also counts an offset that moved back, which a gap would hide.
func ownersDiffer(a, b evidence.Snapshot) bool {
	if a.State != b.State || a.MemberCount != b.MemberCount || len(a.Offsets) != len(b.Offsets) || !slices.Equal(memberIDs(a), memberIDs(b)) {
		return true
	}
	before := make(map[evidence.Partition]*evidence.Offsets, len(a.Offsets))
	for i := range a.Offsets {
		before[a.Offsets[i].Partition] = &a.Offsets[i]
	}
	return slices.ContainsFunc(b.Offsets, func(row evidence.Offsets) bool {
		earlier := before[row.Partition]
		return earlier == nil || earlier.Member != row.Member || row.Committed.Value < earlier.Committed.Value
	})
}

func memberIDs(snapshot evidence.Snapshot) []string {
	var ids []string
	for _, member := range snapshot.Members {
		ids = append(ids, fmt.Sprint(member.ID, member.PartitionCount, member.Partitions))
	}
	slices.Sort(ids)
	return ids
}

func dumpsDiffer(a, b evidence.ThreadDump) bool { return len(a.Deadlocks) != len(b.Deadlocks) }

func isLong(_, b evidence.GCPause) bool { return b.Full || b.Duration >= longPause }

func pausedBetween(a, b evidence.GCCounter) bool { return a.Full != b.Full || b.Time < a.Time }
