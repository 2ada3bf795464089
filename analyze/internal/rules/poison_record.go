package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/analyze/internal/timespan"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

var _ = register(Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.PoisonRecord,
		Title: "One record fails again and again",
		What:  "The deserializer or the handler throws on one record, the consumer goes back to it, and nothing behind it in that partition is read.",
		How: "The same offset fails repeatedly, and is never skipped. If the error is a refused connection or a timeout, any record would fail, " +
			"and the cause is downstream-failure.",
		Do: "Look at the record, then fix the code or skip the record. Limit retries and send what still fails to a dead-letter topic. " +
			"No poll setting helps.",
		GivesWayTo: causes(diagnosis.Stalled),
	},
	Harm:   causal.Standstill,
	Brings: effects(holdsHandler, overrunsBatch, stopsConsumer, burnsCPU),
	Shows:  effects(failsRecords),
	Remedy: tuning.WontFix("the same record fails at any batch size. Limit the retries, and send it " +
		"to a dead-letter topic.").AtAnySpeed(),
	Detect: detectPoisonRecord,
})

func detectPoisonRecord(g *episode.Episode) Result {
	failures := lists.Filter(g.EventsOf(evidence.BadRecord, evidence.HandlerFailed), func(e *clientlog.Event) bool { return !e.ServesOthers() })
	if len(failures) == 0 && !g.Logged(evidence.Sought, evidence.ConsumerDied) {
		return silentLog(g, "failed record")
	}
	if commitsMove(g) && (g.Incident == nil || g.Incident.Status == diagnosis.Ongoing && !g.Logged(evidence.ConsumerDied)) {
		return ruledOut("Every partition's committed offset moves, so no record holds one up.")
	}
	if g.Incident == nil {
		return cannotTell(needOffsets)
	}
	if blocked := blockedPartitions(g, failures); len(blocked) > 0 {
		if len(blocked) >= retries && firstFrame(failures) == "" && !g.Logged(evidence.BadRecord) {
			return cannotTell(needLog) // whatever record comes next fails, as in an outage, and no error says why
		}
		return poisonAtOffset(g, blocked, failures)
	}
	detail, same := commonDetail(failures)
	unreadable := slices.ContainsFunc(same, func(e *clientlog.Event) bool { return e.Is(evidence.BadRecord) })
	still := lists.Filter(laggingOf(g, same), g.StoodStill)
	if len(same) == 0 || !unreadable && (clientlog.Occurrences(same) < retries || len(still) == 0) {
		return cannotTell(needOffsets)
	}
	f := &Finding{Step: "A record fails again and again", Place: Place{Frame: firstFrame(same)}}
	f.Timing = errorTiming(g, same)
	f.addEvents(same)
	f.addPartitions(lag.Partitions(still)...)
	f.claim(supports, "The same error was logged "+timesBetween(same)+inBrackets(detail)+".", ends(same)...)
	f.claimStill(showsImpact, g, still)
	f.Summary = "A record" + prefixed(" of ", trackNames(still)) + " fails again and again" + inBrackets(detail) +
		"; the log does not give its offset. Tuning will not fix this."
	for _, track := range lists.First(still, 1) {
		f.adviseCommand(diagnosis.Investigate, "Look at the first uncommitted records of "+track.String()+". This only reads.",
			readCommand(track.Partition, track.Last.Committed.Value, min(g.Settings.PollRecords.Value, max(track.Last.Lag.Value, 1))))
	}
	f.adviseOnPoison()
	return found(f)
}

// blockedPartitions returns the blockingFailures of each partition that has some, the most tried first.
func blockedPartitions(g *episode.Episode, failures []*clientlog.Event) [][]*clientlog.Event {
	byPartition := func(events []*clientlog.Event) map[evidence.Partition][]*clientlog.Event {
		on := map[evidence.Partition][]*clientlog.Event{}
		for _, e := range lists.Filter(events, func(e *clientlog.Event) bool { return len(e.Partitions) > 0 }) {
			on[e.Partitions[0]] = append(on[e.Partitions[0]], e)
		}
		return on
	}
	failed, sought := byPartition(failures), byPartition(g.EventsOf(evidence.Sought))
	// After a failure Spring seeks on all of the batch's partitions, so where records are named, seeks add none.
	for _, candidates := range []map[evidence.Partition][]*clientlog.Event{failed, sought} {
		var blocked [][]*clientlog.Event
		for _, partition := range slices.SortedFunc(maps.Keys(candidates), evidence.Partition.Compare) {
			if same := blockingFailures(g, failed[partition], sought[partition]); len(same) > 0 {
				blocked = append(blocked, same)
			}
		}
		if len(blocked) > 0 {
			slices.SortStableFunc(blocked, func(a, b []*clientlog.Event) int { return clientlog.Occurrences(b) - clientlog.Occurrences(a) })
			return blocked
		}
	}
	return nil
}

