package rules

import (
	"fmt"
	"math"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/handling"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

var _ = register(Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.NotCommitting,
		Title: "Records are consumed and never committed",
		What: "The consumers keep up, but their offsets are not committed. " +
			"The lag is not real until a restart, when everything is read again.",
		How: "Per-record lines go on past one batch, or up to the newest record, with no eviction and no failure, " +
			"while the committed offset stands still. Or librdkafka's statistics show the position " +
			"to leave the commit behind. In slow-processing the commit is tried and refused.",
		Do: "Turn enable.auto.commit on, or commit or acknowledge after each batch. Before the next restart, " +
			"decide whether the replay is acceptable.",
		GivesWayTo: causes(diagnosis.Stalled),
	},
	Harm:   causal.Standstill,
	Brings: effects(stopsCommits, agesBacklog),
	Shows:  effects(blocksPartition),
	Remedy: tuning.NotThePollSettings("records are handled, but nothing commits their offsets. Commit in the " +
		"code, or turn auto commit on.").AtAnySpeed(),
	Detect: detectNotCommitting,
})

func detectNotCommitting(g *episode.Episode) Result {
	if commitsMove(g) {
		return ruledOut(offsetsMove)
	}
	if failed := g.EventsOf(evidence.CommitFailed); len(failed) > 0 {
		return ruledOut("The consumers do try to commit, and are refused.")
	}
	if len(g.Evictions) > 0 || clientlog.IsCrashLoop(deathsOf(g)) {
		return cannotTell()
	}
	if runs := overdueRuns(g); len(runs) > 0 {
		return found(positionLeavesCommit(g, runs))
	}
	if e := positionAtCommit(g); e != nil {
		return ruledOut(fmt.Sprintf(
			"The client's statistics put its position on %s at the committed offset%s, so it is not consuming.",
			e.Partitions[0], inBrackets(prefixed("fetch state: ", e.Detail))))
	}
	var working []*lag.Track
	for _, own := range lists.Series(g.Still, func(t *lag.Track) string { return t.Owner.Member }, byPartition) {
		worked := func(t *lag.Track) bool { return uncommittedWorkOn(g, t).why != "" }
		if slices.ContainsFunc(lists.First(own, tracksTried), worked) {
			working = append(working, own...)
		}
	}
	for _, track := range working {
		if work := uncommittedWorkOn(g, track); work.why != "" {
			return notCommittingOn(g, working, track, work)
		}
	}
	return cannotTell(needLog, needOffsets)
}

// overdueRuns returns the runs of the clients' own positions that went for longer without a commit than the group does.
func overdueRuns(g *episode.Episode) [][]*clientlog.Event {
	return lists.Filter(clientlog.UncommittedRuns(g.Events), func(run []*clientlog.Event) bool {
		track := g.Track(run[0].Partitions[0])
		if track == nil || !g.HasOffsetSeries() {
			return lag.OutlastsAnyCommit(run)
		}
		phase, frozen := track.Phase(clientlog.SpanOf(run), lag.Frozen)
		return frozen && phase.Last.Committed == track.Last.Committed || lag.OutlastsAnyCommit(run) && g.StoodStill(track)
	})
}

func positionLeavesCommit(g *episode.Episode, runs [][]*clientlog.Event) *Finding {
	f := &Finding{Step: "Offsets are not committed"}
	for _, run := range runs {
		f.addPartitions(run[0].Partitions[0])
	}
	run := runs[0]
	first, last := run[0], run[len(run)-1]
	still := lists.Filter(g.Still, func(t *lag.Track) bool { return slices.Contains(f.Partitions, t.Partition) })
	f.addTracks(still)
	if f.timeByOffsets(g, still); !f.Onset.Known() {
		f.Onset.Latest, f.LastSeen = first.At, last.End()
	}
	commit := "nothing was committed"
	if last.Commit.Known {
		commit = fmt.Sprintf("its commit stayed at %d", last.Commit.Value)
	}
	f.claim(proves, fmt.Sprintf("By the client's own statistics, its position on %s went from %d to %d in %s, and %s.",
		first.Partitions[0], first.Offset.Value, last.Offset.Value,
		human.Duration(clientlog.SpanOf(run).Duration()), commit), ends(run)...)
	f.claimStill(supports, g, still)
	f.adviseCommitting("Commit after each batch, or set enable.auto.commit=true. " +
		"With enable.auto.offset.store=false, only the offsets that the code stores are committed.")
	return f
}

