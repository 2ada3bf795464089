package rules

import (
	"fmt"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/charts"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/resources"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/runtimes"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

var _ = register(Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.GCPause,
		Title: "Garbage collection freezes the process",
		What: "The JVM stops all its threads to collect garbage, for longer than the session timeout or for much of its time. " +
			"Heartbeats and the handler stop together.",
		How: "A GC log or jstat shows a long pause just before the member is dropped, or a large share of time paused. " +
			"A thread dump can't show it: the dump waits for the pause to end.",
		Do: "Give the heap more room, hold less in it, or use a collector with short pauses. A longer session timeout only stops the rebalances.",

		GivesWayTo: causes(diagnosis.SessionTimeout, diagnosis.PollTimeout, diagnosis.HandlerSlowdown),
	},
	Brings: effects(freezesProcess, burnsCPU),
	Shows:  effects(fillsHeap),
	Remedy: tuning.WontFix("the whole process freezes, and longer timeouts only hide that. Fix the " +
		"heap or the collector."),
	Charts:  []charts.ID{charts.GC, charts.Members},
	Applies: clients.Profile.MayBeOnJVM,
	Detect:  withMetrics(detectGCPause, gcInMetrics),
})

const (
	// thrashing is the share of time paused at which a consumer loses real throughput; busy healthy JVMs stay under a tenth.
	thrashing  = 0.3
	ordinaryGC = 0.15
)

func troubledGC(g *episode.Episode) []resources.GC {
	return onTroubledHosts(g, g.GC, func(gc resources.GC) string { return gc.Host })
}

func detectGCPause(g *episode.Episode) Result {
	all := troubledGC(g)
	if len(all) == 0 {
		return cannotTell(needGC)
	}
	for _, gc := range all {
		if pause, drop := fatalPause(g, gc); drop != nil {
			return gcDropsMember(g, gc, pause, drop)
		}
	}
	most := lists.Most(all, resources.GC.Share)
	longest := resources.WithLongestPause(all).Longest()
	switch {
	case most.Share() >= thrashing || longest.Duration >= g.Settings.SessionTimeout.Duration():
		return gcTakesTime(g, most)
	case most.Watched > 0 && most.Share() < ordinaryGC && longest.Duration < g.Settings.SessionTimeout.Duration()/2:
		return ruledOut(fmt.Sprintf("Collections took %s of %s%s.",
			human.Percent(most.Share()), human.Duration(most.Watched), prefixed(" on ", most.Host)))
	}
	return cannotTell()
}

// fatalPause finds a pause long enough to lose the session or the poll interval, and the line that says it did.
func fatalPause(g *episode.Episode, gc resources.GC) (resources.Pause, *clientlog.Event) {
	// A session runs from the last heartbeat, which may be an interval before the pause.
	enough := min(g.Settings.SessionTimeout.Duration()-g.Settings.Heartbeat.Duration(), g.Settings.PollInterval.Duration()/2)
	if g.Settings.SessionTimeout.Assumed() || g.Settings.NewProtocol() {
		enough = min(enough, 3*time.Second) // a session of 6 s, the least that brokers allow by default, less a heartbeat
	}
	drops := g.EventsOf(evidence.SessionExpired, evidence.MemberRejected, evidence.PollTimeout, evidence.CommitFailed)
	for _, pause := range slices.Backward(gc.Pauses) {
		if pause.Duration < max(enough, time.Second) {
			continue
		}
		for _, drop := range drops {
			tooShort := drop.Is(evidence.PollTimeout) && pause.Duration < g.Settings.PollInterval.Duration()/2
			if !tooShort && pause.Span.Widen(timespan.ClockSkew, 10*time.Second).Overlaps(drop.Span()) {
				return pause, drop
			}
		}
	}
	return resources.Pause{}, nil
}

func gcDropsMember(g *episode.Episode, gc resources.GC, pause resources.Pause, drop *clientlog.Event) Result {
	f := gcFinding(gc)
	f.Step = "The JVM stops for " + human.Duration(pause.Duration) + " to collect garbage"
	f.addEvents([]*clientlog.Event{drop})
	f.claim(proves, fmt.Sprintf("The JVM was paused for %s%s.", human.Duration(pause.Duration), at(pause.Span.From)), pause.Quote)
	if pause.Span.Known() && !drop.At.IsZero() {
		f.claim(supports, "The member was removed from the group"+at(drop.At)+".", drop.Quote())
	} else {
		f.claim(showsImpact, "The member was removed from the group"+at(drop.At)+
			". The two can't be lined up, as one of the sources has no time of day.", drop.Quote())
	}
	f.claimLag(g, ownedOn(g.Lagging, gc.Host))
	f.Summary = fmt.Sprintf("A garbage collection froze the consumer%s for %s, so it was removed from the group.",
		prefixed(" on ", gc.Host), human.Duration(pause.Duration))
	f.adviseOnGC(g, gc)
	return found(f)
}

// gcFinding begins with the first stop that is long beside the longest, or earlier if that is the first on record.
func gcFinding(gc resources.GC) *Finding {
	const within = 10 // times shorter than the longest
	longest := gc.Longest()
	f := &Finding{Place: Place{Hosts: merged(nil, gc.Host)}, Silence: longest.Duration}
	long := lists.Filter(gc.Pauses, func(p resources.Pause) bool { return p.Span.Known() && within*p.Duration >= longest.Duration })
	if len(long) == 0 {
		return f
	}
	f.Timing = causal.Timing{Onset: causal.Interval{Latest: long[0].Span.From}, LastSeen: long[len(long)-1].Span.To}
	if long[0] != gc.Pauses[0] {
		f.Onset.Earliest = long[0].Span.From.Add(-commitJitter) // counters are read only now and then
	}
	f.addMoment(longest.Span.From, true, longest.Quote,
		"The longest stop for garbage collection begins, and lasts "+human.Duration(longest.Duration)+".")
	return f
}

func gcTakesTime(g *episode.Episode, gc resources.GC) Result {
	longest, share := gc.Longest(), human.Percent(gc.Share())
	f := gcFinding(gc)
	f.Step = "The JVM spends " + share + " of its time collecting garbage"
	// Without a sight of the lag, nothing shows that this JVM had records waiting.
	f.claim(provesIf(inTrouble(g) && gc.Share() >= thrashing && longest.Span.Known()),
		fmt.Sprintf("Collections took %s of %s; the longest stop was %s.", share, human.Duration(gc.Watched), human.Duration(longest.Duration)),
		longest.Quote, gc.Quote)
	f.claimLag(g, ownedOn(g.Lagging, gc.Host))
	f.Summary = fmt.Sprintf("The JVM%s spends %s of its time collecting garbage, and no record is handled meanwhile.",
		prefixed(" on ", gc.Host), share)
	f.adviseOnGC(g, gc)
	return found(f)
}

func (f *Finding) adviseOnGC(g *episode.Episode, gc resources.GC) {
	if gc.HeapFull {
		f.claim(supports, "Full collections no longer free the heap.", gc.Quote)
	}
	f.advise(diagnosis.Mitigate, "Restart the process"+prefixed(" on ", gc.Host)+" with a larger heap (-Xmx).")
	f.adviseCommand(diagnosis.Fix, "Find what fills the heap, or move to a collector with short pauses. This command pauses the JVM once.",
		runIn(g.ProcessOn(gc.Host), runtimes.HeapHistogram))
}
