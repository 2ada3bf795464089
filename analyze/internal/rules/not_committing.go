package rules

import (
	"fmt"
	"math"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/handling"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/stacks"
	"github.com/lagmortem/lagmortem/analyze/internal/timespan"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

var notCommitting = Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.NotCommitting,
		Title: "Records are consumed and never committed",
		What:  "The consumers keep up, but their offsets are not committed. The lag is not real until a restart, when everything is read again.",
		How: "Per-record lines go on past one batch, or up to the newest record, with no eviction and no failure, " +
			"while the committed offset stands still. In slow-processing the commit is tried and refused.",
		Do: "Turn enable.auto.commit on, or commit or acknowledge after each batch. Before the next restart, " +
			"decide whether the replay is acceptable.",
		GivesWayTo: causes(diagnosis.Stalled),
	},
	Explains: causes(diagnosis.Stalled, diagnosis.RetentionLoss),
	Judge:    judgeNotCommitting,
}

func judgeNotCommitting(g *episode.Episode) Outcome {
	if commitsMove(g) {
		return ruledOut(offsetsMove)
	}
	if failed := g.EventsOf(evidence.CommitFailed); len(failed) > 0 {
		return ruledOut("The consumers do try to commit, and are refused.")
	}
	if len(g.Evictions) > 0 {
		return cannotTell()
	}
	const enough = 20 // partitions of one application behave alike
	still := g.Still
	for _, track := range lists.First(still, enough) {
		span := uncommitted(g, track)
		work := g.WorkOf(track.Owner.Consumer, span)
		if why := pastOneBatch(g, track, work); why != "" && span.To.Sub(work.To) < span.Duration()/2 {
			return notCommittingOn(g, track, work, why)
		}
	}
	return cannotTell(needLog, needOffsets)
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

func notCommittingOn(g *episode.Episode, track *lag.Track, work handling.Work, why string) Outcome {
	working := lists.Filter(g.Consumers, func(c *clientlog.Consumer) bool { return g.WorkOf(c, work.Span).Records > 0 })
	still := lists.Filter(g.Still, func(t *lag.Track) bool {
		return t.Owner.Consumer == nil || slices.Contains(working, t.Owner.Consumer)
	})
	// A client that commits once a minute looks the same for a minute.
	overdue := g.Took(track, lag.Frozen) || uncommitted(g, track).Duration() > lag.LongestCommitInterval
	auto := g.Settings.Values["enable.auto.commit"]
	if !overdue && (auto.Text != "false" || g.Now() == lag.CaughtUp) {
		return cannotTell(needOffsets)
	}
	f := Finding{Confidence: likelyIf(overdue), Step: "Offsets are not committed"}
	f.addTracks(still)
	f.claim(fmt.Sprintf("The log shows %s handled in %s, %s, and no eviction or failed commit.",
		human.Count(work.Records, "record"), human.Duration(work.Duration()), why),
		handling.ActivityQuote(work.First), handling.ActivityQuote(work.Last))
	f.claimStill(g, still)
	if auto.Text == "false" {
		f.claim("Automatic commits are off, so the application has to commit.", auto.Quote)
	}
	f.Summary = "The consumers handle the records of " + trackNames(still) +
		" and do not commit them. The lag is not real, but a restart would process it all again."
	f.advise(diagnosis.Mitigate, "Do not restart the consumers until you know that handling those records twice is safe.")
	f.advise(diagnosis.Fix, "Commit or acknowledge after each batch, or set enable.auto.commit=true.")
	return f.corroborated()
}
