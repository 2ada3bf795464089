package lag

import (
	"math"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/internal/timespan"
)

// spreadProduced shares out what a partition gained between two of its samples over the totals in between.
// Otherwise all that came while its leader did not answer would count as a burst when it does again.
func spreadProduced(all []*Series, totals []Total) {
	type change struct{ perSecond, counted float64 }
	changes := make([]change, len(totals))
	for _, s := range all {
		var before Sample
		from, to := 0, -1 // the totals of that point, and of the next
		for _, point := range s.Samples {
			if !point.Lag().Known || !point.HighWatermark().Known {
				continue
			}
			if to++; to == len(totals) || !totals[to].At.Equal(point.At()) {
				to, _ = slices.BinarySearchFunc(totals, point.At(), func(t Total, at time.Time) int { return t.At.Compare(at) })
			}
			if before != (Sample{}) && to > from+1 {
				gained := float64(max(point.HighWatermark().Value-before.HighWatermark().Value, 0))
				perSecond := gained / point.At().Sub(before.At()).Seconds()
				changes[from].perSecond += perSecond
				changes[to].perSecond -= perSecond
				changes[to].counted += gained
			}
			before, from = point, to
		}
	}
	var perSecond, uncounted float64
	for i := 1; i < len(totals); i++ {
		perSecond += changes[i-1].perSecond
		uncounted += perSecond*totals[i].At.Sub(totals[i-1].At).Seconds() - changes[i].counted
		totals[i].Produced.Value += int64(math.Round(uncounted))
	}
}

// allEndsKnownFrom is when the last of the partitions that began with a commit and no end showed one.
// The group's produce rate before that lacks their share.
func allEndsKnownFrom(all []*Series) (since time.Time) {
	for _, s := range all {
		first := slices.IndexFunc(s.Samples, func(p Sample) bool { return p.HighWatermark().Known })
		if first > 0 && s.Samples[0].Committed().Known {
			since = timespan.Later(since, s.Samples[first].At())
		}
	}
	return since
}
