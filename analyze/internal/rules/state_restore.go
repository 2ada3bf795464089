package rules

import (
	"fmt"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

var _ = register(Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.StateRestore,
		Title: "Kafka Streams is restoring its state",
		What: "An instance got tasks whose state it does not have on disk. It reads their changelogs first, and " +
			"processes nothing on those tasks until it is done.",
		How: "Streams logs its progress on each changelog every ten seconds, and the offsets of those tasks stand " +
			"still. The few seconds of an ordinary start are no incident.",
		Do: "Let it finish: a restart or a rebalance may start it over. Standby replicas and a state.dir that lasts " +
			"avoid it.",
		GivesWayTo: causes(diagnosis.Stalled, diagnosis.SessionTimeout),
	},
	Harm:    causal.MemberStops,
	Brings:  effects(blocksPartition, starvesFetches),
	Remedy:  tuning.NotThePollSettings("the tasks wait for their state to be restored.").AtAnySpeed(),
	Applies: func(p clients.Profile) bool { return p.Traits().KeepsState },
	Detect:  detectStateRestore,
})

func detectStateRestore(g *episode.Episode) Result {
	r := g.LatestRestore()
	switch {
	case r == nil && !g.Settings.Traits().KeepsState:
		return cannotTell()
	case r == nil:
		return silentLog(g, "restore of Streams state")
	case r.Finished && r.Duration() < lag.ShortestStall:
		return ruledOut("Streams had restored its state within " + human.Duration(lag.ShortestStall) + ".")
	case r.Finished && g.Incident == nil:
		return cannotTell(needOffsets)
	}
	ofTasks := func(t *lag.Track) bool { return len(r.Tasks) == 0 || slices.Contains(r.Tasks, t.Number) }
	held := lists.Filter(g.Lagging, ofTasks)
	f := &Finding{Step: "Streams restores its state, and processes nothing meanwhile"}
	f.addEvents(r.Events)
	f.addPartitions(lag.Partitions(held)...)
	if r.Known() {
		// The tasks stopped when their last owner went, which the group notices up to a session timeout later.
		handover := g.Settings.SessionTimeout.Duration() + lag.LongestCommitInterval
		f.Timing = causal.Timing{Onset: causal.Interval{Earliest: r.From.Add(-handover), Latest: r.From}, LastSeen: r.To}
	}
	lasted := provesIf(r.Duration() >= lag.ShortestStall)
	if r.Finished {
		f.Over = r.To.Add(lag.LongestCommitInterval) // the first commit comes an interval later
		f.claim(lasted, "Streams took "+human.Duration(r.Duration())+" to restore its state.", ends(r.Events)...)
		f.Summary = "Kafka Streams spent " + human.Duration(r.Duration()) + " restoring its state stores, " +
			"and processed nothing on those tasks meanwhile. It finished" + at(r.To) + "."
	} else {
		f.Harm = evidence.Known(causal.Standstill)
		f.claim(lasted, "Streams logged a restore in progress"+restoreWords(r)+".", ends(r.Events)...)
		f.Summary = "Kafka Streams is restoring its state stores, and processes nothing on those tasks " +
			"until it is done." + progressWords(r)
	}
	waiting := func(t *lag.Track) bool { return ofTasks(t) && t.CommitRate(r.Span).Value == 0 }
	if !f.claimStill(supports, g, held) && len(g.Lagging) > 0 && !slices.ContainsFunc(g.Tracks, waiting) {
		f.claim(contradicts, "Those tasks' partitions were committed meanwhile.", worst(g, g.Lagging).Last.Quote())
	}
	f.advise(diagnosis.Mitigate, "Let the restore finish. Don't restart, scale or redeploy the instances: that may "+
		"start it over.")
	f.advise(diagnosis.Prevent, "Set num.standby.replicas=1, and keep state.dir on a disk that outlives the instance.")
	return found(f, needOffsets)
}

func restoreWords(r *clientlog.Restore) string {
	if r.Duration() <= 0 {
		return at(r.To)
	}
	return " for " + human.Duration(r.Duration()) + ", last" + at(r.To)
}

func progressWords(r *clientlog.Restore) string {
	if r.End <= 0 {
		return ""
	}
	text := fmt.Sprintf(" It had read %s of %s%s, with %s to go", human.Percent(float64(r.Position)/float64(r.End)),
		human.Count(r.Changelogs, "changelog partition"), at(r.To), human.Count(r.End-r.Position, "record"))
	if r.Pace <= 0 {
		return text + "."
	}
	left := human.Seconds(float64(r.End-r.Position) / r.Pace)
	return text + ": about " + human.Duration(left) + " more at " + human.Rate(r.Pace) + "."
}
