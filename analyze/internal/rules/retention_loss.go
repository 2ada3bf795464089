package rules

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

var _ = register(Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.RetentionLoss,
		Title: "Unread records were deleted",
		What: "The backlog is older or larger than the topic keeps, " +
			"so the broker deletes records that the group has not read, or soon will. " +
			"Lag then falls although nothing was processed.",
		How: "The committed offset is below the log start offset, " +
			"or the client finds its offset out of range and resets to a later one.",
		Do:         "Raise the topic's retention now, then cure the lag. Lost records must come again from their source.",
		GivesWayTo: causes(diagnosis.OffsetReset),
	},
	Harm:   causal.PositionLost,
	Brings: effects(movesPosition),
	Shows:  effects(agesBacklog),
	Remedy: tuning.NotThePollSettings("the broker deletes records before they are read. Raise the topic's " +
		"retention while the group catches up."),
	Stopgap: Stopgap{Text: "Raise the topic's retention, so that no more records are lost."},
	Detect:  detectRetentionLoss,
})

func detectRetentionLoss(g *episode.Episode) Result {
	f := &Finding{Step: "Retention deletes unread records"}
	lost := map[evidence.Partition]int64{}
	for _, reset := range outOfRangeResets(g) {
		if skipped := reset.Distance(); skipped > 0 {
			if lost[reset.Partition] += skipped; len(f.Claims) == 0 {
				f.Timing = seenAt(reset.From.At)
				f.claim(proves, fmt.Sprintf("Offset %d of %s was gone when the consumer asked for it, and it went on from %d.",
					reset.From.Offset.Value, reset.Partition, reset.To.Offset.Value),
					reset.From.Quote(), reset.To.Quote())
			}
		}
	}
	claimed := false
	for _, track := range g.Tracks {
		if point, gone := track.Loss(); gone && g.Window().Holds(point.At) {
			lost[track.Partition] = max(lost[track.Partition], point.Detail().LogStart.Value-point.Committed.Value)
			if !claimed {
				f.Timing = firstOf(f.Timing, seenAt(point.At))
				f.claim(proves, fmt.Sprintf("The log of %s starts at offset %d, past the committed offset %d.",
					track, point.Detail().LogStart.Value, point.Committed.Value), point.Quote())
			}
			claimed = true
		}
	}
	if len(lost) == 0 {
		return detectRetentionRisk(g)
	}
	for partition, count := range lost {
		f.Lost = evidence.Known(f.Lost.Value + count)
		f.addPartitions(partition)
	}
	f.Summary = fmt.Sprintf("%s of %s will never be read: the backlog outlived the topic's retention.",
		human.Count(f.Lost.Value, "record"), cmp.Or(partitionNames(f.Partitions), "the topic"))
	f.adviseOnRetention(g)
	f.advise(diagnosis.Fix, "Have the lost records sent again from their source, if it still has them.")
	return found(f)
}

func detectRetentionRisk(g *episode.Episode) Result {
	if track, left := g.NearestRetention(); track != nil && isSoon(left, g.Retention(track.Topic)) {
		f := &Finding{Title: "Unread records will be deleted", Step: "The backlog nears the topic's retention"}
		f.is(causal.Latent)
		f.addPartitions(track.Partition)
		f.Summary = fmt.Sprintf("Retention will start to delete unread records of %s in about %s.", track, human.Duration(left))
		f.claim(proves, f.Summary, track.Last.Quote())
		f.adviseOnRetention(g)
		return found(f)
	}
	hasLogStart := func(t *lag.Track) bool { return t.Last.Detail().LogStart.Known }
	if slices.ContainsFunc(g.Tracks, hasLogStart) && len(outOfRange(g)) == 0 {
		return ruledOut("Every committed offset is still in the log.")
	}
	return cannotTell(needLiveCapture, needLog)
}

// isSoon takes a quarter of the retention, which is little more than one segment's worth, or else an hour.
func isSoon(left, retention time.Duration) bool {
	return left <= max(retention/4, time.Hour) && (retention == 0 || left <= retention/2)
}

func (f *Finding) adviseOnRetention(g *episode.Episode) {
	topic := "TOPIC"
	if len(f.Partitions) > 0 {
		topic = shellescape.Quote(f.Partitions[0].Topic)
	}
	f.adviseCommand(diagnosis.Mitigate,
		"Raise the topic's retention.ms and retention.bytes now, if the brokers have the disk. This shows them.",
		kafkaTool(g, "configs", "--describe --all --entity-type topics --entity-name "+topic))
	f.advise(diagnosis.Prevent, "Alert on lag in time, well before it reaches the retention.")
}