// positionAtCommit returns the last Position, if on each partition that stands still it is at the commit, well into the stall.
func positionAtCommit(g *episode.Episode) *clientlog.Event {
	latest := map[evidence.Partition]*clientlog.Event{}
	for _, e := range lists.Filter(g.EventsOf(evidence.Position), (*clientlog.Event).NamesRecord) {
		latest[e.Partitions[0]] = e
	}
	var last *clientlog.Event
	for _, track := range g.Still {
		last = latest[track.Partition]
		if last == nil || last.Offset != last.Commit || last.End().Before(uncommitted(g, track).From.Add(lag.ShortestStall)) {
			return nil
		}
	}
	return last
}

// tracksTried bounds the work, as the partitions of one member behave alike.
const tracksTried = 3

func byPartition(a, b *lag.Track) int { return a.Compare(b.Partition) }

// lostWork is what was handled while a partition went without a commit.
type lostWork struct {
	handling.Work
	why string // it can't be one long batch; empty if it can
}

func uncommittedWorkOn(g *episode.Episode, track *lag.Track) lostWork {
	span := uncommitted(g, track)
	work := g.WorkOf(track.Owner.Consumer, span)
	if stoppedEarly := span.To.Sub(work.To) >= span.Duration()/2; stoppedEarly {
		return lostWork{}
	}
	return lostWork{work, pastOneBatch(g, track, work)}
}

// uncommitted is the span in which records came to a partition and no commit did.
func uncommitted(g *episode.Episode, t *lag.Track) timespan.Span {
	phase, _ := g.StillPhase(t)
	return phase.Span()
}

// pastOneBatch says why the work can't be one long batch that will yet be committed.
func pastOneBatch(g *episode.Episode, track *lag.Track, work handling.Work) string {
	if work.Records < 5 {
		return ""
	}
	siblings := g.TracksWhere(func(t *lag.Track) bool { return t.Owner.Member == track.Owner.Member })
	if track.Owner.Consumer == nil {
		siblings = g.Tracks
	}
	// The lines may all be about the member's other partitions.
	if slices.ContainsFunc(siblings, func(t *lag.Track) bool {
		return t.CommitRate(uncommitted(g, track)).Value > 0
	}) {
		return ""
	}
	arrived := lag.ProduceRate(siblings, work.Span).Value * work.Duration().Seconds()
	idle := stacks.Idle(stacks.Of(g.ThreadsOf(siblings)))
	polled := slices.ContainsFunc(idle, func(s stacks.Stack) bool { return work.Holds(s.Dump.At) })
	switch {
	case work.Last.LastOffset.Known && work.Last.LastOffset == work.First.FirstOffset:
		return ""
	case int64(work.Records) > g.LargestBatch(track, uncommitted(g, track).From):
		return "more than one batch can have held"
	case polled && math.Abs(float64(work.Records)-arrived) < arrived/5:
		return "as many as arrived, with polls in between"
	}
	return ""
}

func notCommittingOn(g *episode.Episode, still []*lag.Track, track *lag.Track, work lostWork) Result {
	// A client that commits once a minute looks the same for a minute.
	overdue := g.Took(track, lag.Frozen) || uncommitted(g, track).Duration() > lag.LongestCommitInterval
	auto := g.Settings.Values["enable.auto.commit"]
	if !overdue && (auto.Text != "false" || g.Now() == lag.CaughtUp) {
		return cannotTell(needOffsets)
	}
	f := &Finding{Step: "Offsets are not committed"}
	f.timeByOffsets(g, still)
	f.addTracks(still)
	f.claim(provesIf(overdue), fmt.Sprintf("The log shows %s handled in %s, %s, and no eviction or failed commit.",
		human.Count(work.Records, "record"), human.Duration(work.Duration()), work.why),
		handling.ActivityQuote(work.First), handling.ActivityQuote(work.Last))
	f.claimStill(supports, g, still)
	if auto.Text == "false" {
		f.claim(supports, "Automatic commits are off, so the application has to commit.", auto.Quote)
	}
	f.adviseCommitting("Commit or acknowledge after each batch, or set enable.auto.commit=true.")
	return found(f)
}

func (f *Finding) adviseCommitting(fix string) {
	f.Summary = "The consumers handle the records of " + partitionNames(f.Partitions) +
		" and do not commit them. The lag is not real, but a restart would process it all again."
	f.advise(diagnosis.Mitigate, "Do not restart the consumers until you know that handling those records twice is safe.")
	f.advise(diagnosis.Fix, fix)
}
