package analyze_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/analyze"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// patchy loses parts of the evidence at random, as excerpts and odd layouts do:
// whole observations, and their times, names and numbers.
func patchy(set *evidence.Set, random *rand.Rand) *evidence.Set {
	keep, blank := math.Pow(random.Float64(), 3), math.Pow(random.Float64(), 3)
	lost := func() bool { return random.Float64() > keep }
	gone := func() bool { return random.Float64() < blank }
	rarelyGone := func() bool { return random.Float64() < blank*blank }
	untimed := random.IntN(6) == 0
	set = rewritten(set, func(at time.Time) time.Time { return map[bool]time.Time{false: at}[untimed || rarelyGone()] },
		func(text string) string { return map[bool]string{false: text}[rarelyGone()] })
	set.Snapshots = slices.DeleteFunc(set.Snapshots, func(evidence.Snapshot) bool { return lost() })
	set.Events = slices.DeleteFunc(set.Events, func(evidence.Event) bool { return random.Float64() > math.Sqrt(keep) })
	set.Activities = slices.DeleteFunc(set.Activities, func(evidence.Activity) bool { return lost() })
	set.Settings = slices.DeleteFunc(set.Settings, func(evidence.Settings) bool { return lost() })
	set.Dumps = slices.DeleteFunc(set.Dumps, func(evidence.ThreadDump) bool { return lost() })
	set.Network = slices.DeleteFunc(set.Network, func(evidence.NetworkSample) bool { return lost() })
	for i := range set.Events {
		if gone() {
			set.Events[i].Partitions, set.Events[i].Offset.Known = nil, random.IntN(2) == 0
		}
	}
	for i := range set.Snapshots {
		set.Snapshots[i].EditRows(func(row *evidence.Offsets) {
			for _, number := range []*evidence.Maybe[int64]{&row.Committed, &row.HighWatermark, &row.Lag} {
				if rarelyGone() {
					*number = evidence.Maybe[int64]{}
				}
			}
		})
	}
	return set
}

func TestPatchyEvidenceAlwaysGetsAVerdictThatEncodes(t *testing.T) {
	eachRecording(t, func(t *testing.T, r recording) {
		for seed := range uint64(12) {
			found := analyze.Run(evidence.Seal(patchy(r.set, rand.New(rand.NewPCG(seed, uint64(len(r.name)))))))
			// Encoding fails on NaN and infinity.
			if _, err := json.Marshal(found); err != nil || found.Groups[0].Verdict.Summary == "" {
				t.Errorf("seed %d: %v, %+v", seed, err, found.Groups[0].Verdict)
			}
		}
	})
}
