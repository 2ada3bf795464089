package analyze_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/analyze"
	"github.com/lagmortem/lagmortem/analyze/diagnosis"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

var dawn = time.Date(2026, 3, 2, 3, 0, 0, 0, time.UTC)

// traffic describes a constructed group with one member for each partition.
type traffic struct {
	produced, consumed float64 // records a second, on each partition
	backlog            float64
	commitEvery        float64 // seconds
	sampleEvery        float64
	samples            int
	stopsAt            float64 // when the members stop committing; 0 for never
}

// tables samples the group as a shell loop would, with whole-second stamps and some jitter.
func (tr traffic) tables(random *rand.Rand) *evidence.Set {
	const partitions, start = 3, 1e9
	phase := random.Float64() * tr.commitEvery
	set := &evidence.Set{}
	for i := range tr.samples {
		now := float64(i)*tr.sampleEvery + random.Float64()
		stamp := evidence.Stamp{At: dawn.Add(time.Duration(now) * time.Second)}
		snapshot := evidence.Snapshot{Origin: evidence.Origin{File: "tables.txt", Line: 10 * (i + 1)}, Stamp: stamp, Group: "orders"}
		working := now
		if tr.stopsAt > 0 {
			working = min(now, tr.stopsAt)
		}
		lastCommit := math.Floor((working+phase)/tr.commitEvery)*tr.commitEvery - phase
		committed := start + tr.produced*lastCommit
		if tr.backlog > 0 || tr.consumed < tr.produced {
			committed = min(committed, start-tr.backlog+tr.consumed*lastCommit)
		}
		for p := range int32(partitions) {
			snapshot.Rows = append(snapshot.Rows, evidence.Offsets{
				Partition: evidence.Partition{Topic: "orders", Number: p}, Member: fmt.Sprint("member-", p),
				Committed: evidence.Known(int64(committed)), HighWatermark: evidence.Known(int64(start + tr.produced*now)),
			}.Row())
		}
		set.Snapshots = append(set.Snapshots, snapshot)
	}
	return set
}

func forRandomTraffic(t *testing.T, shape func(*rand.Rand, *traffic), want ...diagnosis.Cause) {
	t.Helper()
	random := rand.New(rand.NewPCG(7, 11))
	for range 400 {
		tr := traffic{
			produced:    math.Pow(10, 0.5+3.5*random.Float64()),
			commitEvery: []float64{0.2, 1, 5, 30, 60}[random.IntN(5)],
			sampleEvery: []float64{2, 3, 5, 6, 10, 15, 31, 60, 300}[random.IntN(9)],
		}
		tr.consumed = 10 * tr.produced
		tr.samples = 4 + random.IntN(20) + int(4*tr.commitEvery/tr.sampleEvery)
		shape(random, &tr)
		if got := analyze.Run(evidence.Seal(tr.tables(random))).Groups[0].Verdict; !slices.Contains(want, got.Cause) {
			t.Errorf("%+v: got %s, want one of %v: %s", tr, got.Cause, want, got.Summary)
		}
	}
}

func TestTheSawtoothOfCommitsIsHealthyAtAnyPace(t *testing.T) {
	forRandomTraffic(t, func(*rand.Rand, *traffic) {}, diagnosis.Healthy)
}

func TestACaptureShorterThanTheCommitIntervalRaisesNoAlarm(t *testing.T) {
	forRandomTraffic(t, func(random *rand.Rand, tr *traffic) { tr.samples = 1 + random.IntN(8) }, diagnosis.Healthy, diagnosis.Inconclusive)
}

func TestLagThatGrowsBetweenCommitsIsNeverHealthy(t *testing.T) {
	forRandomTraffic(t, func(random *rand.Rand, tr *traffic) {
		tr.consumed = tr.produced * (0.2 + 0.6*random.Float64())
		tr.samples += 12 + int(4*tr.commitEvery/tr.sampleEvery)
	}, diagnosis.UnderProvisioned)
}

func TestADeepBacklogThatGrowsIsNeverHealthy(t *testing.T) {
	forRandomTraffic(t, func(random *rand.Rand, tr *traffic) {
		tr.consumed, tr.backlog = tr.produced*(0.2+0.6*random.Float64()), tr.produced*3000
		tr.samples += int(4 * tr.commitEvery / tr.sampleEvery)
	}, diagnosis.UnderProvisioned)
}

func TestADrainingBacklogIsHealthy(t *testing.T) {
	forRandomTraffic(t, func(random *rand.Rand, tr *traffic) {
		tr.consumed, tr.backlog = tr.produced*(2+3*random.Float64()), tr.produced*(100+5000*random.Float64())
	}, diagnosis.Healthy)
}

func TestCommitsThatStopAreAStall(t *testing.T) {
	forRandomTraffic(t, func(_ *rand.Rand, tr *traffic) {
		tr.stopsAt = float64(tr.samples) * tr.sampleEvery
		tr.samples += 5 + int((4*tr.commitEvery+15)/tr.sampleEvery)
	}, diagnosis.Stalled)
}
