package rules

import (
	"fmt"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/charts"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

var _ = register(Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.Stalled,
		Title: "Offsets stand still",
		What:  "Records wait and the committed offset does not move, for a reason that the evidence does not show.",
		How: "No commit for three of the group's own commit intervals, or for over two minutes where its habit is not known, " +
			"as some clients commit only once a minute.",
		Do: "Take several thread dumps and get the consumers' logs before a restart wipes out the reason.",
	},
	Nature: causal.General,
	Harm:   causal.Standstill,
	Shows:  effects(stopsCommits),
	Remedy: tuning.NotYet("the evidence does not show why offsets stand still, and a slow handler " +
		"and a stuck one need opposite advice.").AtAnySpeed(),
	Charts:   []charts.ID{charts.Members, charts.Threads},
	Stopgap:  Stopgap{Text: "Restart the consumers whose partitions stand still. If they stop at the same offset again, a record is at fault.", AfterDumps: true},
	Detect:   func(g *episode.Episode) Result { return detectStalled(g, g.Tracks) },
	DetectOn: detectStalled,
})

func detectStalled(g *episode.Episode, tracks []*lag.Track) Result {
	frozen := lists.Filter(tracks, func(t *lag.Track) bool { return g.Took(t, lag.Frozen) })
	if len(frozen) == 0 {
		if commitsMove(g) {
			return ruledOut(offsetsMove)
		}
		return cannotTell(needOffsets)
	}
	waited := longestStill(g, worst(g, frozen)).Span().Duration()
	f := &Finding{Step: "Commits stop on " + trackNames(frozen) + ", and lag builds up"}
	f.timeByOffsets(g, frozen)
	f.addTracks(frozen)
	// With no habit of committing to compare with, a short look may be at one long batch.
	oneBatch := min(g.Settings.PollInterval.Duration(), 2*lag.LongestCommitInterval)
	f.claimStill(provesIf(waited >= oneBatch || g.CommitCadence > 0), g, frozen)
	if pressure := g.EventsOf(evidence.BackPressure); len(pressure) > 0 {
		f.claim(supports, "The client had records, and had to wait for its handler "+timesBetween(pressure)+".", ends(pressure)...)
	}
	stopped := func(t *lag.Track) bool { return t.Now == lag.Frozen || !g.LostGround(t) }
	if isOngoing(g) && !slices.ContainsFunc(frozen, stopped) {
		f.claim(contradicts, "Commits went on afterwards: they only come further apart as the backlog grows.")
	}
	f.claimFrameIfBusy(g.Doers(g.ThreadsOf(frozen)))
	f.Summary = fmt.Sprintf("Nothing was committed on %s for %s while records waited.", trackNames(frozen), human.Duration(waited))
	f.Unknown = "Why is not shown."
	return found(f)
}
