package rules

import (
	"fmt"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/cluster"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// The finding of broker-unavailable where more than the client tells of one broker's absence.

func outageFinding(g *episode.Episode, o *cluster.Outage) *Finding {
	name := "a broker"
	f := &Finding{Timing: outageTiming(o), Settled: true}
	if o.Broker.Known {
		name, f.Brokers = g.BrokerName(o.Broker.Value), []int32{o.Broker.Value}
	}
	f.Step = human.Capital(name) + " stops answering"
	f.events = o.Failures
	if o.Over.IsZero() || isPast(g) { // else the trouble has outlived it
		f.Harm = evidence.Known(causal.Standstill)
	}
	// Commits wait for every replica of the group's offsets, so only what stays without a leader is a place.
	if o.Lasts {
		for _, p := range o.Leaderless {
			f.addPartitions(p.Partition)
		}
	}
	f.claimLeaderless(g, o)
	if len(o.Failures) > 0 {
		f.claim(proves, "The client got no answer from "+name+" "+timesBetween(o.Failures)+".", ends(o.Failures)...)
	}
	if o.Fenced != nil {
		f.claimFencing(o)
	}
	if len(o.ToolTimeouts) > 0 {
		quote := o.ToolTimeouts[0].Quote()
		quote.Kind = evidence.KindGroupTable
		f.claim(supports, "The group tool timed out "+timesBetween(o.ToolTimeouts)+".", quote)
	}
	if len(o.Led) > len(o.Leaderless) {
		f.claim(showsImpact, "It led "+partitionNames(o.Led)+".", o.LedQuote)
	}
	if o.Successor != nil {
		f.claim(showsImpact, "The group found a new coordinator"+at(o.Successor.At)+".", o.Successor.Quote())
	}
	if len(o.Led) == 0 {
		f.claimRecordsInHand(g)
	}
	f.claimOthersServed(g, o)
	f.claimLag(g, g.Lagging)
	f.Summary = outageSummary(g, o, name)
	f.adviseOnBroker(g, name)
	return f
}

func outageTiming(o *cluster.Outage) causal.Timing {
	if !o.Known() {
		return causal.Timing{}
	}
	onset := causal.Interval{Earliest: o.From.Add(-promptly), Latest: o.From.Add(promptly)}
	if o.Fenced == nil && len(o.Failures) == 0 {
		onset = causal.Interval{Latest: o.From}
	}
	return causal.Timing{Onset: onset, LastSeen: o.To, Over: o.Over}
}

func (f *Finding) claimLeaderless(g *episode.Episode, o *cluster.Outage) {
	var partitions []evidence.Partition
	for _, p := range o.Leaderless {
		partitions = append(partitions, p.Partition)
	}
	switch {
	case len(partitions) == 0:
	case !o.Leaderless[0].Stated:
		f.claim(supports, "The group tool got no end offset for "+partitionNames(partitions)+".", o.Leaderless[0].Quote)
	default:
		noLeader := func(e *clientlog.Event) bool { return e.Reason == evidence.NoLeader }
		complaints := lists.Filter(g.EventsOf(evidence.BrokerUnreachable), noLeader)
		areTheGroups := len(g.Tracks)+len(complaints) > 0
		f.claim(provesIf(areTheGroups), "There is no leader for "+partitionNames(partitions)+".", o.Leaderless[0].Quote)
		if len(complaints) > 0 {
			f.claim(supports, "The client found no leader "+timesBetween(complaints)+".", ends(complaints)...)
		}
	}
}

func (f *Finding) claimFencing(o *cluster.Outage) {
	text := fmt.Sprintf("The controller fenced broker %d%s, as its heartbeats had stopped", o.Broker.Value, at(o.Fenced.At))
	quotes := []cite.Quote{o.Fenced.Quote()}
	if o.Returned != nil {
		text, quotes = text+", and took it back"+at(o.Returned.At), append(quotes, o.Returned.Quote())
	}
	f.claim(provesIf(o.Coordinated || len(o.Led) > 0), text+".", quotes...)
}

// claimOthersServed adds the control: what did not depend on the broker went on.
func (f *Finding) claimOthersServed(g *episode.Episode, o *cluster.Outage) {
	served := func(t *lag.Track) bool { return !slices.Contains(o.Led, t.Partition) && keptUp(t, o.Span) }
	if own := g.TracksWhere(served); o.Lasts && len(own) > 0 {
		f.claim(showsImpact, "The partitions of other leaders keep up.", own[0].Last.Quote())
		return
	}
	for _, peer := range g.Peers() {
		if o.Coordinated && len(peer.Tracks) > 0 && len(peer.TracksWhere(served)) == len(peer.Tracks) {
			f.claim(showsImpact, "The group "+peer.Name+" kept up meanwhile.", peer.Tracks[0].Last.Quote())
			return
		}
	}
}

func outageSummary(g *episode.Episode, o *cluster.Outage, name string) string {
	var duties []string
	if o.Coordinated {
		duties = append(duties, "the group's coordinator")
	}
	if len(o.Led) > 0 {
		duties = append(duties, "the leader of "+partitionNames(o.Led))
	}
	text := human.Capital(name)
	if len(duties) > 0 {
		text += ", " + human.List(duties) + ","
	}
	switch {
	case o.Lasts:
		text += " is down or cut off, and no other replica has taken over. Nothing can be read from there or written to it."
	case !o.Broker.Known && len(o.Leaderless) == 0:
		return "The cluster did not answer for a while" + at(o.From) + ", and the group fell behind. Which broker " +
			"it was is not shown."
	case !o.Over.IsZero() || isPast(g):
		text += " stopped answering for a while" + at(o.From) + ". The group is served again."
	default:
		text += " does not answer, so the consumers can't fetch or commit."
	}
	return text + " The application is not at fault."
}
