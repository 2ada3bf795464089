package analyze_test

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/lag"
	"github.com/lagmortem/lagmortem/analyze/internal/lists"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// offsetsOf returns the samples of the recording's group, by partition.
func offsetsOf(r recording) []*lag.Series {
	all, _ := lag.Read(&evidence.Set{Snapshots: lists.Filter(r.set.Snapshots, func(s evidence.Snapshot) bool {
		return s.Group == r.expected.Groups[0].Group
	})})
	return lists.Filter(all, func(s *lag.Series) bool { return len(s.During(timespan.Span{})) > 1 && !s.Uncommitted })
}

// asMetrics is what an exporter that is scraped at a step, up to the end of the recording, shows of it.
func asMetrics(r recording, step time.Duration) []evidence.Snapshot {
	var snapshots []evidence.Snapshot
	var watched timespan.Span
	all := offsetsOf(r)
	for _, s := range all {
		watched = watched.With(s.Samples[0].At()).With(s.Last.At)
	}
	for at := watched.To; watched.Known() && !at.Before(watched.From); at = at.Add(-step) {
		snapshot := evidence.Snapshot{Group: r.expected.Groups[0].Group, Sampled: true}
		snapshot.File = "metrics.json"
		for _, s := range all {
			if points := s.During(timespan.Of(watched.From, at)); len(points) > 0 {
				p := points[len(points)-1]
				snapshot.At = timespan.Later(snapshot.At, p.At())
				snapshot.Rows = append(snapshot.Rows, evidence.Offsets{Partition: s.Partition, Committed: p.Committed(), Lag: p.Lag()}.Row())
			}
		}
		snapshots = append(snapshots, snapshot)
	}
	return snapshots
}

// asBurrow is Burrow's undated answer at the end of the recording, with the last few commits of each partition.
// Of its statuses only STOP is given, so that the numbers must tell the rest.
func asBurrow(t *testing.T, r recording, window int) []evidence.Snapshot {
	t.Helper()
	type commit struct {
		Offset    int64 `json:"offset"`
		Timestamp int64 `json:"timestamp"`
		Lag       int64 `json:"lag"`
	}
	var partitions []map[string]any
	for _, s := range offsetsOf(r) {
		points := slices.CompactFunc(slices.Clone(s.During(timespan.Span{})), func(a, b lag.Sample) bool { return a.Committed() == b.Committed() })
		start, end, status := points[max(len(points)-window, 0)], points[len(points)-1], "OK"
		if s.Last.Lag.Value > 0 && s.Last.At.Sub(end.At()) > end.At().Sub(start.At()) {
			status = "STOP"
		}
		partitions = append(partitions, map[string]any{
			"topic": s.Topic, "partition": s.Number, "status": status, "current_lag": s.Last.Lag.Value,
			"start": commit{start.Committed().Value, start.At().UnixMilli(), start.Lag().Value},
			"end":   commit{end.Committed().Value, end.At().UnixMilli(), end.Lag().Value},
		})
	}
	answer, err := json.Marshal(map[string]any{"error": false, "message": "consumer status returned", "status": map[string]any{
		"group": r.expected.Groups[0].Group, "partitions": partitions, "partition_count": len(partitions),
	}})
	if err != nil {
		t.Fatal(err)
	}
	return files{"burrow.json": string(answer)}.load(t).Snapshots
}

func TestCoarseOffsetsNeverMakeAFaultHealthy(t *testing.T) {
	eachRecording(t, func(t *testing.T, r recording) {
		// A reset leaves no mark on the lag that a restart would not; it shows only in the samples just around it.
		if cause := r.expected.Groups[0].Cause; cause == diagnosis.Healthy || cause == diagnosis.OffsetReset || len(offsetsOf(r)) == 0 {
			return
		}
		// A fault that leaves no backlog at the end can fall between two samples; then only the other sources tell.
		offsetsAlone := r.verdictOn(&evidence.Set{Snapshots: r.set.Snapshots}).Verdict
		endsBehind := offsetsAlone.Status == diagnosis.Ongoing && slices.ContainsFunc(offsetsOf(r), func(s *lag.Series) bool {
			return s.Last.Lag.Value > lag.SmallLag && s.Age().Value.Duration >= 2*lag.ShortestStall
		})
		check := func(how string, setting any, snapshots []evidence.Snapshot) {
			set := *r.set
			set.Snapshots = snapshots
			if got := r.verdictOn(&set).Verdict; got.Cause == diagnosis.Healthy {
				t.Errorf("%s %v: %s", how, setting, got.Summary)
			}
			if got := r.verdictOn(&evidence.Set{Snapshots: snapshots}).Verdict; endsBehind && got.Cause == diagnosis.Healthy {
				t.Errorf("%s %v, alone: %s", how, setting, got.Summary)
			}
		}
		random := rand.New(rand.NewPCG(13, uint64(len(r.name))))
		for range 4 {
			step := time.Duration(10+random.IntN(51)) * time.Second
			check("metrics at a step of", step, asMetrics(r, step))
		}
		window := 3 + random.IntN(13)
		check("Burrow with a window of", window, asBurrow(t, r, window))
	})
}

func TestCoarseOffsetsGiveAHealthyGroupNoFault(t *testing.T) {
	eachRecording(t, func(t *testing.T, r recording) {
		// Without owners, offsets that were left behind look just like a stall.
		if r.expected.Groups[0].Cause != diagnosis.Healthy || r.name == "abandoned-offsets" {
			return
		}
		for _, step := range []time.Duration{10 * time.Second, 15 * time.Second, 30 * time.Second, time.Minute} {
			got := r.verdictOn(&evidence.Set{Snapshots: asMetrics(r, step)}).Verdict
			if got.Cause != diagnosis.Healthy && got.Confidence != diagnosis.Possible {
				t.Errorf("at a step of %v: %s: %s", step, got.Cause, got.Summary)
			}
		}
	})
}
