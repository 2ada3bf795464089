package laghistory

import (
	"slices"
	"strconv"
	"testing"

	ft "github.com/lagmortem/lagmortem/ingest/internal/read/format/formattest"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

const (
	week       = 7 * 24 * 60 * 4 // samples
	freezeFrom = 20_000
	freezeTo   = 20_100
	spikeAt    = 9_001
)

// aWeek has ten partitions. One is frozen for a while with a trickle of records, and another has a single high sample.
func aWeek(names ...string) *history {
	h, times := newHistory(ft.Part("", "")), make([]int64, week)
	for i := range times {
		times[i] = ft.Noon.UnixMilli() + int64(i)*15_000
	}
	for partition := range 10 {
		for _, name := range names {
			measures := quantityOf(name)
			c := curve{times: times, places: []place{{}}, labels: labels{nameLabel: name, "topic": "outbox", "partition": strconv.Itoa(partition)}}
			for i := range times {
				end, waiting := 50_000+i, i%3
				if partition == 3 && i >= freezeFrom && i < freezeTo {
					waiting = i - freezeFrom
				} else if partition == 5 && i == spikeAt {
					waiting = 40_000
				}
				c.values = append(c.values, float64([...]int{lag: waiting, committed: end - waiting, highWatermark: end}[measures]))
			}
			h.addCurve(c)
		}
	}
	return h
}

func TestALongHistoryKeepsItsFreezesAndPeaks(t *testing.T) {
	for _, names := range [][]string{
		{"kafka_consumergroup_lag"}, {"kafka_consumergroup_current_offset", "kafka_topic_partition_current_offset"},
	} {
		var set evidence.Set
		result, err := aWeek(names...).store(&set)
		ft.Equal(t, err, nil)
		ft.Warned(t, result, "of its 40,320 samples were kept")
		var kept []int
		for _, snapshot := range set.Snapshots {
			kept = append(kept, int(snapshot.At.Sub(ft.Noon).Seconds())/15)
		}
		ft.Equal(t, 10*len(kept) <= mostRows, true)
		wanted := []int{0, spikeAt, week - 1}
		for i := freezeFrom - stretch; i < freezeTo+stretch; i++ {
			wanted = append(wanted, i)
		}
		for _, i := range wanted {
			if _, found := slices.BinarySearch(kept, i); !found {
				t.Errorf("%v: sample %d is gone", names, i)
			}
		}
	}
}

func TestOffsetsThatShowNoLagAreNotThinned(t *testing.T) {
	for _, times := range aWeek("kafka_consumergroup_current_offset").timesToKeep() {
		ft.Equal(t, len(times), week)
	}
}
