package rules

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/handling"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/membership"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// suspectPartitions are those that every fallen member owned, or else those that stand still under a held thread.
func suspectPartitions(g *episode.Episode, gone []*membership.Eviction, held []*stacks.Thread) []evidence.Partition {
	var all Place
	all.addEvictions(gone)
	common := lists.Filter(all.Partitions, func(p evidence.Partition) bool {
		return !slices.ContainsFunc(gone, func(e *membership.Eviction) bool { return len(e.Partitions) > 0 && !slices.Contains(e.Partitions, p) })
	})
	if len(common) == 0 {
		common = all.Partitions
	}
	still := g.Still
	if len(gone) == 0 {
		still = stillUnder(g, held)
	}
	if len(common) > 0 {
		still = lists.Filter(still, func(t *lag.Track) bool { return slices.Contains(common, t.Partition) })
	}
	if len(still) == 0 {
		return common
	}
	return lag.Partitions(firstToStop(g, still))
}

// stillUnder returns the partitions that stand still, and may be those of the held threads.
func stillUnder(g *episode.Episode, held []*stacks.Thread) []*lag.Track {
	return lists.Filter(g.Still, func(t *lag.Track) bool {
		return t.Owner.Consumer == nil || slices.ContainsFunc(held, func(h *stacks.Thread) bool { return h.MayBe(t.Owner.Consumer) })
	})
}

// firstToStop keeps the partitions that stopped with the first, and never moved again: the rest followed when their members fell.
func firstToStop(g *episode.Episode, still []*lag.Track) []*lag.Track {
	stopped := func(t *lag.Track) time.Time {
		phase, _ := g.StillPhase(t)
		return phase.Since
	}
	first := stopped(slices.MinFunc(still, func(a, b *lag.Track) int { return stopped(a).Compare(stopped(b)) }))
	return lists.Filter(still, func(t *lag.Track) bool { return stopped(t).Sub(first) <= 2*g.CommitCadence+timespan.ClockSkew })
}

// claimSuspects says which offsets hold the record, and returns that for the summary.
// A committed offset is only its batch's start, so no command that skips is given.
func (f *Finding) claimSuspects(g *episode.Episode, gone []*membership.Eviction) string {
	if len(f.Partitions) == 0 {
		return ""
	}
	var ranges []string
	var quotes []cite.Quote
	for _, partition := range lists.First(f.Partitions, 3) {
		from, quote, known := batchStart(g, partition)
		if !known {
			continue
		}
		count := uncommittedWork(g, partition)
		if line := lastLineOfAll(g, gone, partition); line != nil && line.LastOffset.Value >= from {
			// The line may be logged before its record is handled, or after.
			from, count, quote = line.LastOffset.Value, 2, handling.ActivityQuote(line)
		}
		ranges, quotes = append(ranges, fmt.Sprintf("offsets %d to %d of %s", from, from+count-1, partition)), append(quotes, quote)
		if count == 1 {
			ranges[len(ranges)-1] = fmt.Sprintf("offset %d of %s", from, partition)
		}
		if batch := g.Settings.PollRecords; batch.Assumed() && count >= batch.Value {
			ranges[len(ranges)-1] += " (for a batch of " + batch.Mark(human.Count(batch.Value, "record")) + ")"
		}
		f.adviseFindingRecord(len(ranges) == 1, "in "+ranges[len(ranges)-1], readCommand(g, partition, from, count))
	}
	text := fmt.Sprintf("The record is in one of %s", partitionNames(f.Partitions))
	switch {
	case len(f.Partitions) == 1 && len(gone) > 1:
		text = fmt.Sprintf("Only %s was owned by every member that was evicted, so it holds the record", f.Partitions[0])
	case len(f.Partitions) == 1:
		text = fmt.Sprintf("The record is in %s", f.Partitions[0])
	}
	text += prefixed("; it lies within ", strings.Join(ranges, ", or "))
	if len(ranges) > 0 && g.Settings.CommitPeriod() > 0 && !g.HasOffsetSeries() {
		text += ", or as far past that as the consumer gets between two commits"
	}
	f.claim(showsImpact, text+".", quotes...)
	if len(f.Partitions) > 2 {
		return " on a record in one of " + partitionNames(f.Partitions)
	}
	if len(f.Partitions) == 1 && len(ranges) == 1 {
		return " on a record in " + ranges[0]
	}
	return " on a record in " + strings.Replace(partitionNames(f.Partitions), " and ", " or ", 1)
}

