package lag

import (
	"math"
	"testing"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
)

// Two partitions get 100 records a second each throughout, and the leader of one is in trouble.
func TestTroubledLeaderLeavesTheProduceRateSteady(t *testing.T) {
	const silent = -1
	for name, delayAt := range map[string]func(second int64) int64{
		"silent for a while": func(second int64) int64 { return map[bool]int64{true: silent}[second > 30 && second < 70] },
		"silent at first":    func(second int64) int64 { return map[bool]int64{true: silent}[second < 40] },
		"slow at times":      func(second int64) int64 { return second % 15 / 10 * 4 },
	} {
		var set evidence.Set
		for second := int64(0); second <= 120; second += 5 {
			row := func(number int32, delay int64) evidence.Offsets {
				return evidence.Offsets{
					Partition: evidence.Partition{Topic: "orders", Number: number}, Committed: evidence.Known(100 * second),
					HighWatermark: evidence.Maybe[int64]{Value: 100 * (second + delay), Known: delay != silent},
					Detail:        &evidence.OffsetsDetail{Delay: time.Duration(max(delay, 0)) * time.Second},
				}
			}
			set.Snapshots = append(set.Snapshots, evidence.Snapshot{
				Stamp: evidence.Stamp{At: time.Unix(1e9+second, 0)}, Group: "billing",
				Rows: evidence.RowsOf(row(0, 0), row(1, delayAt(second))),
			})
		}
		series, _ := Read(&set)
		rates := (&Offsets{Series: series, Lag: sumLag(series)}).ProduceRates()
		if len(rates) < 8 {
			t.Errorf("%s: %d rates", name, len(rates))
		}
		for _, rate := range rates {
			if math.Abs(rate.PerSecond-200) > 1 {
				t.Errorf("%s: %.0f a second from %v", name, rate.PerSecond, rate.From)
			}
		}
	}
}
