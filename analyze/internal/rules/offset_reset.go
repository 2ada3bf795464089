package rules

import (
	"cmp"
	"fmt"
	"slices"

	"al.essio.dev/pkg/shellescape"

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
			"or the client logs that its offset was out of range. With no reset policy it then fails, and skips nothing.",
		Do: "Find out who or what moved it. If the jump was not meant, stop the group and put the offset back.",
	},
	Harm:    causal.PositionLost,
	Brings:  effects(growsLag, stopsCommits, emptiesGroup),
	Shows:   effects(movesPosition),
	Remedy:  tuning.NotThePollSettings("the group's position jumped. Find out what moved it."),
	Stopgap: Stopgap{Text: "If the jump was not meant, stop the group before it reads on."},
	Detect:  detectOffsetReset,
})

// outOfRange returns the episode's offsets that were gone, apart from transaction markers.
func outOfRange(g *episode.Episode) []*clientlog.Event {
	return clientlog.OfKind(lag.WithoutMarkerResets(g.Events), evidence.OutOfRange)
}

func outOfRangeResets(g *episode.Episode) []clientlog.Reset {
	return clientlog.Resets(lag.WithoutMarkerResets(g.Events))
}

func detectOffsetReset(g *episode.Episode) Result {
	f := &Finding{Step: "The group's position jumps"}
	inTables := f.claimJumps(g)
	for i, reset := range outOfRangeResets(g) {
		if !inTables {
			f.addJump(reset.Partition, reset.Distance())
		}
		if i == 0 {
			f.Timing = firstOf(f.Timing, seenAt(reset.From.At))
			f.claim(proves, fmt.Sprintf("Offset %d of %s was out of range, and the client moved to %d.",
				reset.From.Offset.Value, reset.Partition, reset.To.Offset.Value), reset.From.Quote(), reset.To.Quote())
		}
	}
	gone, beyond := outOfRange(g), g.TracksWhere((*lag.Track).Overshoots)
	switch {
	case f.Lost.Known:
		f.Summary = fmt.Sprintf("The position on %s jumped ahead, so %s were skipped.",
			partitionNames(f.Partitions), human.Count(f.Lost.Value, "record"))
	case f.Repeats.Known:
		f.Summary = fmt.Sprintf("The position on %s jumped back by %s. "+
			"They are the lag, and are being processed a second time.",
			partitionNames(f.Partitions), human.Count(f.Repeats.Value, "record"))
	case slices.ContainsFunc(gone, hasNoResetPolicy):
		return found(failsOutOfRange(g, lists.Filter(gone, hasNoResetPolicy)))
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
			"recreated or truncated. The lag shown is not real, and records may be skipped."
	case g.HasOffsetSeries():
		return ruledOut("No committed offset jumped.")
	default:
		return cannotTell(needOffsets)
	}
	f.advise(diagnosis.Investigate, "Find out what moved the offset: a --reset-offsets run, a seek in the code, retention, "+
		"or a topic that was recreated.")
	return found(f)
}

func hasNoResetPolicy(e *clientlog.Event) bool { return e.Reason == evidence.NoResetPolicy }

// failsOutOfRange is for a consumer that may not move its position, and so fails at every start.
func failsOutOfRange(g *episode.Episode, gone []*clientlog.Event) *Finding {
	f := &Finding{Title: "The consumer's offset is out of range", Step: "The offset to read from is no longer in the log"}
	f.Brings, f.Shows = effects(stopsConsumer), []causal.Effect{} // the failures come after it, so their lag is not why
	f.Remedy = new(tuning.NotThePollSettings("the offset to read from is gone. Give the consumer a new one.").AtAnySpeed())
	f.Timing = seenAt(gone[0].At)
	which := "The consumer's offset"
	for _, e := range slices.Backward(lists.Filter(gone, (*clientlog.Event).NamesRecord)) {
		f.addPartitions(e.Partitions[0])
		which = fmt.Sprintf("Offset %d of %s", e.Offset.Value, e.Partitions[0])
	}
	f.claim(proves, "An offset was out of range, with no policy to reset it by, "+timesBetween(gone)+".", ends(gone)...)
	f.Summary = which + " is no longer in the log, and the consumer has no reset policy, so it fails there at every start. " +
		"Nothing was skipped, but records that retention deleted can't be read any more."
	target := "TOPIC"
	if len(f.Partitions) > 0 {
		target = fmt.Sprintf("%s:%d", cmp.Or(f.Partitions[0].Topic, target), f.Partitions[0].Number)
	}
	if own := g.Settings.Traits().LeaveStoredOffsets; own != "" {
		f.advise(diagnosis.Mitigate, own)
	} else {
		f.adviseCommand(diagnosis.Mitigate,
			"If the gap is acceptable, stop the group and move it to the oldest record that is left. "+dryRunWarning,
			groupsTool(g, "--reset-offsets --topic "+shellescape.Quote(target)+" --to-earliest --dry-run"))
	}
	f.advise(diagnosis.Fix, "Find out why the offset is gone: retention that is shorter than the consumer's downtime, "+
		"or a topic that was recreated. Have the missing records sent again from their source.")
	return f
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
		f.adviseCommand(diagnosis.Mitigate,
			"If the jump was not meant, stop the group and put back the offsets that were last seen before it. "+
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
