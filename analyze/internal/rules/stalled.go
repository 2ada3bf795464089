package rules

import (
	"fmt"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

var stalled = Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.Stalled,
		Title: "Offsets stand still",
		What:  "Records wait and the committed offset does not move, for a reason that the evidence does not show.",
		How: "No commit for three of the group's own commit intervals, or for over two minutes where its habit is not known, " +
			"as some clients commit only once a minute.",
		Do: "Take several thread dumps and get the consumers' logs before a restart wipes out the reason.",
	},
	Judge:     func(g *episode.Episode) Outcome { return judgeStalled(g, g.Tracks) },
	JudgeSome: judgeStalled,
}

func judgeStalled(g *episode.Episode, tracks []*lag.Track) Outcome {
	frozen := lists.Filter(tracks, func(t *lag.Track) bool { return g.Took(t, lag.Frozen) })
	if len(frozen) == 0 {
		if commitsMove(g) {
			return ruledOut(offsetsMove)
		}
		return cannotTell(needOffsets)
	}
	track := worst(g, frozen)
	phase := longestStill(g, track)
	f := Finding{Step: "Commits stop on " + trackNames(frozen) + ", and lag builds up"}
	// With no habit of committing to compare with, a short look may be at one long batch.
	oneBatch := min(g.Settings.PollInterval.Duration(), 2*lag.LongestCommitInterval)
	f.Confidence = likelyIf(phase.Span().Duration() >= oneBatch || g.CommitCadence > 0)
	f.addTracks(frozen)
	f.claimStill(g, frozen)
	if pressure := g.EventsOf(evidence.BackPressure); len(pressure) > 0 {
		f.claim("The client had records, and had to wait for its handler "+timesBetween(pressure)+".", ends(pressure)...)
	}
	goesOn := !slices.ContainsFunc(frozen, func(t *lag.Track) bool { return t.Now == lag.Frozen || !g.LostGround(t) })
	if goesOn && g.Incident.Status == diagnosis.Ongoing {
		f.Role = diagnosis.Symptom // commits only come further apart, as batches grow with the backlog
	}
	f.claimHotFrame(g.ThreadsOf(frozen))
	f.Summary = fmt.Sprintf("Nothing was committed on %s for %s while records waited.", trackNames(frozen), human.Duration(phase.Span().Duration()))
	f.Unknown = "Why is not shown."
	return found(f)
}
