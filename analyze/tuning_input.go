package analyze

import (
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/analyze/internal/handling"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/rules"
	"github.com/lagmortem/lagmortem/analyze/internal/tuning"
	"github.com/lagmortem/lagmortem/internal/clients"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

func tuningInput(g *episode.Episode, j judgement) tuning.Input {
	s := g.Settings
	in := tuning.Input{
		Group: g.Name, Remedy: j.remedy(), Client: s.Profile, Settings: map[string]tuning.Value{},
		LongestBatch: g.LongestBatch(), LongestSilence: j.verdict.Silence, Load: loadOf(g, j),
	}
	for key, number := range s.Numbers() {
		if !number.Assumed() || number.Quote.File != "" {
			in.Settings[key] = tuning.Value{Number: number.Value, Provenance: number.Provenance}
		}
	}
	if in.Remedy.HoldsHeartbeats {
		takeOverruns(&in, g)
	}
	// The pace of a member that is starved of data is not its handler's.
	starved := g.RecordTime.Source == handling.FromCommitRate && rules.IsKindOf(j.cause(), diagnosis.FetchStarved)
	if r := g.RecordTime; r.Known() && r.Source != handling.FromEviction && !starved {
		in.RecordTime = tuning.RecordTime{Mean: r.Mean, Samples: r.Samples, IsBound: r.Bound, Source: string(r.Source)}
	}
	return in
}

// takeOverruns has the advice reckon with the session as the limit of a batch.
func takeOverruns(in *tuning.Input, g *episode.Episode) {
	in.Client.BlocksLoop, in.LongestBatch = true, handling.LongestOverrun(g.Overruns)
	if session := g.Settings.SessionTimeout; session.Assumed() {
		// It can't be the default if a shorter batch outlasted it.
		limit := session.Duration()
		for _, o := range g.Overruns {
			limit = min(limit, o.Batch.Duration().Truncate(time.Second))
		}
		in.Settings[clients.SessionTimeout] = tuning.Value{Number: limit.Milliseconds(), Provenance: diagnosis.Assumed}
	}
	for _, track := range g.Tracks {
		in.Load.LargestLag = max(in.Load.LargestLag, track.LagAt(g.Span.To))
	}
}

func loadOf(g *episode.Episode, j judgement) tuning.Load {
	load := tuning.Load{
		Lag: g.TotalLag(), ProduceRate: lag.ProduceRate(g.Tracks, g.Window()),
		Consumers: g.SteadyMemberCount().Value, Partitions: g.PartitionCount(),
	}
	switch g.Now() {
	case lag.CaughtUp:
		load.Lag.Value = 0 // what waits for the next commit is no backlog to drain
	case lag.Draining:
		if !j.verdict.Lost.Known { // records that are skipped are not drained
			load.DrainTime = g.DrainTime()
		}
	}
	load.Recovered = g.Incident != nil && g.Incident.Status != diagnosis.Ongoing && len(g.Lag) > 1 && !j.verdict.Lost.Known
	if n := len(g.Evictions); n > 0 {
		load.BestPace = g.BestPace(g.Evictions[n-1].Batch().From)
	}
	if !load.ProduceRate.Known {
		load.ProduceRate = lag.ProduceRate(g.Tracks, timespan.Span{})
	}
	// Two windows at a time, as one alone may be high only through its whole-second stamps.
	rates := g.ProduceRates()
	for _, rate := range rates {
		load.ProduceRates = append(load.ProduceRates, rate.PerSecond)
	}
	for i := 1; i < len(rates); i++ {
		load.PeakProduceRate = evidence.Known(max(load.PeakProduceRate.Value, min(rates[i-1].PerSecond, rates[i].PerSecond)))
	}
	shares := g.Shares()
	for _, share := range shares {
		if len(share.Lagging) == 0 && g.HasOffsetSeries() && len(j.chains) > 0 {
			load.MostKeptUp = max(load.MostKeptUp, len(share.Tracks))
		}
		// Owners change with every eviction, so a share says little about the load afterwards.
		if len(g.Evictions) == 0 {
			load.Shares = append(load.Shares, tuning.Share{
				Lag: lag.Sum(share.Tracks).Value, ProduceRate: lag.ProduceRate(share.Tracks, g.Window()).Value,
			})
		}
	}
	if track, left := g.NearestRetention(); track != nil {
		load.RetentionLeft, load.Retention = evidence.Known(left), g.Retention(track.Topic)
	}
	return load
}
