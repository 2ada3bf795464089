package analyze

import (
	"fmt"
	"slices"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/config"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/alerting"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// Alerts returns what 'lagmortem alerts' writes its rules from, for each group. The result is opaque to other programs.
func Alerts(ev evidence.Sealed) []alerting.Incident {
	var incidents []alerting.Incident
	groups := episode.Of(evidence.Open(ev))
	for _, g := range groups {
		if !g.Leftover || len(groups) == 1 {
			incidents = append(incidents, incidentOf(g, judge(g)))
		}
	}
	return incidents
}

func incidentOf(g *episode.Episode, j judgement) alerting.Incident {
	verdict := verdictOf(g, j)
	incident := alerting.Incident{
		Group: g.Name, Title: verdict.Title, Healthy: verdict.Cause == diagnosis.Healthy, Ongoing: verdict.Status != diagnosis.Resolved,
		Symptoms: j.verdict.Rule.Watch(), Pause: harmlessPause(g.Settings, j.remedy()), Batch: g.Settings.PollRecords.Value,
	}
	for _, chain := range j.chains {
		incident.Symptoms = append(incident.Symptoms, chain[0].Rule.Watch()...)
	}
	if verdict.Status != diagnosis.NoEpisode && verdict.Window.From != nil {
		incident.Onset, incident.FirstEviction = *verdict.Window.From, firstEviction(g)
	}
	for _, track := range slices.Concat(g.Tracks, g.Abandoned) {
		incident.Partitions = append(incident.Partitions, samplesOf(track.Series))
		if track.Delay.Duration > 0 || slices.Contains(g.Abandoned, track) {
			incident.LeftOut = append(incident.LeftOut, track.Topic)
		}
	}
	incident.LeftOut = slices.Compact(slices.Sorted(slices.Values(incident.LeftOut)))
	for _, total := range g.Lag {
		incident.Lag = append(incident.Lag, alerting.Point{At: total.At, Value: total.Lag})
	}
	for _, sample := range g.MemberSamples {
		if sample.Count.Known && !sample.At.IsZero() {
			incident.Members = append(incident.Members, alerting.Point{At: sample.At, Value: int64(sample.Count.Value)})
		}
	}
	return incident
}

// harmlessPause is half of a batch's limit where batches are the danger, so that the alert comes before the eviction.
// Otherwise it is the time that a group takes to replace a member that died, which needs nobody's help.
func harmlessPause(s config.Settings, remedy tuning.Remedy) alerting.Wait {
	s.BlocksLoop = remedy.HoldsHeartbeats
	setting := func(key string, n config.Number) string {
		return fmt.Sprintf("%s (%s)", s.Spelling(key), n.Mark(human.Duration(n.Duration())))
	}
	pause := alerting.Wait{
		Length: s.SessionTimeout.Duration() + s.Heartbeat.Duration(),
		From:   "what the group needs to replace a dead member: " + setting(clients.SessionTimeout, s.SessionTimeout) + " plus a heartbeat",
	}
	if key := s.LimitKey(); remedy.SizesBatch() && key != "" {
		limit := s.Numbers()[key]
		pause = alerting.Wait{Length: limit.Duration() / 2, From: "half of " + setting(key, limit)}
	}
	if period := s.CommitPeriod(); period > 0 {
		pause.Length, pause.From = pause.Length+period, pause.From+", plus "+human.Duration(period)+" between commits"
	}
	return pause
}

// firstEviction also counts a member that lost its session.
func firstEviction(g *episode.Episode) (first time.Time) {
	note := func(at time.Time) {
		if !at.IsZero() && (first.IsZero() || at.Before(first)) {
			first = at
		}
	}
	for _, eviction := range g.Evictions {
		note(eviction.At)
	}
	for _, overrun := range g.Overruns {
		note(timespan.Earlier(overrun.At, overrun.Batch.From.Add(g.Settings.SessionTimeout.Duration())))
	}
	for _, event := range g.Events {
		if event.Is(evidence.SessionExpired) && g.Window().Holds(event.At) {
			note(event.At)
		}
	}
	return first
}

func samplesOf(s *lag.Series) alerting.Partition {
	p := alerting.Partition{Partition: s.Partition}
	for _, point := range s.Samples {
		at := func(value int64) alerting.Point { return alerting.Point{At: point.At(), Value: value} }
		if point.Lag().Known {
			p.Lag = append(p.Lag, at(point.Lag().Value))
		}
		if committed := point.Committed(); committed.Known && point.Lag().Known {
			p.Committed, p.End = append(p.Committed, at(committed.Value)), append(p.End, at(committed.Value+point.Lag().Value))
		}
		if start := point.Detail().LogStart; start.Known {
			p.LogStart = append(p.LogStart, at(start.Value))
		}
	}
	return p
}
