package rules

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/charts"
	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/cluster"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

var _ = register(Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.UnassignedPartitions,
		Title: "Some partitions have no consumer",
		What: "The group has members, and partitions with new records belong to none of them: a listener was stopped, a " +
			"subscription changed, or partitions were added that the consumers have not seen yet.",
		How: "Their rows show no owner for longer than a rebalance takes, while other rows have one. Added partitions " +
			"have no row at all, so it takes a topic description to see them. Offsets left on a topic long ago are no " +
			"incident.",
		Do: "Start the listener, or restore the subscription. For added partitions restart the consumers, as a client " +
			"looks for them only every metadata.max.age.ms.",
		GivesWayTo: causes(diagnosis.Stalled),
	},
	Harm:   causal.Standstill,
	Brings: effects(blocksPartition),
	Shows:  effects(dropsMembers),
	Remedy: tuning.NotThePollSettings("no member is assigned these partitions.").AtAnySpeed(),
	Charts: []charts.ID{charts.Members},
	Detect: detectUnassigned,
})

func detectUnassigned(g *episode.Episode) Result {
	var result Result
	if runs := g.Ownerless(g.Window()); len(runs) > 0 && g.Incident != nil {
		result.Findings = append(result.Findings, withoutOwner(g, runs))
	}
	for _, addition := range g.Additions {
		result.Findings = append(result.Findings, notYetSeen(addition))
	}
	ownerless := func(t *lag.Track) bool { return t.Last.Row.Member() == "" }
	switch {
	case len(result.Findings) > 0:
		result.Needs = []Need{needLog}
		return result
	case len(g.Lagging) > 0 && !slices.ContainsFunc(g.Tracks, ownerless):
		return ruledOut("Every partition in the group's table has an owner.")
	}
	return cannotTell(needOffsets)
}

func withoutOwner(g *episode.Episode, runs []lag.Ownerless) *Finding {
	run := lists.Most(runs, func(r lag.Ownerless) int64 { return r.Last.Lag.Value })
	var tracks []*lag.Track
	for _, each := range runs {
		tracks = append(tracks, each.Track)
	}
	f := &Finding{Step: "No member is assigned " + trackNames(tracks)}
	f.addPartitions(lag.Partitions(tracks)...)
	f.timeByOffsets(g, tracks)
	f.Timing = firstOf(f.Timing, causal.Timing{
		Onset: causal.Interval{Earliest: run.Owned.At, Latest: run.First.At}, LastSeen: run.Last.At,
	})
	arrived := run.Last.HighWatermark.Value > run.First.HighWatermark.Value
	// A topic that was dropped from the subscription on purpose, shortly before the evidence begins, looks the same.
	wasRead := !run.Owned.At.IsZero() || slices.ContainsFunc(g.Consumers, func(c *clientlog.Consumer) bool { return readTopic(c, run) })
	f.claim(provesIf(arrived && wasRead), fmt.Sprintf("%s had no owner for %s while other partitions had one, and its lag "+
		"went from %s to %s.",
		run.Track, human.Duration(run.Span().Duration()), human.Number(run.First.Lag.Value), human.Number(run.Last.Lag.Value)),
		run.First.Quote(), run.Last.Quote())
	f.Summary = fmt.Sprintf("The group has members, but none of them %s assigned %s.",
		inTense(g, "is", "was"), trackNames(tracks))
	if !f.blameSubscription(g, run) && !f.blameStoppedListener(g, run) {
		f.leaveOwnerOpen(run, wasRead)
	}
	f.advise(diagnosis.Prevent, "Alert on partitions that have lag and no owner. The group's state stays Stable, "+
		"and shows nothing.")
	return f
}

// blameSubscription is for consumers that subscribed anew, and without the topic, after it was last read.
func (f *Finding) blameSubscription(g *episode.Episode, run lag.Ownerless) bool {
	var before, since []*clientlog.Event
	for _, e := range clientlog.OfKind(g.History, evidence.Subscribed) {
		switch {
		case e.End().After(run.Owned.At) && !e.At.After(run.Last.At):
			since = append(since, e)
		case subscribesTo(e, run.Topic):
			before = append(before, e)
		}
	}
	stillWanted := func(e *clientlog.Event) bool { return subscribesTo(e, run.Topic) || subscription(e) == "" }
	if len(since) == 0 || slices.ContainsFunc(since, stillWanted) || ownerAloneLeft(run) {
		return false
	}
	now := since[len(since)-1]
	text, quotes := "The consumers subscribed to "+subscription(now)+at(now.At), []cite.Quote{now.Quote()}
	if len(before) > 0 {
		earlier := before[len(before)-1]
		text, quotes = text+"; before, it was "+subscription(earlier), append(quotes, earlier.Quote())
	}
	f.Shows = []causal.Effect{} // whatever dropped the old members, it is not why the new ones leave the topic out
	f.Step = "The subscription changes, and leaves out " + run.Topic
	f.claim(supports, text+".", quotes...)
	f.Summary += " The subscription changed: " + subscription(now) + " does not cover " + run.Topic + "."
	f.advise(diagnosis.Mitigate, "Roll back the release, or subscribe to "+run.Topic+" again. "+
		"The group goes on from its committed offsets.")
	return true
}

func subscription(e *clientlog.Event) string {
	if len(e.Topics) == 0 {
		return prefixed("the pattern ", e.Detail)
	}
	return human.List(lists.First(e.Topics, 3))
}

