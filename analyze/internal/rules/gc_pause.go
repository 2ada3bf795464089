package rules

import (
	"fmt"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/resources"
	"github.com/lagmortem/lagmortem/analyze/internal/timespan"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/runtimes"
)

var gcPause = Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.GCPause,
		Title: "Garbage collection freezes the process",
		What: "The JVM stops all its threads to collect garbage, for longer than the session timeout or for much of its time. " +
			"Heartbeats and the handler stop together.",
		How: "A GC log or jstat shows a long pause just before the member is dropped, or a large share of time paused. " +
			"A thread dump can't show it: the dump waits for the pause to end.",
		Do: "Give the heap more room, hold less in it, or use a collector with short pauses. A longer session timeout only stops the rebalances.",

		GivesWayTo: causes(diagnosis.SessionTimeout, diagnosis.PollTimeout, diagnosis.UnderProvisioned),
	},
	Explains: haltsAnd(diagnosis.SessionTimeout, diagnosis.PollTimeout, diagnosis.SlowProcessing, diagnosis.CPUSaturated, diagnosis.BrokerUnavailable,
		diagnosis.TooFewPartitions, diagnosis.FetchStarved),
	Applies: clients.Profile.MayBeOnJVM,
	Judge:   judgeGCPause,
}

const (
	// thrashing is the share of time paused at which a consumer loses real throughput; busy healthy JVMs stay under a tenth.
	thrashing  = 0.3
	ordinaryGC = 0.15
)

func troubledGC(g *episode.Episode) []resources.GC {
	return onTroubledHosts(g, g.GC, func(gc resources.GC) string { return gc.Host })
}

func judgeGCPause(g *episode.Episode) Outcome {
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

func gcDropsMember(g *episode.Episode, gc resources.GC, pause resources.Pause, drop *clientlog.Event) Outcome {
	f := Finding{
		Confidence: diagnosis.Likely, Step: "The JVM stops for " + human.Duration(pause.Duration) + " to collect garbage",
		Silence: gc.Longest().Duration,
	}
	f.addEvents([]*clientlog.Event{drop})
	f.Hosts = merged(f.Hosts, gc.Host)
	f.claim(fmt.Sprintf("The JVM stood still for %s%s.", human.Duration(pause.Duration), at(pause.Span.From)), pause.Quote)
	f.claim("The member lost its place in the group"+at(drop.At)+".", drop.Quote())
	f.claimLag(g, ownedOn(g.Lagging, gc.Host))
	f.Summary = fmt.Sprintf("A garbage collection froze the consumer%s for %s, so it lost its place in the group.",
		prefixed(" on ", gc.Host), human.Duration(pause.Duration))
	f.adviseOnGC(gc)
	if !pause.Span.Known() || drop.At.IsZero() {
		f.claim("The two can't be lined up exactly, as one of the sources has no time of day.")
		return found(f)
	}
	return f.corroborated()
}

func gcTakesTime(g *episode.Episode, gc resources.GC) Outcome {
	longest := gc.Longest()
	f := Finding{Step: "The JVM spends " + human.Percent(gc.Share()) + " of its time collecting garbage"}
	f.Confidence = likelyIf(inTrouble(g) && gc.Share() >= thrashing && longest.Span.Known())
	f.Hosts, f.Silence = merged(nil, gc.Host), longest.Duration
	f.claim(fmt.Sprintf("Collections took %s of %s; the longest stop was %s.",
		human.Percent(gc.Share()), human.Duration(gc.Watched), human.Duration(longest.Duration)), longest.Quote, gc.Quote)
	f.claimLag(g, ownedOn(g.Lagging, gc.Host))
	f.Summary = fmt.Sprintf("The JVM%s spends %s of its time collecting garbage, and no record is handled meanwhile.",
		prefixed(" on ", gc.Host), human.Percent(gc.Share()))
	if !inTrouble(g) {
		f.Role = diagnosis.Risk
	}
	f.adviseOnGC(gc)
	return f.corroborated()
}

func (f *Finding) adviseOnGC(gc resources.GC) {
	if gc.HeapFull {
		f.claim("Full collections no longer free the heap.", gc.Quote)
	}
	f.advise(diagnosis.Mitigate, "Restart the process"+prefixed(" on ", gc.Host)+" with a larger heap (-Xmx).")
	f.adviseCommand(diagnosis.Fix, "Find what fills the heap, or move to a collector with short pauses. This command pauses the JVM once.",
		runtimes.HeapHistogramCommand)
}
