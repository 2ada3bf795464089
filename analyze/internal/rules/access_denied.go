package rules

import (
	"regexp"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

var _ = register(Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.AccessDenied,
		Title: "The broker refuses the consumer",
		What:  "The consumer's credentials or certificate are refused, or an ACL does not let it read the topic or use the group.",
		How:   "The client logs an authentication or authorization error. A connection that merely drops during authentication is not proof.",
		Do: "Restore the credential or the ACL (Read on the topic and on the group). " +
			"Spring stops its container on this error, so restart it afterwards.",
		GivesWayTo: causes(diagnosis.SessionTimeout, diagnosis.Stalled, diagnosis.NoConsumers),
	},
	Brings: effects(stopsConsumer, losesBroker, failsRecords),
	Remedy: tuning.NotThePollSettings("the broker refuses this client. Fix its credentials or ACLs.").AtAnySpeed(),
	Detect: detectAccessDenied,
})

func detectAccessDenied(g *episode.Episode) Result {
	errors := ownErrors(g, evidence.AccessDenied)
	if len(errors) == 0 {
		return silentLog(g, "authentication or authorization error")
	}
	if g.Incident == nil {
		return cannotTell(needOffsets)
	}
	detail, same := commonDetail(errors)
	f := &Finding{Step: "The broker refuses the consumer", Timing: errorTiming(g, errors)}
	f.addEvents(errors)
	f.addPartitions(lag.Partitions(laggingOf(g, errors))...)
	f.claim(proves, "The broker refused the client "+timesBetween(errors)+inBrackets(detail)+".", ends(same)...)
	f.claimCommitsMove(g)
	f.claimStill(showsImpact, g, g.Tracks)
	f.Summary = "The broker refuses the consumer's credentials or permissions" + inBrackets(detail) + "."
	f.adviseCommand(diagnosis.Mitigate, "Restore the credential, or the ACLs (Read on the topic and the group), "+
		"then restart any consumer that has stopped.", aclCommand(g, refusedTopic(g, detail)))
	f.advise(diagnosis.Prevent, "Alert on failed authentication, and before certificates and passwords expire.")
	return found(f)
}

// namedTopic matches "Not authorized to access topics: [orders, refunds]".
var namedTopic = regexp.MustCompile(`topics?: \[([\w.-]+)`)

// refusedTopic is the topic that the error names, or else one that the group reads; empty if none is known.
func refusedTopic(g *episode.Episode, detail string) string {
	if match := namedTopic.FindStringSubmatch(detail); match != nil {
		return match[1]
	}
	if len(g.Tracks) > 0 {
		return worst(g, g.Tracks).Topic
	}
	for _, e := range slices.Backward(clientlog.OfKind(g.History, evidence.Subscribed)) {
		if len(e.Topics) > 0 {
			return e.Topics[0]
		}
	}
	return ""
}
