package charts

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/analyze/internal/episode"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// All evidence here is constructed.

func second(n int) time.Time { return time.Date(2026, 5, 4, 10, 0, n, 0, time.UTC) }

// sampled has a table every 10 s. Producers write 10 records a second to each partition.
func sampled(samples, partitions int, committed func(partition, at int) int) *evidence.Set {
	set := new(evidence.Set)
	for at := 0; at < 10*samples; at += 10 {
		snapshot := evidence.Snapshot{Group: "g", Stamp: evidence.Stamp{At: second(at)}}
		for p := range partitions {
			snapshot.Rows = append(snapshot.Rows, evidence.Offsets{
				Partition: evidence.Partition{Topic: "t", Number: int32(p)}, Member: fmt.Sprint("m", p), ClientID: fmt.Sprint("c", p), Address: fmt.Sprint("host-", p%2),
				Committed: evidence.Known(int64(committed(p, at))), HighWatermark: evidence.Known(int64(10 * at)),
			}.Row())
		}
		set.Snapshots = append(set.Snapshots, snapshot)
	}
	return set
}

func frozen(_, _ int) int   { return 0 }
func keepsUp(_, at int) int { return 10 * at }

func chartsOf(set *evidence.Set, tuning diagnosis.Tuning, wanted ...ID) map[string]diagnosis.Chart {
	byName := map[string]diagnosis.Chart{}
	for _, chart := range Of(episode.Of(set)[0], &diagnosis.Group{Tuning: tuning}, wanted) {
		byName[chart.Name] = chart
	}
	return byName
}

func wantTitle(t *testing.T, chart diagnosis.Chart, want string) {
	t.Helper()
	if chart.Title != want {
		t.Errorf("title is %q, want %q", chart.Title, want)
	}
}

func TestLagTitleSaysWhatLagDid(t *testing.T) {
	for want, committed := range map[string]func(int, int) int{
		"Lag grew from 0 to 3,000 records in 300 s": frozen,
		"Lag stayed at zero":                        keepsUp,
		"Lag never passed 200 records":              func(_, at int) int { return 10 * (at - at%30) },
		"Lag peaked at 1,500 records at 10:02:30 UTC, and was 0 at the end": func(_, at int) int {
			return min(max(at-150, 0)*40, 10*at)
		},
	} {
		wantTitle(t, chartsOf(sampled(31, 1, committed), diagnosis.Tuning{})["lag"], want)
	}
}

func TestOneSampleGetsNoLine(t *testing.T) {
	if charts := chartsOf(sampled(1, 1, frozen), diagnosis.Tuning{}); len(charts) > 0 {
		t.Errorf("drew %v", charts)
	}
}

func TestLongHistoryIsThinnedAndKeepsItsGap(t *testing.T) {
	set := sampled(20_000, 1, frozen)
	set.Snapshots = slices.Delete(set.Snapshots, 5000, 6000)
	charts := chartsOf(set, diagnosis.Tuning{})
	for _, name := range []string{"lag", "rates"} {
		if runs := charts[name].Series[0].Runs; len(runs) != 2 || len(runs[0])+len(runs[1]) > mostPoints+10 {
			t.Errorf("%s has %d runs of %d points", name, len(runs), len(slices.Concat(runs...)))
		}
	}
}

func TestChangeOfPaceIsNoGap(t *testing.T) {
	times := []int{0, 60, 120, 180, 240, 300, 301, 302, 303, 304, 305, 306, 307, 308}
	if runs := splitAtGaps(times, second); len(runs) != 1 {
		t.Errorf("split into %v", runs)
	}
}

func TestPeriodicCommitsDrawAsASteadyRate(t *testing.T) {
	chart := chartsOf(sampled(31, 1, func(_, at int) int { return 5 * (at - at%30) }), diagnosis.Tuning{})["rates"]
	wantTitle(t, chart, "For 300 s, producers wrote 10 records/s and the group committed 5")
	for _, point := range chart.Series[0].Runs[0] {
		if point.Value != 5 {
			t.Fatalf("committed %v a second at %v", point.Value, point.At)
		}
	}
}

func TestPartitionsAreGroupedByHostOnlyWhereSomeLag(t *testing.T) {
	oddOnesLag := func(p, at int) int { return keepsUp(p, at) * (1 - p%2) }
	chart := chartsOf(sampled(31, 6, oddOnesLag), diagnosis.Tuning{})["partitions"]
	wantTitle(t, chart, "3 of 6 partitions fell behind, all of them on host-1")
	if want := (diagnosis.Bar{Label: "t-1", Group: "host-1", Value: 3000, Tone: diagnosis.Bad}); chart.Bars[3] != want {
		t.Errorf("bars are %v", chart.Bars)
	}
	if _, drawn := chartsOf(sampled(31, 6, frozen), diagnosis.Tuning{})["partitions"]; drawn {
		t.Error("partitions that all lag alike were drawn")
	}
}

