package rules

import (
	"fmt"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/causal"
	"github.com/lagmortem/lagmortem/analyze/internal/cite"
	"github.com/lagmortem/lagmortem/analyze/internal/clientlog"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/handling"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// Healthy describes the verdict for evidence that holds no episode.
var Healthy = &Rule{
	Explanation: diagnosis.Explanation{
		Cause: diagnosis.Healthy,
		Title: "The group is healthy",
		What:  "The evidence holds no incident. Any lag that a dashboard shows is not a backlog, or is one that is draining with no fault in sight.",
		How: "Each commit catches up with what had been written. That spares the sawtooth of periodic commits, a lag of 1 from transaction markers, " +
			"quiet topics, abandoned offsets, assign() users without members, and rolling deploys. " +
			"It needs every partition's lag up to the end of the evidence: a quiet log proves nothing.",
		Do: "Nothing. If an alert fired, base it on lag in time over several commit intervals.",
	},
	Remedy: tuning.Remedy{Change: tuning.NoneNeeded, Why: "No setting needs to change."},
}

// Calm words a healthy verdict. It is nil unless offsets show that the group keeps up.
func Calm(g *episode.Episode) *Finding {
	hasIncident := g.Incident != nil && !g.Incident.Tentative
	keepsUp := g.Now() == lag.CaughtUp || g.Now() == lag.Draining
	if hasIncident || !keepsUp || len(g.HealthGaps()) > 0 {
		return nil
	}
	f := &Finding{Timing: seenAt(g.Span.From)}
	watched := len(g.Lag) >= 3 || g.TotalLag().Value <= int64(evidence.MarkerLag*len(g.Tracks))
	reasons := []string{f.claimPace(provesIf(watched), g)}
	if g.AssignsManually() {
		reasons = append(reasons, "It has no members because its consumers use assign(); their commits show that they are alive.")
	} else if empty := emptySamples(g); len(empty) > 0 && g.MemberSamples[len(g.MemberSamples)-1].Empty() {
		f.claim(contradicts, "The group has no members.", empty[len(empty)-1].Quote)
		reasons = append(reasons, "It has no members, though, so new records would wait.")
	}
	if skipped := g.EventsOf(evidence.RecordSkipped); len(skipped) > 0 {
		reasons = append(reasons, "But it gave up on "+human.Count(clientlog.Occurrences(skipped), "record")+" that failed, which no lag shows.")
		f.advise(diagnosis.Investigate, "Find out why records fail, and whether those that were skipped went to a dead-letter topic.")
	}
	if reason := plannedDelayWords(g); reason != "" {
		reasons = append(reasons, reason)
	}
	if g.Redeployed() {
		reasons = append(reasons, "Its members were replaced cleanly, as in a rolling deploy.")
	}
	for _, topic := range g.UnreadTopics {
		reasons = append(reasons, f.claimUnread(g, topic))
	}
	if work := g.WorkOf(nil, timespan.Span{}); work.Records > 0 && len(g.Evictions) == 0 {
		f.claim(supports, "The log shows "+human.Count(work.Records, "record")+" handled, and no eviction.", handling.ActivityQuote(work.Last))
	}
	f.Summary = strings.Join(reasons, " ")
	return f
}

// claimUnread says why a topic's lag is not counted. Its offsets may be deleted only if the logs show it to be dropped.
func (f *Finding) claimUnread(g *episode.Episode, topic lag.UnreadTopic) string {
	why := "no member reads it, and no new records wait on it."
	if topic.State == lag.Dropped {
		why = "no member subscribes to it any more, and its offsets were left behind."
		f.adviseCommand(diagnosis.Prevent, "If the group is not meant to read "+topic.Name+", delete the old offsets so that "+
			"they stop raising alerts. This can't be undone, so save the output of --describe first.",
			groupsTool(g, "--delete-offsets --topic "+shellescape.Quote(topic.Name)))
	}
	reason := fmt.Sprintf("The lag of %s on %s is not counted: %s", human.Number(lag.Sum(topic.Tracks).Value), topic.Name, why)
	f.claim(showsImpact, reason, topic.Tracks[0].Last.Quote())
	return reason
}

// claimPace says how the offsets move, and returns the reason why that is no incident.
func (f *Finding) claimPace(bearing causal.Bearing, g *episode.Episode) string {
	backlog := g.TotalLag().Value
	var quotes []cite.Quote
	var peak int64
	if len(g.Tracks) > 0 {
		track := worst(g, g.Tracks)
		quotes, peak = []cite.Quote{track.Last.Quote()}, track.PeakLag(timespan.Span{})
		if len(track.Samples) > 1 {
			quotes = []cite.Quote{track.Samples[0].Quote(), track.Last.Quote()}
		}
	}
	if len(g.Lag) < 2 {
		f.claim(bearing, "The lag is "+human.Count(backlog, "record")+" in all, in a single sample.", quotes...)
	} else {
		first, last := g.Lag[0], g.Lag[len(g.Lag)-1]
		text := fmt.Sprintf("Over %s the lag went from %s to %s",
			human.Duration(last.At.Sub(first.At)), human.Number(first.Lag), human.Number(last.Lag))
		if first.Produced.Known && last.Produced.Known && last.Consumed.Known {
			text += fmt.Sprintf(", with %s written and %s committed",
				human.Count(last.Produced.Value, "record"), human.Number(last.Consumed.Value))
		}
		f.claim(bearing, text+".", quotes...)
	}
	produced, cadence := lag.ProduceRate(g.Tracks, timespan.Span{}), g.CommitCadence
	switch {
	case g.Now() == lag.Draining:
		reason := "A backlog of " + human.Count(backlog, "record") + " is draining, with no fault in sight."
		if left := g.DrainTime(); left.Known {
			reason += " At this pace it is gone in about " + human.Duration(left.Value) + "."
		}
		return reason
	case backlog > 0 && peak <= evidence.MarkerLag && produced.Value == 0 && len(g.Tracks) > 0:
		return "A lag of 1 or 2 on a partition is no backlog: a transaction marker takes an offset, " +
			"and some clients commit the last offset rather than the next."
	case produced.Known && produced.Value == 0:
		return "The topic is quiet: nothing new was written, and the group has read what there is."
	case g.HasOffsetSeries() && peak > 10 && g.CadenceSeen:
		return "The group keeps up. Its lag is what arrives between two commits, about " + human.Duration(cadence) + " apart."
	case len(g.Lag) >= 2 && peak > 10:
		return "The group keeps up: its lag falls back at each commit."
	}
	return "The group keeps up with its producers."
}

// plannedDelayWords accounts for the records that wait in retry topics, if there are any.
func plannedDelayWords(g *episode.Episode) string {
	held := g.TracksWhere(func(t *lag.Track) bool { return t.Delay.Duration > 0 && t.Last.Lag.Value > evidence.MarkerLag })
	if len(held) == 0 {
		return ""
	}
	track := worst(g, held)
	delay := "its delay of " + human.Duration(track.Delay.Duration)
	if track.Delay.Assumed {
		delay = "its delay, which is assumed to be at most " + human.Duration(track.Delay.Duration)
	}
	return "The lag on " + track.Topic + " is planned: a retry topic holds each record back for " + delay + "."
}