// subscribesTo is true of a pattern that can't be read, as it may match.
func subscribesTo(e *clientlog.Event, topic string) bool {
	if len(e.Topics) > 0 || e.Detail == "" {
		return slices.Contains(e.Topics, topic)
	}
	matches, err := regexp.MatchString("^(?:"+e.Detail+")$", topic)
	return matches || err != nil
}

// ownerAloneLeft reports whether the partition's owner is gone, while members from its time are still there.
func ownerAloneLeft(run lag.Ownerless) bool {
	if run.Owned.Row == nil {
		return false
	}
	stays := func(row evidence.Row) bool {
		return row.Member() != "" &&
			slices.ContainsFunc(run.Last.Snapshot.Rows, func(now evidence.Row) bool { return now.Member() == row.Member() })
	}
	return !stays(*run.Owned.Row) && slices.ContainsFunc(run.Owned.Snapshot.Rows, stays)
}

// blameStoppedListener is for a consumer of the topic that was closed, and did not join again.
func (f *Finding) blameStoppedListener(g *episode.Episode, run lag.Ownerless) bool {
	for _, e := range slices.Backward(clientlog.OfKind(g.History, evidence.Closed)) {
		c := e.Consumer
		inTime := !e.End().Before(run.Owned.At.Add(-timespan.ClockSkew)) && !e.At.After(run.Last.At)
		if c == nil || !inTime || !readTopic(c, run) || rejoined(c, timespan.Of(e.End(), run.Last.At)) {
			continue
		}
		f.Members = []string{c.Name}
		f.Step = "The listener for " + run.Topic + " is stopped"
		f.claim(supports, sentence(c.Name)+", which read "+run.Topic+", was closed"+at(e.At)+" and did "+
			"not join again.", e.Quote())
		f.Summary += " The listener for " + run.Topic + " was stopped" + at(e.At) + ", and the others carry on."
		f.advise(diagnosis.Mitigate, "Start the listener for "+run.Topic+" again, or restart the application. "+
			"It goes on from its committed offsets.")
		f.advise(diagnosis.Investigate, "Find what stopped it: a call of stop() or close(), an operator's "+
			"endpoint, or an error handler.")
		return true
	}
	return false
}

func readTopic(c *clientlog.Consumer, run lag.Ownerless) bool {
	if row := run.Owned.Row; row != nil && slices.Contains(c.Members, row.Member()) {
		return true
	}
	return slices.ContainsFunc(c.Events, func(e *clientlog.Event) bool {
		return slices.Contains(e.Topics, run.Topic) || slices.Contains(e.Partitions, run.Partition)
	})
}

// leaveOwnerOpen says what the tables alone suggest.
func (f *Finding) leaveOwnerOpen(run lag.Ownerless, wasRead bool) {
	f.is(causal.General)
	f.Unknown = "Whether a listener stopped or the subscription changed is not shown."
	if !wasRead {
		f.Unknown = "Whether a listener stopped, or the group is no longer meant to read " + run.Topic + ", is not shown."
	}
	if ownerAloneLeft(run) {
		owner := cmp.Or(run.Owned.Row.ClientID(), run.Owned.Row.Member())
		f.Members = []string{owner}
		f.claim(supports, "Its last owner, "+owner+", left the group while the other members stayed.", run.Owned.Quote())
		f.Unknown = "The listener for " + run.Topic + " left the group; why is not shown."
	}
	f.advise(diagnosis.Mitigate, "Check that the listener for "+run.Topic+" runs and still subscribes to it, and "+
		"start it if not.")
}

func notYetSeen(a cluster.Addition) *Finding {
	names := partitionNames(a.Partitions)
	f := &Finding{Step: "Partitions are added to " + a.Topic + ", and no member takes them", Shows: []causal.Effect{}}
	f.Timing = causal.Timing{Onset: causal.Interval{Latest: a.From}, LastSeen: a.To}
	f.addPartitions(a.Partitions...)
	// A group that looks for new partitions often has them within one rebalance.
	f.claim(provesIf(a.OwnersShown && a.Unowned >= lag.ShortestStall), fmt.Sprintf("%s has %s, and the group's "+
		"table has only the first %d.",
		a.Topic, human.Count(a.Owned+len(a.Partitions), "partition"), a.Owned), a.Listed, a.Table)
	f.Summary = fmt.Sprintf("Partitions were added to %s, and the consumers have not seen them yet: no member "+
		"is assigned %s.", a.Topic, names)
	if a.Records.Known {
		f.Summary += " " + human.Count(a.Records.Value, "record") + " written there so far " +
			human.Verb(a.Records.Value, "is", "are") + " in no figure of lag."
	} else {
		f.Unknown = "Whether records are written to them is not shown."
	}
	f.advise(diagnosis.Mitigate, "Restart the consumers with auto.offset.reset=earliest. They also find the "+
		"partitions by themselves within metadata.max.age.ms (5 min by default), but with latest they then skip what those hold.")
	f.advise(diagnosis.Prevent, "Lower metadata.max.age.ms, or restart the consumers whenever you add partitions.")
	return f
}

func rejoined(c *clientlog.Consumer, within timespan.Span) bool {
	joins := clientlog.OfKind(c.Events, evidence.Joined, evidence.Assigned)
	return slices.ContainsFunc(joins, func(e *clientlog.Event) bool { return within.Holds(e.At) })
}
