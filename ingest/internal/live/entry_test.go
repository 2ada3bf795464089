package live

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/lagmortem/lagmortem/ingest/internal/live/wire"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// stored is a constructed entry in the first bundle format, which must always read the same.
func stored(t testing.TB) Entry {
	data, err := os.ReadFile("testdata/format-1.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	return Entry{Name: "live.jsonl", Host: "app-2", Data: data}
}

func read(t *testing.T, entry Entry) (set evidence.Set) {
	t.Helper()
	check(t, Read(entry, &set))
	return set
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if difference := cmp.Diff(want, got); difference != "" {
		t.Errorf("-want +got:\n%s", difference)
	}
}

func TestReadGroups(t *testing.T) {
	set := read(t, stored(t))
	modern, old := set.Snapshots[0], set.Snapshots[1]
	same(t, modern.Offsets()[0], evidence.Offsets{
		Partition: evidence.Partition{Topic: "orders"}, Line: 1, Committed: evidence.Known[int64](40), HighWatermark: evidence.Known[int64](100),
		Member: "till-1f", ClientID: "till", Address: "192.0.2.11",
		Detail: &evidence.OffsetsDetail{
			LogStart: evidence.Known[int64](5), LastStable: evidence.Known[int64](90), Leader: evidence.Known[int32](1),
			Replicas: 3, InSync: 2, Age: evidence.Known(time.Minute),
		},
	})
	same(t, rows(modern), "orders-0 40/100, orders-1 ?/?")
	same(t, modern.Offsets()[1].Detail.Leader, evidence.Known[int32](-1))
	same(t, modern.State, evidence.StateRebalancing)
	same(t, modern.Members[1].PartitionCount, evidence.Known(0))
	same(t, set.Topics[0].Retention, evidence.Known(-time.Millisecond))

	same(t, old.Protocol, evidence.ProtocolZooKeeper)
	same(t, old.Offsets()[0].Address, "app-2")
	same(t, old.Offsets()[0].Detail.CommittedAt, time.UnixMilli(1700000000000).UTC())
	same(t, old.Offsets()[1].Member, "")
	same(t, old.Members[1].Partitions, []evidence.Partition{{Topic: "orders"}})
	same(t, old.Members[0].Threads, map[string]int{"orders": 8})
}

func TestReadProcess(t *testing.T) {
	set := read(t, stored(t))
	cpu := set.CPU[0]
	same(t, []evidence.Maybe[float64]{cpu.Busy, cpu.Stolen, cpu.MemoryUsed, cpu.Load},
		[]evidence.Maybe[float64]{evidence.Known(0.5), evidence.Known(0.1), evidence.Known(0.75), evidence.Known(1.5)})
	same(t, cpu.Tasks, []evidence.Task{
		{ID: 42, Name: "java", Share: 0.8},
		{ID: 7, Name: "billing-0-C-1", Thread: true, Share: 0.5, Starved: evidence.Known(0.25)},
	})
	same(t, set.Throttles[1].ThrottledTime, 2*time.Second)
	same(t, set.Network[0].AdvertisedSpeed, evidence.Known(1e9))
	same(t, set.Hosts[0].Addresses, []string{"192.0.2.11"})
	gc := set.GCCounters[0]
	same(t, fmt.Sprint(gc.PID, gc.Young.Value, gc.Full.Value, gc.Time, gc.OldUsed.Value, gc.Uptime.Value), "42 10 2 3.5s 0.25 1m50s")
}

func TestDamagedLineIsNamed(t *testing.T) {
	for _, line := range []string{`{"at":`, `{}`, `{"at":"2024-01-01T00:00:00Z","cluster":{"topics":[{"partitions":2000000000}]}}`} {
		entry := stored(t)
		entry.Data = append(entry.Data, line...)
		if err := Read(entry, &evidence.Set{}); err == nil || !strings.Contains(err.Error(), "live.jsonl, line 5") {
			t.Errorf("%s: error = %v", line, err)
		}
	}
}

func TestThinKeepsEveryChange(t *testing.T) {
	var entry Entry
	for second := range 60 {
		owner, committed := "a", int64(second)
		if second >= 14 {
			owner = "b"
		}
		if second >= 25 {
			committed -= 20
		}
		line, err := json.Marshal(wire.Sample{At: time.Unix(int64(second), 0), Cluster: &wire.Cluster{Groups: []wire.Group{{
			Members:   []wire.Member{{ID: owner, Assigned: map[string][]int32{"orders": {0}}}},
			Positions: []wire.Position{{Topic: "orders", Committed: wire.Column{committed}}},
		}}}})
		check(t, err)
		if second < 50 || second > 54 {
			entry.Data = append(append(entry.Data, line...), '\n')
		}
	}
	thinned, dropped, err := Thin(entry, 20)
	check(t, err)
	var kept []int64
	for _, snapshot := range read(t, thinned).Snapshots {
		kept = append(kept, snapshot.At.Unix())
	}
	same(t, kept, []int64{0, 13, 14, 20, 24, 25, 40, 49, 55, 59})
	same(t, dropped, 45)
}

func FuzzRead(f *testing.F) {
	for line := range strings.Lines(string(stored(f).Data)) {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, data string) {
		entry := Entry{Data: []byte(data)}
		if Read(entry, &evidence.Set{}) != nil {
			return
		}
		thinned, _, err := Thin(entry, 2)
		check(t, err)
		read(t, thinned)
	})
}
