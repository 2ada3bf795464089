package rules

import (
	"strings"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/charts"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

var _ = register(Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.SessionTimeout,
		Title: "A member's heartbeats were lost",
		What:  "The broker dropped a member because no heartbeat reached it for a session timeout: the process was frozen, killed or cut off.",
		How: "The client or the broker says that the session ran out, and no poll timeout came first. " +
			"In KafkaJS, ruby-kafka and aiokafka a handler can hold up the heartbeats. Where that is shown, the cause is slow-processing.",
		Do:         "Look for a GC pause, CPU throttling, a kill or a network fault at that time. A longer session timeout rides out short ones.",
		GivesWayTo: causes(diagnosis.MemberChurn),
	},
	Nature:  causal.General,
	Harm:    causal.MemberStops,
	Brings:  effects(dropsMembers),
	Shows:   effects(losesHeartbeats),
	Remedy:  tuning.Remedy{Change: tuning.LengthenSession},
	Charts:  []charts.ID{charts.Members},
	Stopgap: Stopgap{Text: "Restart any consumer that is frozen or has not rejoined."},
	Detect:  detectSessionTimeout,
})

func detectSessionTimeout(g *episode.Episode) Result {
	expired := g.EventsOf(evidence.SessionExpired)
	events := g.EventsOf(evidence.SessionExpired, evidence.MemberRejected)
	if len(expired) == 0 && len(g.Evictions) > 0 {
		return ruledOut("The members left by themselves for not polling; their heartbeats were getting through.")
	}
	if len(events) == 0 {
		if g.Logged(evidence.CommitFailed) {
			return cannotTell(needLog, needGC)
		}
		return silentLog(g, "lost session")
	}
	// Clients before 3.0 can leave for not polling without a warning, and are then rejected in the same words.
	wouldHaveSaid := g.Settings.Traits().WarnsOfPollTimeout
	proved := len(expired) > 0 || wouldHaveSaid
	f := &Finding{Step: "Heartbeats stop, and the broker drops the member", Timing: silenceTiming(g, events)}
	f.addEvents(events)
	if len(expired) > 0 {
		f.claim(proves, "A session ran out without a heartbeat "+timesBetween(expired)+".", ends(expired)...)
	}
	if rejected := g.EventsOf(evidence.MemberRejected); len(rejected) > 0 {
		f.claim(provesIf(proved), "The broker no longer knew the member when it was heard from again.", ends(rejected)...)
	}
	if failed := g.EventsOf(evidence.CommitFailed); len(failed) > 0 {
		f.Step = "Heartbeats stop, the broker drops the member, and its commit fails"
		text := "Its commit then failed, so that work is done again."
		if g.Settings.HasPollLimit() {
			text += " The exception's text blames the poll interval whatever the cause."
		}
		f.claim(showsImpact, text, failed[0].Quote())
	}
	f.claimLag(g, g.Lagging)
	f.Summary = "The broker got no heartbeat from " + whose(f.Members) + " for a whole session timeout, and dropped it from the group."
	f.Unknown = "Whether the process was frozen, killed or cut off is not shown."
	if !proved && g.Settings.HasPollLimit() {
		f.Summary = "The broker no longer knew " + whose(f.Members) + " when it next heard from it."
		f.Unknown = "Its heartbeats may have been lost, or an older client may have left for not polling, without a word."
	}
	if g.Settings.CanHoldUpHeartbeats() {
		f.Unknown = "In " + g.Settings.Name() + " a handler can hold up the heartbeats, so a slow one is the usual reason."
		f.advise(diagnosis.Mitigate, g.Settings.KeepHeartbeatsGoing()+".")
	}
	f.advise(diagnosis.Investigate, "Look for a GC pause, CPU throttling, a kill or a network fault"+
		prefixed(" on ", human.List(f.Hosts))+prefixed(" just before", strings.TrimPrefix(at(events[0].At), " at"))+".")
	return found(f)
}

// silenceTiming begins a session before the first line, or earlier still, as a frozen process logs only on waking.
func silenceTiming(g *episode.Episode, events []*clientlog.Event) causal.Timing {
	timing, first := loggedTiming(g, events, g.Settings.SessionTimeout.Duration()), events[0]
	if worked := lastWorkBefore(g, first.Consumer, timing.Onset.Earliest); !timing.Onset.Earliest.IsZero() {
		timing.Onset.Earliest = timespan.Later(worked, timing.Onset.Earliest.Add(-longestTimeout))
	}
	return timing
}
