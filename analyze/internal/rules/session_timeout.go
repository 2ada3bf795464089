package rules

import (
	"strings"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

var sessionTimeout = Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.SessionTimeout,
		Title: "A member's heartbeats were lost",
		What:  "The broker dropped a member because no heartbeat reached it for a session timeout: the process was frozen, killed or cut off.",
		How: "The client or the broker says that the session ran out, and no poll timeout came first. " +
			"In KafkaJS and aiokafka heartbeats share the handler's thread, so a slow handler looks like this too.",
		Do:         "Look for a GC pause, CPU throttling, a kill or a network fault at that time. A longer session timeout rides out short ones.",
		GivesWayTo: causes(diagnosis.MemberChurn),
	},
	Explains: halts,
	Judge:    judgeSessionTimeout,
}

func judgeSessionTimeout(g *episode.Episode) Outcome {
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
	f := Finding{Confidence: likelyIf(len(expired) > 0 || wouldHaveSaid), Step: "Heartbeats stop, and the broker drops the member"}
	f.addEvents(events)
	if len(expired) > 0 {
		f.claim("A session ran out without a heartbeat "+timesBetween(expired)+".", ends(expired)...)
	}
	if rejected := g.EventsOf(evidence.MemberRejected); len(rejected) > 0 {
		f.claim("The broker no longer knew the member when it was heard from again.", ends(rejected)...)
	}
	if failed := g.EventsOf(evidence.CommitFailed); len(failed) > 0 {
		f.Step = "Heartbeats stop, the broker drops the member, and its commit fails"
		text := "Its commit then failed, so that work is done again."
		if g.Settings.HasPollLimit() {
			text += " The exception's text blames the poll interval whatever the cause."
		}
		f.claim(text, failed[0].Quote())
	}
	f.claimLag(g, g.Lagging)
	f.Summary = "The broker got no heartbeat from " + whose(f.Members) + " for a whole session timeout, and dropped it from the group."
	f.Unknown = "Whether the process was frozen, killed or cut off is not shown."
	if f.Confidence == diagnosis.Possible && g.Settings.HasPollLimit() {
		f.Summary = "The broker no longer knew " + whose(f.Members) + " when it next heard from it."
		f.Unknown = "Its heartbeats may have been lost, or an older client may have left for not polling, without a word."
	}
	if g.Settings.Traits().KeepAlive != "" {
		f.Unknown = "KafkaJS sends no heartbeat while a handler runs, so a slow one is the usual reason."
		f.Candidates = causes(diagnosis.SlowProcessing)
		f.advise(diagnosis.Mitigate, "Call heartbeat() during a long handler or batch, or raise sessionTimeout above the slowest one.")
	}
	f.advise(diagnosis.Investigate, "Look for a GC pause, CPU throttling, a kill or a network fault"+
		prefixed(" on ", human.List(f.Hosts))+prefixed(" just before", strings.TrimPrefix(at(events[0].At), " at"))+".")
	return f.corroborated()
}
