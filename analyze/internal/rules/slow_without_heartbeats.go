package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/handling"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// slowFromOverruns is for clients whose heartbeats wait for the handler, so that a batch must fit in the session.
func slowFromOverruns(g *episode.Episode) Result {
	session := g.Settings.Spelling(clients.SessionTimeout)
	f := &Finding{Title: "Batches outlast the session timeout", Step: "A batch takes longer than " + session}
	f.Timing = overrunTiming(g)
	f.Remedy = &tuning.Remedy{Change: tuning.SizeBatch, HoldsHeartbeats: true}
	var refusals []*clientlog.Event
	for _, o := range g.Overruns {
		refusals = append(refusals, o.Event)
	}
	f.addEvents(refusals)
	f.addPartitions(lag.Partitions(g.Lagging)...)
	longest := slices.MaxFunc(g.Overruns, func(a, b handling.Overrun) int {
		return cmp.Compare(a.Batch.Duration(), b.Batch.Duration())
	})
	f.claimOverrun(longest)
	f.claim(supports, "A member came back from a batch to find that the broker had dropped it, "+timesBetween(refusals)+".",
		ends(refusals)...)
	f.claimHotFrame(supports, g.Doers(g.Threads))
	f.claimLag(g, g.Lagging)

	why := g.Settings.Name() + " sends no heartbeat while the handler runs"
	if !g.Settings.Traits().HeartbeatsStopInHandler {
		why = "the handler blocks the event loop that sends the heartbeats"
	}
	if limit := g.Settings.SessionTimeout; !limit.Assumed() {
		session += " (" + limit.Mark(human.Duration(limit.Duration())) + ")"
	}
	f.Summary = fmt.Sprintf("A batch takes up to %s, and %s. "+
		"That outlasts %s, so the member is dropped from the group and its commit fails.",
		human.Duration(longest.Batch.Duration()), why, session)
	step := f.tellSlowStep()
	f.advise(diagnosis.Mitigate, g.Settings.KeepHeartbeatsGoing()+".")
	f.advise(diagnosis.Fix, "Make "+step+" faster: heartbeats and settings add no throughput.")
	f.advise(diagnosis.Prevent, "Alert when a batch takes over half of the session timeout, "+
		"and make the handler safe to run twice on a record.")
	return found(f)
}

// withoutOverruns answers for such a client where no batch is shown to have cost a session.
func withoutOverruns(g *episode.Episode) Result {
	if g.Logged(evidence.MemberRejected, evidence.SessionExpired, evidence.CommitFailed) {
		return cannotTell(needLongerWatch)
	}
	return silentLog(g, "lost session")
}

func (f *Finding) claimOverrun(o handling.Overrun) {
	length := human.Duration(o.Batch.Duration())
	switch {
	case o.Timed != nil:
		f.claim(proves, "The handler is slow, not stuck: it logged that it took "+length+", and was rejected by the broker as it finished.",
			o.Quotes()...)
	case o.Worked():
		f.claim(proves, fmt.Sprintf("The handler is slow, not stuck, and its process was not frozen: "+
			"it logged %s in %s, and was then rejected by the broker.", human.Count(o.Work.Records, "record"), length), o.Quotes()...)
	default:
		f.claim(proves, "The handler does return: after "+length+" without a commit it tried one, too late.", o.Quotes()...)
	}
}

// overrunTiming reaches back to the start of the episode, as a handler falls behind before a batch overruns.
func overrunTiming(g *episode.Episode) causal.Timing {
	first, last := g.Overruns[0], g.Overruns[len(g.Overruns)-1]
	onset := causal.Interval{Earliest: first.Batch.From, Latest: first.Batch.From.Add(first.Batch.Duration() / 2)}
	if g.Window().Known() {
		onset.Earliest = timespan.Earlier(onset.Earliest, g.Window().From)
	}
	// Batches grow with the backlog, and the next one logs nothing until it is over.
	const growth = 3
	return causal.Timing{Onset: onset, LastSeen: last.End(), Over: last.End().Add(growth * handling.LongestOverrun(g.Overruns))}
}
