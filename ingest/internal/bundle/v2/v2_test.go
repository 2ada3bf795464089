package v2

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/lagmortem/lagmortem/ingest/internal/read/format/formattest"
	"github.com/lagmortem/lagmortem/internal/evidence"
)

// filler gives every field a value that no other has.
type filler struct{ count int64 }

func (f *filler) fill(value reflect.Value) {
	f.count++
	switch {
	case value.Type() == reflect.TypeFor[time.Time]():
		value.Set(reflect.ValueOf(time.Unix(f.count, 0).UTC()))
	case value.Type() == rowType:
		var offsets evidence.Offsets
		f.fill(reflect.ValueOf(&offsets).Elem())
		value.Set(reflect.ValueOf(offsets.Row()))
	case value.Kind() == reflect.String:
		value.SetString(time.Duration(f.count).String())
	case value.Kind() == reflect.Bool:
		value.SetBool(true)
	case value.CanInt():
		value.SetInt(f.count)
	case value.CanFloat():
		value.SetFloat(float64(f.count) / 8)
	case value.Kind() == reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		f.fill(value.Elem())
	case value.Kind() == reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 1, 1))
		f.fill(value.Index(0))
	case value.Kind() == reflect.Map:
		key, element := reflect.New(value.Type().Key()).Elem(), reflect.New(value.Type().Elem()).Elem()
		f.fill(key)
		f.fill(element)
		value.Set(reflect.MakeMap(value.Type()))
		value.SetMapIndex(key, element)
	case value.Kind() == reflect.Struct:
		for _, member := range value.Fields() {
			f.fill(member)
		}
	}
}

// everyField is a set with a value in each field that an entry stores.
func everyField() *evidence.Set {
	set, f := &evidence.Set{}, &filler{}
	f.fill(reflect.ValueOf(&set.Sources).Elem())
	for _, kind := range evidence.Kinds {
		f.fill(reflect.ValueOf(set).Elem().FieldByName(kind.Name))
	}
	set.Sources[0].File = ""
	set.EachOrigin(func(_ evidence.Kind, origin *evidence.Origin) { origin.File, origin.FileRank = "", 0 })
	set.Dumps[0].Deadlocks[0][0], set.Dumps[0].Threads[0].WaitsFor.Value = 0, 0
	return set
}

func encoded(t testing.TB, set *evidence.Set) string {
	var data strings.Builder
	if err := From(set).Encode(&data); err != nil {
		t.Fatal(err)
	}
	return data.String()
}

func TestEveryFieldOfTheEvidenceIsStored(t *testing.T) {
	for _, kind := range evidence.Kinds {
		if _, found := reflect.TypeFor[Entry]().FieldByName(kind.Name); !found {
			t.Fatalf("add a list %s to Entry in shapes.go", kind.Name)
		}
	}
	set, again := everyField(), &evidence.Set{}
	if err := Decode(encoded(t, set), again); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(set, again, formattest.Unpacked); diff != "" {
		t.Errorf("a thinned or anonymized bundle would lose this; add a field of the same name to shapes.go:\n%s", diff)
	}
}

func TestNoShapeHasABareString(t *testing.T) {
	var check func(path string, of reflect.Type)
	check = func(path string, of reflect.Type) {
		switch of.Kind() {
		case reflect.String:
			isEnum := of.PkgPath() == reflect.TypeFor[evidence.Set]().PkgPath()
			if !isEnum && !of.Implements(reflect.TypeFor[Text]()) {
				t.Errorf("%s would not be anonymized; give it a type from text.go", path)
			}
		case reflect.Map:
			check(path+"'s key", of.Key())
			check(path, of.Elem())
		case reflect.Pointer, reflect.Slice:
			check(path, of.Elem())
		case reflect.Struct:
			for field := range of.Fields() {
				if field.IsExported() {
					check(path+"."+field.Name, field.Type)
				}
			}
		}
	}
	check("Entry", reflect.TypeFor[Entry]())
}

func TestEqualStacksAreStoredOnce(t *testing.T) {
	thread := evidence.Thread{Frames: []evidence.Frame{{Method: "com.example.Worker.run"}}}
	dump := evidence.ThreadDump{Threads: []evidence.Thread{thread, {}, thread}}
	set, again := &evidence.Set{Dumps: []evidence.ThreadDump{dump, dump}}, &evidence.Set{}
	data := encoded(t, set)
	if err := Decode(data, again); err != nil || !cmp.Equal(set, again) || strings.Count(data, "Worker") != 1 {
		t.Error(err, data)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(encoded(f, everyField()))
	f.Add(`{"dump":{"threads":[{"waits_for":1}],"stacks":[0]}}`)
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

func TestPartsAreStoredAsTheWholeIs(t *testing.T) {
	set := everyField()
	set.Snapshots = slices.Repeat(set.Snapshots, rowsInPart/2)
	var inParts strings.Builder
	for _, part := range Parts(set) {
		inParts.WriteString(encoded(t, part))
	}
	if len(Parts(set)) < 4 || inParts.String() != encoded(t, set) {
		t.Errorf("%d parts, which differ from the whole or are too few", len(Parts(set)))
	}
}
