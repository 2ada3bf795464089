package evidence

import (
	"reflect"
	"testing"
	"time"
)

func TestPackingLosesNoFieldOfASnapshot(t *testing.T) {
	noon := time.Date(2026, time.March, 14, 12, 0, 0, 0, time.UTC)
	full := Snapshot{
		Origin: Origin{File: "other.txt", Text: "GROUP TOPIC"}, Stamp: Stamp{At: noon}, Group: "mail", State: StateStable,
		Protocol: ProtocolClassic, Assignor: "range", Rows: RowsOf(Offsets{Lag: Known[int64](5)}), OwnersHidden: true,
		MemberCount: Known(2), Members: []Member{{ID: "a"}}, Sampled: true, NotBefore: noon,
	}
	for field, value := range reflect.ValueOf(full).Fields() {
		if value.IsZero() {
			t.Fatalf("give %s a value here, and a place in PackSnapshots", field.Name)
		}
		want := make([]Snapshot, manyGroups+2)
		reflect.ValueOf(&want[1]).Elem().FieldByIndex(field.Index).Set(value)
		for i := range want {
			want[i].Line = i + 1
		}
		var set Set
		if set.ClusterTables, set.Snapshots = PackSnapshots(want); len(set.Snapshots) > 1 {
			t.Fatalf("%d snapshots were not packed", len(set.Snapshots))
		}
		if got := set.Unpacked().Snapshots; !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", field.Name, got[:3])
		}
	}
}