// adviseFindingRecord is for a record that is only narrowed down, and so gets no command that skips it.
func (f *Finding) adviseFindingRecord(firstPlace bool, where, command string) {
	if !firstPlace {
		f.adviseCommand(diagnosis.Investigate, "If it is not there, look "+where+".", command)
		return
	}
	f.adviseCommand(diagnosis.Mitigate, "Find the record with an unusual value "+where+" (this only reads). Filter it out, "+
		"or stop the group and move its offset past it, which loses it. Then restart the consumers.", command)
}

// lastLineOfAll returns the record line with which several fallen members all went silent, if they agree on its offset.
func lastLineOfAll(g *episode.Episode, gone []*membership.Eviction, partition evidence.Partition) *evidence.Activity {
	var agreed *evidence.Activity
	agreeing := 0
	for _, e := range gone {
		last := g.WorkOf(e.Consumer, e.Batch().Widen(timespan.ClockSkew, 0)).Last
		if e.Consumer == nil || last == nil {
			continue
		}
		onPartition := last.LastOffset.Known && last.LastPartition.Known && last.LastPartition.Value.Number == partition.Number
		if !onPartition || agreed != nil && agreed.LastOffset != last.LastOffset {
			return nil
		}
		agreed, agreeing = last, agreeing+1
	}
	if agreeing < 2 {
		return nil
	}
	return agreed
}

// uncommittedWork is how far past the committed offset the record can lie: one batch and, where commits are
// periodic, the work of one period. It is never past the records that there were soon after the commits stopped.
func uncommittedWork(g *episode.Episode, partition evidence.Partition) int64 {
	size, track := g.Settings.PollRecords.Value, g.Track(partition)
	if track == nil || track.Last.Lag.Value == 0 {
		return size
	}
	period := g.Settings.CommitPeriod()
	const spurt = 2 // a consumer may work faster than it was seen to
	pace := max(g.FastestCommitRate(), track.ProduceRate(timespan.Span{}).Value)
	size += int64(spurt * pace * period.Seconds())
	waiting := track.Last.Lag.Value
	if phase, still := g.StillPhase(track); still {
		waiting = phase.Last.Lag.Value
		if later := track.During(phase.Span().Widen(-max(period, g.CommitCadence), 0)); len(later) > 0 {
			waiting = later[0].Lag().Value
		}
	}
	return min(size, waiting)
}

func batchStart(g *episode.Episode, partition evidence.Partition) (offset int64, from cite.Quote, known bool) {
	if track := g.Track(partition); track != nil && !track.Uncommitted {
		if phase, still := g.StillPhase(track); still {
			return phase.Last.Committed.Value, phase.Last.Quote(), true
		}
		if track.Last.Committed.Known && g.Incident != nil && g.Incident.Status == diagnosis.Ongoing {
			return track.Last.Committed.Value, track.Last.Quote(), true
		}
	}
	// Where a later owner began; the first owner's start may be long before the record.
	for _, e := range slices.Backward(g.EventsOf(evidence.Resumed)) {
		if e.Offset.Known && slices.Contains(e.Partitions, partition) && len(g.Evictions) > 0 && e.At.After(g.Evictions[0].At) {
			return e.Offset.Value, e.Quote(), true
		}
	}
	return 0, cite.Quote{}, false
}