func evictedOnce() *evidence.Set {
	event := func(at int, kind evidence.EventKind, thread string) evidence.Event {
		return evidence.Event{
			Origin: evidence.Origin{File: "app.log", Line: at + 1}, At: second(at), Kind: kind, Count: 1, Thread: thread,
			Client: evidence.Java, Group: "g", ClientID: "c0", Partitions: []evidence.Partition{{Topic: "t"}},
		}
	}
	return &evidence.Set{Events: []evidence.Event{
		event(0, evidence.Assigned, "worker"), event(300, evidence.PollTimeout, "kafka-coordinator-heartbeat-thread"),
		event(400, evidence.CommitFailed, "worker"), event(403, evidence.Assigned, "worker"), event(450, evidence.Closed, "worker"),
	}}
}

func TestMemberLaneFollowsTheLog(t *testing.T) {
	chart := chartsOf(evictedOnce(), diagnosis.Tuning{}, SlowBatches, Members)["members"]
	wantTitle(t, chart, "One member was evicted once")
	span := func(from, to int, m mark) diagnosis.Span {
		return diagnosis.Span{From: second(from), To: second(to), Label: m.label, Tone: m.tone}
	}
	want := []diagnosis.Span{span(0, 300, owning), span(300, 300, evicted), span(300, 400, away), span(400, 403, joining), span(403, 450, owning), span(450, 450, stopped)}
	if got := chart.Lanes[0].Spans; !slices.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func TestBatchIsNeverComputedFromABound(t *testing.T) {
	advice := diagnosis.Tuning{Helps: true, RecordTimeMS: new(800.0), Settings: map[string]diagnosis.Setting{
		"max.poll.records": {Current: new(int64(500)), Recommended: new(int64(100))},
	}}
	chart := chartsOf(evictedOnce(), advice, SlowBatches)["batch-time"]
	wantTitle(t, chart, "A full batch takes 400 s, against a limit of an assumed 300 s")
	if last := chart.Bars[len(chart.Bars)-1]; last.Value != 80 || last.Tone != diagnosis.Good {
		t.Errorf("the advised batch is %v", last)
	}
	advice.RecordTimeIsBound = true
	if chart = chartsOf(evictedOnce(), advice, SlowBatches, Members)["batch-time"]; len(chart.Bars) != 1 {
		t.Errorf("bars are %v, want only the batch that was seen", chart.Bars)
	}
}

func TestHostChartsAreDrawnOnlyForTheirCauses(t *testing.T) {
	set := sampled(31, 1, frozen)
	for at := 0; at <= 300; at += 20 {
		origin, stamp := evidence.Origin{File: "host.txt", Line: at + 1, Subject: evidence.Subject{Host: "host-0"}}, evidence.Stamp{At: second(at)}
		set.Network = append(set.Network, evidence.NetworkSample{Origin: origin, Stamp: stamp, Interface: "eth0", Received: evidence.Known(int64(at) * 5_000_000)})
		set.CPU = append(set.CPU, evidence.CPUSample{Origin: origin, Stamp: stamp, Busy: evidence.Known(0.98)})
		set.GCPauses = append(set.GCPauses, evidence.GCPause{Origin: origin, Start: second(at), Duration: time.Duration(at) * time.Second / 20})
	}
	for _, test := range []struct {
		id          ID
		name, title string
	}{
		{Network, "network", "Traffic into host-0 sat flat at 5.0 MB/s"},
		{CPU, "cpu", "The CPU of host-0 was 98% busy"},
		{GC, "gc", "Garbage collection stopped the JVM for up to 15 s"},
	} {
		wantTitle(t, chartsOf(set, diagnosis.Tuning{}, test.id)[test.name], test.title)
		wantTitle(t, chartsOf(set, diagnosis.Tuning{})[test.name], "")
	}
}

func TestBaselineSharesAnAxis(t *testing.T) {
	later := sampled(31, 1, keepsUp)
	for i := range later.Snapshots {
		later.Snapshots[i].At = later.Snapshots[i].At.AddDate(0, 0, 3)
	}
	charts := Compare(episode.Of(sampled(31, 1, frozen))[0], episode.Of(later)[0])
	wantTitle(t, charts[0], "Before, lag grew from 0 to 3,000 records in 300 s; after, it stayed at zero")
	wantTitle(t, charts[1], "The group committed 0 records/s before, and 10 after")
	if after, before := charts[0].Series[0].Runs[0][0].At, charts[0].Series[1].Runs[0][0].At; after.Unix() != 0 || before.Unix() != 0 {
		t.Errorf("the runs start at %v and %v", before, after)
	}
}

func TestMemberIsNotCalledIdleForWantOfALogLine(t *testing.T) {
	set := evictedOnce()
	set.Events[0].Kind = evidence.Joined
	if got := chartsOf(set, diagnosis.Tuning{}, SlowBatches, Members)["members"].Lanes[0].Spans[0].Label; got != present.label {
		t.Errorf("before its eviction, the member %q", got)
	}
}

func TestShortBurstOfCommitsIsNoRate(t *testing.T) {
	burst := sampled(31, 1, func(_, at int) int { return 3 * min(at, 40) })
	// The episode begins at the second sample: 90 records in 290 s, and not the burst's 3 a second.
	wantTitle(t, Compare(episode.Of(sampled(31, 1, frozen))[0], episode.Of(burst)[0])[1], "The group committed 0 records/s before, and 0.31 after")
}
