package observations

import (
	"archive/zip"
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lagmortem/lagmortem/ingest/internal/bundle"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

func format1Entries(t testing.TB) (data []string) {
	archive, err := zip.OpenReader("../../../testdata/format-1.zip")
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	stored, err := bundle.Read(archive)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range stored.Entries {
		if entry.Form == bundle.Observations {
			data = append(data, entry.Data)
		}
	}
	return data
}

// A renamed field of package evidence would silently read as zero from old bundles.
func TestEveryKeyOfFormat1IsStillKnown(t *testing.T) {
	decoder := json.NewDecoder(strings.NewReader(strings.Join(format1Entries(t), "")))
	decoder.DisallowUnknownFields()
	for decoder.More() {
		if err := decoder.Decode(&line{}); err != nil {
			t.Fatal(err)
		}
	}
}

func TestEveryListOfASetIsStored(t *testing.T) {
	var set, again evidence.Set
	for _, data := range format1Entries(t) {
		if err := Decode(data, &set); err != nil {
			t.Fatal(err)
		}
	}
	for field, list := range reflect.ValueOf(set).Fields() {
		if list.Kind() == reflect.Slice && list.Len() == 0 && field.Name != "Warnings" {
			t.Errorf("no %s came back", field.Name)
		}
	}
	var data strings.Builder
	err := Encode(&data, &set)
	if err == nil {
		err = Decode(data.String(), &again)
	}
	if diff := cmp.Diff(set, again); diff != "" || err != nil {
		t.Error(err, diff)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(`{"stack":[{"Method":"a"}]}` + "\n" + `{"dump":{"Threads":[{"WaitsFor":{"Value":0,"Known":true}}],"Deadlocks":[[0]]},"stacks":[1]}`)
	f.Fuzz(func(t *testing.T, data string) {
		var set evidence.Set
		if Decode(data, &set) != nil {
			return
		}
		for _, dump := range set.Dumps {
			for _, thread := range dump.Threads {
				if holder := thread.WaitsFor.Or(0); holder < 0 || holder >= len(dump.Threads) {
					t.Fatalf("a thread waits for thread %d", holder)
				}
			}
		}
	})
}
