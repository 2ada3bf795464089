package live

import (
	"maps"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/live/wire"
)

// gapFactor is how many usual steps apart two samples must be to have a gap between them.
const gapFactor = 1.5

// Thin keeps one in every keepOneIn samples, and with them the first, the last,
// any that holds a one-off observation, and both sides of every gap and of every
// change of state, member, owner or leader. Counters are totals, so the rates
// between the remaining samples stay true.
func Thin(entry Entry, keepOneIn int) (thinned Entry, dropped int, err error) {
	var (
		lines    [][]byte
		steps    []time.Duration // steps[i] leads from line i to the next
		keep     []bool
		previous *wire.Sample
	)
	err = eachSample(entry, func(number int, line []byte, sample *wire.Sample) error {
		lines = append(lines, line)
		keep = append(keep, (number-1)%max(1, keepOneIn) == 0 || hasOneOff(sample))
		if previous != nil {
			steps = append(steps, sample.At.Sub(previous.At))
			if !continues(previous.Cluster, sample.Cluster) {
				keep[number-2], keep[number-1] = true, true
			}
		}
		previous = sample
		return nil
	})
	if err != nil || len(steps) == 0 {
		return entry, 0, err
	}
	usual := slices.Sorted(slices.Values(steps))[len(steps)/2]
	for i, step := range steps {
		if float64(step) > gapFactor*float64(usual) {
			keep[i], keep[i+1] = true, true
		}
	}
	entry.Data = nil
	for i, line := range lines {
		if keep[i] || i == len(lines)-1 {
			entry.Data = append(entry.Data, line...)
		} else {
			dropped++
		}
	}
	return entry, dropped, nil
}

func hasOneOff(sample *wire.Sample) bool {
	hasAges := func(group wire.Group) bool {
		return slices.ContainsFunc(group.Positions, func(p wire.Position) bool { return p.AgeMillis != nil })
	}
	return sample.Machine != nil || sample.Cluster != nil && slices.ContainsFunc(sample.Cluster.Groups, hasAges)
}

// continues reports whether nothing happened between two samples but offsets moving ahead.
func continues(before, after *wire.Cluster) bool {
	if before == nil || after == nil {
		return before == after
	}
	return slices.EqualFunc(before.Groups, after.Groups, groupContinues) &&
		slices.EqualFunc(before.Topics, after.Topics, func(a, b wire.Topic) bool {
			return a.Name == b.Name && slices.Equal(a.Leader, b.Leader) && advances(a.HighWatermark, b.HighWatermark)
		})
}

func groupContinues(before, after wire.Group) bool {
	return before.Name == after.Name && before.State == after.State &&
		slices.EqualFunc(before.Members, after.Members, func(a, b wire.Member) bool {
			return a.ID == b.ID && maps.EqualFunc(a.Assigned, b.Assigned, slices.Equal)
		}) &&
		slices.EqualFunc(before.Positions, after.Positions, func(a, b wire.Position) bool {
			return a.Topic == b.Topic && maps.Equal(a.Owners, b.Owners) && advances(a.Committed, b.Committed)
		})
}

func advances(before, after wire.Column) bool {
	return slices.EqualFunc(before, after, func(a, b int64) bool { return a <= b && (a < 0) == (b < 0) })
}
