package rules

import (
	"fmt"
	"slices"

	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/cluster"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// Whether lag follows a broker, with other leaders and other groups as the control.

// leaderSplit divides a group's partitions into those of one leader, which lag, and the others, which don't.
type leaderSplit struct {
	cluster.Leader
	led, others []*lag.Track
}

// splitByLeader finds the broker all of whose partitions are far behind those of every other. Idle ones count for neither.
func splitByLeader(g *episode.Episode, tracks []*lag.Track) (split leaderSplit, found bool) {
	span := g.Worsening()
	active := lists.Filter(tracks, func(t *lag.Track) bool { return t.ProduceRate(span).Value > 0 })
	if len(active) < 2 {
		return split, false
	}
	at := span.From.Add(span.Duration() / 2)
	split.Leader, found = g.LeaderAt(worst(g, active).Series, at)
	for _, track := range active {
		leader, known := g.LeaderAt(track.Series, at)
		switch {
		case !known:
		case leader.Broker == split.Broker:
			split.led = append(split.led, track)
		default:
			split.others = append(split.others, track)
		}
	}
	return split, found && standsApart(g, split.led, split.others)
}

// standsApart reports whether each of some partitions is far behind all of the others.
func standsApart(g *episode.Episode, behind, others []*lag.Track) bool {
	if len(behind) == 0 || len(others) == 0 {
		return false
	}
	ordinary := max(worst(g, others).PeakLag(g.Window()), lag.SmallLag)
	return !slices.ContainsFunc(behind, func(t *lag.Track) bool {
		_, lagged := t.Phase(g.Window(), lag.Growing, lag.Standing, lag.Frozen, lag.Paused)
		return !lagged || t.PeakLag(g.Window()) < lag.StandOut*ordinary
	})
}

// evenTraffic reports whether the leader's partitions get about as many records as the busiest other, and so are not just hot.
func (s leaderSplit) evenTraffic(g *episode.Episode) bool {
	const hotFactor = 1.5
	worsening := g.Worsening()
	rate := func(t *lag.Track) float64 { return t.ProduceRate(worsening).Value }
	return rate(lists.Most(s.led, rate)) <= hotFactor*rate(lists.Most(s.others, rate))
}

// controls returns the other leaders' partitions that have something in common with one that lags.
func (s leaderSplit) controls(of func(lag.Owner) string) []*lag.Track {
	return lists.Filter(s.others, func(other *lag.Track) bool {
		same := func(t *lag.Track) bool { return of(t.Owner) != "" && of(t.Owner) == of(other.Owner) }
		return slices.ContainsFunc(s.led, same)
	})
}

func memberOf(o lag.Owner) string { return o.Member }

func hostOf(o lag.Owner) string { return o.Host }

// claimLeader says that the lag follows the leader.
func (f *Finding) claimLeader(bearing causal.Bearing, g *episode.Episode, s leaderSplit) {
	text := fmt.Sprintf("The lag is on the partitions that %s leads, %s. Those of other leaders keep up",
		g.BrokerName(s.Broker), trackNames(s.led))
	control := s.others[0]
	if same := s.controls(memberOf); len(same) > 0 {
		text, control = text+", also where the same member reads them", same[0]
	}
	f.claim(bearing, text+".", s.Quote, worst(g, s.led).Last.Quote(), control.Last.Quote())
}

// claimPeersLag says that another group lags behind the same leader only, and reports whether one does.
func (f *Finding) claimPeersLag(bearing causal.Bearing, g *episode.Episode, broker int32) bool {
	for _, peer := range g.Peers() {
		if split, found := splitByLeader(g, peer.Tracks); found && split.Broker == broker {
			f.claim(bearing, fmt.Sprintf("The group %s lags too, and also only where broker %d leads.", peer.Name, broker),
				worst(g, split.led).Last.Quote())
			return true
		}
	}
	return false
}

// peerKeepingUp returns another group that keeps up with all of some partitions, which their leader therefore serves.
func peerKeepingUp(g *episode.Episode, tracks []*lag.Track) (episode.Peer, bool) {
	for _, peer := range g.Peers() {
		lags := func(t *lag.Track) bool {
			theirs := peer.Track(t.Partition)
			return theirs == nil || !keptUp(theirs, g.Worsening())
		}
		if !slices.ContainsFunc(tracks, lags) {
			return peer, true
		}
	}
	return episode.Peer{}, false
}

// keptUp reports whether a partition was seen to be committed within a span, and never to fall behind.
func keptUp(t *lag.Track, span timespan.Span) bool {
	_, lagged := t.Phase(span, lag.Growing, lag.Standing, lag.Rising, lag.Frozen, lag.Paused)
	return !lagged && t.Now == lag.CaughtUp && t.CommitRate(span).Value > 0
}