// blockingFailures returns the failures of, or the seeks back to, the one offset that the group did not get past.
func blockingFailures(g *episode.Episode, failures, seeks []*clientlog.Event) []*clientlog.Event {
	skips := g.EventsOf(evidence.RecordSkipped)
	blocks := func(e *clientlog.Event) bool {
		if !e.Offset.Known || len(e.Partitions) == 0 {
			return false
		}
		if track := g.Track(e.Partitions[0]); track != nil && len(track.During(nearEpisode(g))) >= 2 {
			phase, still := g.StillPhase(track)
			atTheEnd := track.Last.Committed.Value <= e.Offset.Value && track.Last.Lag.Value <= lag.MarkerLag
			return still && phase.Last.Committed.Value <= e.Offset.Value || atTheEnd
		}
		return !slices.ContainsFunc(skips, func(skip *clientlog.Event) bool { return !skip.Offset.Known || skip.Offset == e.Offset })
	}
	same := clientlog.SameOffsetAgain(lists.Filter(failures, blocks))
	if clientlog.Occurrences(same) >= retries || len(same) > 0 && same[0].Is(evidence.BadRecord) {
		return same
	}
	// Spring names no record as it retries, but seeks back to it each time.
	if seeks = clientlog.SameOffsetAgain(lists.Filter(seeks, blocks)); clientlog.Occurrences(seeks) >= retries {
		return seeks
	}
	if clientlog.Occurrences(same) == 2 {
		return same
	}
	return nil
}

func poisonAtOffset(g *episode.Episode, blocked [][]*clientlog.Event, failures []*clientlog.Event) Result {
	repeated := blocked[0]
	partition, offset := repeated[0].Partitions[0], repeated[0].Offset.Value
	errors := repeated
	if repeated[0].Is(evidence.Sought) && len(failures) > 0 {
		errors = failures
	}
	detail, same := commonDetail(errors)
	f := &Finding{Step: "A record fails again and again", Place: Place{Frame: firstFrame(same)}}
	f.Timing = poisonTiming(g, repeated)
	f.addEvents(repeated)
	f.events = append(f.events, same...)
	f.addPartitions(partition)
	failure := "makes the handler throw"
	if same[0].Is(evidence.BadRecord) {
		failure = "can't be read"
	} else if len(failures) == 0 {
		failure = "is retried again and again"
	}
	track := g.Track(partition)
	held := track != nil && g.StoodStill(track)
	lasting := clientlog.Occurrences(repeated) >= retries || held || g.Logged(evidence.ConsumerDied)
	proved := lasting && len(failures) > 0
	f.claim(provesIf(proved), fmt.Sprintf("Offset %d of %s was tried %s%s.", offset, partition, timesBetween(repeated), inBrackets(detail)),
		append(ends(repeated), same[0].Quote())...)
	if held {
		f.claimStill(supports, g, []*lag.Track{track})
	}
	f.Summary = fmt.Sprintf("The record at offset %d of %s %s%s, and holds up everything behind it. Tuning will not fix this.",
		offset, partition, failure, inBrackets(detail))

	f.claimOtherBlocked(blocked[1:])
	record := fmt.Sprintf("offset %d of %s", offset, partition)
	skippable := proved && isOngoing(g) && !repeated[0].Is(evidence.Sought)
	look := diagnosis.Investigate
	if skippable {
		look = diagnosis.Mitigate // so that it comes before the step that loses the record
	}
	f.adviseCommand(look, "Look at "+record+". This only reads.", readCommand(partition, offset, 1))
	loses := "that record"
	if track != nil && track.Last.Committed.Known && track.Last.Committed.Value < offset {
		loses = fmt.Sprintf("it and any of the %s before it that were not yet handled",
			human.Count(offset-track.Last.Committed.Value, "uncommitted record"))
	}
	if skippable {
		f.adviseCommand(diagnosis.Mitigate, "To skip "+record+", stop the group and move its offset, which loses "+loses+
			". "+dryRunWarning, moveCommand(g, map[evidence.Partition]int64{partition: offset + 1}))
	}
	f.adviseOnPoison()
	return found(f)
}

func (f *Finding) claimOtherBlocked(others [][]*clientlog.Event) {
	if len(others) == 0 {
		return
	}
	var records []string
	for _, same := range others {
		f.addPartitions(same[0].Partitions[0])
		records = append(records, fmt.Sprintf("offset %d of %s", same[0].Offset.Value, same[0].Partitions[0]))
	}
	f.claim(supports, "The same goes for "+human.List(records)+".", others[0][0].Quote())
	f.Summary += " A record holds up " + human.Count(len(others), "other partition") + " too."
}

func (f *Finding) adviseOnPoison() {
	f.advise(diagnosis.Fix, "Make "+cmp.Or(stacks.ShortFrame(f.Frame), "the consumer")+
		" cope with such a record, or stop its producer from writing one.")
	f.advise(diagnosis.Prevent, "Limit the retries, and send a record that still fails, or can't be deserialized, to a dead-letter topic.")
}

// poisonTiming goes on for as long as the partition stays before the record, whatever else its owner gets done.
func poisonTiming(g *episode.Episode, failures []*clientlog.Event) causal.Timing {
	timing := errorTiming(g, failures)
	timing.Over, timing.ActsWithin = time.Time{}, 0
	if track := g.Track(failures[0].Partitions[0]); track != nil && g.StoodStill(track) && !timing.Onset.Earliest.IsZero() {
		// Some frameworks log a failure only after several silent retries.
		timing.Onset.Earliest = timespan.Earlier(timing.Onset.Earliest, stillTiming(g, track).Onset.Latest)
	}
	return timing
}
