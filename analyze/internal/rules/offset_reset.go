package rules

import (
	"fmt"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

var _ = register(Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.OffsetReset,
		Title: "The group's position jumped",
		What: "The offset was moved, by a person, by a seek, or by auto.offset.reset. " +
			"A jump back brings lag and duplicates; a jump ahead loses records.",
		How: "The committed offset falls, or a backlog vanishes while the group has no members, " +
			"or the client logs that its offset was out of range.",
		Do: "Find out who or what moved it. If the jump was not meant, stop the group and put the offset back.",
	},
	Harm:   causal.PositionLost,
	Brings: effects(growsLag, stopsCommits, emptiesGroup),
	Shows:  effects(movesPosition),
	Remedy: tuning.NotThePollSettings("the group's position jumped. Find out what moved it."),
	Detect: detectOffsetReset,
})

// reset is an offset that was out of range, and where the client went instead.
type reset struct {
	partition evidence.Partition
	from, to  *clientlog.Event
}

func outOfRangeResets(g *episode.Episode) []reset {
	var resets []reset
	pending := map[evidence.Partition]*clientlog.Event{}
	for _, e := range g.EventsOf(evidence.OutOfRange, evidence.PositionReset) {
		if !e.Offset.Known || len(e.Partitions) == 0 {
			continue
		}
		partition := e.Partitions[0]
		if e.Is(evidence.OutOfRange) {
			pending[partition] = e
		} else if from := pending[partition]; from != nil {
			resets, pending[partition] = append(resets, reset{partition, from, e}), nil
		}
	}
	return resets
}

func detectOffsetReset(g *episode.Episode) Result {
	f := &Finding{Step: "The group's position jumps"}
	inTables := f.claimJumps(g)
	for i, reset := range outOfRangeResets(g) {
		if !inTables {
			f.addJump(reset.partition, reset.to.Offset.Value-reset.from.Offset.Value)
		}
		if i == 0 {
			f.Timing = firstOf(f.Timing, seenAt(reset.from.At))
			f.claim(proves, fmt.Sprintf("Offset %d of %s was out of range, and the client moved to %d.",
				reset.from.Offset.Value, reset.partition, reset.to.Offset.Value), reset.from.Quote(), reset.to.Quote())
		}
	}
	gone, beyond := g.EventsOf(evidence.OutOfRange), g.TracksWhere((*lag.Track).Overshoots)
	switch {
	case f.Lost.Known:
		f.Summary = fmt.Sprintf("The position on %s jumped ahead, so %s were skipped.",
			partitionNames(f.Partitions), human.Count(f.Lost.Value, "record"))
	case f.Repeats.Known:
		f.Summary = fmt.Sprintf("The position on %s jumped back by %s. They are the lag, and are being processed a second time.",
			partitionNames(f.Partitions), human.Count(f.Repeats.Value, "record"))
	case len(gone) > 0:
		f.Timing = seenAt(gone[0].At)
		f.addPartitions(gone[0].Partitions...)
		f.claim(proves, "The consumer's offset was out of range "+timesBetween(gone)+".", ends(gone)...)
		f.Summary = "The consumer's offset" + prefixed(" on ", partitionNames(f.Partitions)) +
			" is no longer in the log, so its position is reset. Records are skipped or read again."
	case len(beyond) > 0:
		last := beyond[0].Last
		f.Timing = seenAt(last.At)
		f.addTracks(beyond)
		f.claim(provesIf(g.HasOffsetSeries()), fmt.Sprintf("The committed offset of %s is %d, and its log ends at %d.",
			beyond[0], last.Committed.Value, last.HighWatermark.Value), last.Quote())
		f.Summary = "The committed offset on " + trackNames(beyond) + " lies past the end of the log, as after a topic is " +
			"created anew or truncated. The lag shown is not real, and records may be skipped."
	case g.HasOffsetSeries():
		return ruledOut("No committed offset jumped.")
	default:
		return cannotTell(needOffsets)
	}
	f.advise(diagnosis.Investigate, "Find out what moved the offset: a --reset-offsets run, a seek in the code, retention, "+
		"or a topic that was created anew.")
	return found(f)
}

// claimJumps tells of the first jump that the tables show, and says how to undo them all.
func (f *Finding) claimJumps(g *episode.Episode) bool {
	before, proved := map[evidence.Partition]int64{}, true
	for _, track := range g.Tracks {
		for i, jump := range lists.Filter(track.Jumps, func(j lag.Jump) bool { return g.Window().Holds(j.After.At) }) {
			from, to := jump.Before.Committed.Value, jump.After.Committed.Value
			f.addJump(track.Partition, to-from)
			f.Timing, proved = firstOf(f.Timing, jumpTiming(jump)), proved && !jump.Inferred
			if i == 0 {
				before[track.Partition] = from
			}
			if len(f.Claims) == 0 {
				f.claim(provesIf(!jump.Inferred), // compaction leaves holes that look the same
					fmt.Sprintf("The committed offset of %s went from %d to %d%s.", track, from, to, at(jump.After.At)),
					jump.Before.Quote(), jump.After.Quote())
			}
		}
	}
	if len(before) > 0 && proved {
		f.adviseCommand(diagnosis.Mitigate, "If the jump was not meant, stop the group and put back the offsets that were last seen before it. "+
			dryRunWarning, moveCommand(g, before))
	}
	return len(before) > 0
}

func (f *Finding) addJump(partition evidence.Partition, by int64) {
	f.addPartitions(partition)
	if by > 0 {
		f.Lost = evidence.Known(f.Lost.Value + by)
	} else if by < 0 {
		f.Repeats = evidence.Known(f.Repeats.Value - by)
	}
}
