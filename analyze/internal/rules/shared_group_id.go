package rules

import (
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
		Cause: diagnosis.SharedGroupID,
		Title: "Another application uses this group id",
		What: "A different application joined under the same group.id and was given some of the partitions. The records " +
			"that it reads never reach this one.",
		How: "Members with another kind of client id, which are not in the application's log, own the partitions that " +
			"lag. More instances of one application have ids that differ only in a number or a hash. Two applications that " +
			"both keep the client's default id can't be told apart.",
		Do:         "Stop the other application and give it a group.id of its own. Then read again what it consumed.",
		GivesWayTo: causes(diagnosis.UnderProvisioned, diagnosis.Stalled),
	},
	Harm:   causal.FallsBehind,
	Brings: effects(overloadsMember, blocksPartition, rebalances),
	Remedy: tuning.NotThePollSettings("another application takes a share of the partitions.").AtAnySpeed(),
	Charts: []charts.ID{charts.Members},
	Detect: detectSharedGroupID,
})

func detectSharedGroupID(g *episode.Episode) Result {
	s := g.Strangers()
	switch {
	case s == nil && len(g.MemberSamples) == 0:
		return cannotTell(needMembers)
	case s == nil || !g.Window().Overlaps(s.Span):
		return Result{Against: "No member's client id shows it to be another application's.", FromSilence: true}
	}
	theirs := lists.Filter(g.Lagging, func(t *lag.Track) bool { return slices.Contains(s.Taken, t.Partition) })
	lagFollows := len(theirs) > 0 && lag.Sum(theirs).Value >= lag.StandOut*(lag.Sum(g.Lagging).Value-lag.Sum(theirs).Value)
	comesAndGoes := s.Rejoins >= 2 && g.Incident != nil // once may be a deploy
	if !lagFollows && !comesAndGoes && !s.Settled() {
		return cannotTell(needMembers)
	}
	first := s.Members[0]
	who := first.ClientID + prefixed(" on ", first.Address)
	f := &Finding{Step: "Another application joins the group" + prefixed(", and takes ", partitionNames(s.Taken))}
	f.Timing = causal.Timing{Onset: causal.Interval{Earliest: s.Before, Latest: s.From}, LastSeen: s.To}
	f.Members = lists.Distinct(s.Members, func(m evidence.Member) string { return m.ClientID })
	f.Hosts = lists.Distinct(s.Members, func(m evidence.Member) string { return m.Address })
	if f.addPartitions(s.Taken...); comesAndGoes {
		f.addPartitions(lag.Partitions(g.Tracks)...)
	}

	joined := !s.Before.IsZero()
	text := "The member " + who
	if joined {
		text += " joined by " + human.Clock(s.From) + ", and"
	}
	f.claim(provesIf((lagFollows || comesAndGoes) && !s.Akin && (joined || s.Unlogged)),
		text+" has another kind of client id than the others, such as "+s.Locals[0].ClientID+".",
		s.Sample.MemberQuote(first), s.Sample.MemberQuote(s.Locals[0]))
	if s.Unlogged {
		f.claim(showsImpact, "The logs are of the other members, and have no line of it.")
	}
	f.claimLag(g, theirs)
	f.Summary = who + " looks like another application, and uses this group id."
	f.advise(diagnosis.Mitigate, "Find out whose "+who+" is. If it is not this application, stop it and give it a "+
		"group.id of its own.")
	if len(s.Taken) > 0 {
		f.Summary += " It was given " + partitionNames(s.Taken) + ", and the records that it reads never reach yours."
		f.advise(diagnosis.Fix, "Read again what it consumed from "+partitionNames(s.Taken)+": its commits moved "+
			"this group's offsets.")
	}
	if comesAndGoes {
		f.Summary += " It joined again " + human.Times(s.Rejoins) + ", and the whole group rebalances each time."
	} else if lagFollows {
		f.Summary += " The lag is on its partitions."
	}
	f.advise(diagnosis.Prevent, "Give each application an ACL on its own group id only.")
	return found(f, needLog)
}
