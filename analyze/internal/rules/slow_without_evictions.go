package rules

import (
	"fmt"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
)

// slowFromFailedCommits is for clients before 2.1, which leave without a word.
func slowFromFailedCommits(g *episode.Episode, failed []*clientlog.Event) Result {
	f := &Finding{Step: "A batch takes longer than " + limitName(g)}
	limit := g.Settings.PollInterval.Duration()
	f.Timing = seenAt(failed[0].At)
	f.addEvents(failed)
	f.addPartitions(lag.Partitions(g.Still)...)
	f.claimBatchTime(g, limit)
	f.claim(proves, "The handler does return: its commit failed "+timesBetween(failed)+", as the member was out of the group by then.", ends(failed)...)
	f.claimHotFrame(supports, g.Threads)
	f.claimLag(g, g.Lagging)
	f.finishSlow(g, limit)
	return found(f)
}

// slowFromArithmetic has a record time that can't fit, and no line about an eviction.
func slowFromArithmetic(g *episode.Episode) Result {
	limit := g.Settings.PollInterval.Duration()
	f := &Finding{Step: "A batch takes longer than " + limitName(g)}
	f.claimBatchTime(g, limit)
	full := lists.Filter(g.Still, func(t *lag.Track) bool {
		return float64(t.PeakLag(g.Window()))*g.RecordTime.Mean.Seconds() > limit.Seconds()
	})
	if len(full) > 0 && !logCovers(g) {
		f.timeByOffsets(g, full)
		f.addTracks(full)
		f.claimHotFrame(supports, g.ThreadsOf(full))
		f.claimStill(showsImpact, g, full)
		f.finishSlow(g, limit)
		return found(f)
	}
	f.Title = "A full batch would outlast the poll interval"
	f.is(causal.Latent)
	f.Summary = fmt.Sprintf("%s, over the limit of %s. No eviction was seen, but a backlog would bring one.",
		batchArithmetic(g), g.Settings.LimitWords(limit))
	f.advise(diagnosis.Prevent, "Take fewer records a poll, until a full batch takes at most half of "+limitName(g)+".")
	return found(f)
}
