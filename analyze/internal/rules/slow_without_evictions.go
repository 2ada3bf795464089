package rules

import (
	"fmt"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
)

// slowFromFailedCommits is for clients before 2.1, which leave without a word.
func slowFromFailedCommits(g *episode.Episode, failed []*clientlog.Event) Outcome {
	f := Finding{Confidence: diagnosis.Likely, Step: "A batch takes longer than " + limitName(g)}
	limit := g.Settings.PollInterval.Duration()
	f.addEvents(failed)
	f.addPartitions(lag.Partitions(g.Still)...)
	f.claimBatchTime(g, limit)
	f.claim("The handler does return: its commit failed "+timesBetween(failed)+", as the member was out of the group by then.", ends(failed)...)
	f.claimHotFrame(g.Threads)
	f.claimLag(g, g.Lagging)
	f.finishSlow(g, limit)
	return f.corroborated()
}

// slowFromArithmetic has a record time that can't fit, and no line about an eviction.
func slowFromArithmetic(g *episode.Episode) Outcome {
	limit := g.Settings.PollInterval.Duration()
	f := Finding{Confidence: diagnosis.Possible, Step: "A batch takes longer than " + limitName(g)}
	f.claimBatchTime(g, limit)
	full := lists.Filter(g.Still, func(t *lag.Track) bool {
		return float64(t.PeakLag(g.Window()))*g.RecordTime.Mean.Seconds() > limit.Seconds()
	})
	if len(full) > 0 && !logCovers(g) {
		f.addTracks(full)
		f.claimHotFrame(g.ThreadsOf(full))
		f.claimStill(g, full)
		f.finishSlow(g, limit)
		return found(f)
	}
	f.Role = diagnosis.Risk
	f.Summary = fmt.Sprintf("%s, over the limit of %s. No eviction was seen, but a backlog would bring one.",
		batchArithmetic(g), g.Settings.LimitWords(limit))
	f.advise(diagnosis.Prevent, "Take fewer records a poll, until a full batch takes at most half of "+limitName(g)+".")
	return found(f)
}
